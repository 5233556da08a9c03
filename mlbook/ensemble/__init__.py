"""Many models made into one (chapters 4 and 5).

`bagging` averages models fitted to random samples, and `forest` does so with trees that draw their
features. `adaboost` and `gradient` add models one by one; `losses` has what `gradient` descends.
`stacking` learns how to combine models. `members` fits the copies that an ensemble is made of.
"""

from mlbook.ensemble.adaboost import AdaBoostClassifier
from mlbook.ensemble.bagging import BaggingClassifier
from mlbook.ensemble.forest import RandomForestClassifier, RandomForestRegressor
from mlbook.ensemble.gradient import GradientBoostingClassifier, GradientBoostingRegressor
from mlbook.ensemble.stacking import StackingClassifier, StackingRegressor

__all__ = [
    "AdaBoostClassifier",
    "BaggingClassifier",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "StackingClassifier",
    "StackingRegressor",
]
