"""Decision trees (chapter 3).

`cart` grows a binary tree, `structure` holds it, and `pruning` makes it smaller. `id3_c45` and
`model_tree` have the other kinds of tree. `export` puts any tree into words.
"""

from mlbook.tree.estimators import DecisionTreeClassifier, DecisionTreeRegressor
from mlbook.tree.export import export_text
from mlbook.tree.model_tree import ModelTreeRegressor
from mlbook.tree.multiway import C45Classifier, ID3Classifier

__all__ = [
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ID3Classifier",
    "ModelTreeRegressor",
    "export_text",
]
