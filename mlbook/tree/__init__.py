"""Decision trees (chapter 3).

CART: `examples` sorts the data, `growth` finds a node's best question, `building` makes the tree,
`structure` holds it, `pruning` cuts it back, and `cart` has the estimators. `quinlan` has ID3 and
C4.5, with their measures in `information`. `outline` describes any tree for printing and drawing.
"""

from mlbook.tree.cart import DecisionTreeClassifier, DecisionTreeRegressor
from mlbook.tree.model_tree import ModelTreeRegressor
from mlbook.tree.outline import export_text
from mlbook.tree.quinlan import C45Classifier, ID3Classifier

__all__ = [
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ID3Classifier",
    "ModelTreeRegressor",
    "export_text",
]
