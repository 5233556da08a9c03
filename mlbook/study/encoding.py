"""From a table of numbers, categories and missing values to the array that a model takes."""

from collections.abc import Sequence

from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

MAX_CATEGORIES = 20
MISSING, RARE = "(missing)", "(rare)"


def preprocessing(numbers: Sequence[str], categories: Sequence[str]) -> ColumnTransformer:
    """Fill in the missing values. Then standardise the numbers, and one-hot encode the rest."""
    median = SimpleImputer(strategy="median", keep_empty_features=True)
    word = SimpleImputer(strategy="constant", fill_value=MISSING, keep_empty_features=True)
    one_hot = OneHotEncoder(
        max_categories=MAX_CATEGORIES,
        handle_unknown="infrequent_if_exist",
        sparse_output=False,
        feature_name_combiner=one_hot_name,
    )
    return ColumnTransformer(
        [
            ("numbers", make_pipeline(median, StandardScaler()), list(numbers)),
            ("categories", make_pipeline(word, one_hot), list(categories)),
        ],
        verbose_feature_names_out=False,
    )


def one_hot_name(column: str, category: str) -> str:
    return f"{column} = {RARE if category == 'infrequent_sklearn' else category}"


def sources(encoder: ColumnTransformer) -> list[tuple[str, str | None]]:
    """For each column that a fitted encoder makes: the table's column, and the category if any."""
    (_, _, numbers), (_, steps, categories), *_ = encoder.transformers_
    found: list[tuple[str, str | None]] = [(name, None) for name in numbers]
    for k, name in enumerate(categories):
        rare = steps[-1].infrequent_categories_[k]
        shared = set() if rare is None else set(rare)
        found += [(name, value) for value in steps[-1].categories_[k] if value not in shared]
        found += [(name, RARE)] if shared else []
    return found
