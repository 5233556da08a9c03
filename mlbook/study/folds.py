"""The outer loop of nested cross-validation: every model meets the same held-out rows."""

import sys
import time
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from mlbook.arrays import Floats
from mlbook.study.comparison import Comparison
from mlbook.study.encoding import preprocessing
from mlbook.study.fitting import tune_and_fit
from mlbook.study.models import BASELINE, Candidate, line_up
from mlbook.study.names import check_names
from mlbook.study.preparation import Prepared, prepare
from mlbook.study.target import check_class_sizes
from mlbook.validation import check_integer

Models = Iterable[str] | Mapping[str, Candidate | BaseEstimator] | None


class Trial(NamedTuple):
    """One model on one fold."""

    predictions: NDArray[Any]
    score: float
    seconds: float
    settings: dict[str, Any]
    warnings: list[str]


def _trial(
    candidate: Candidate, X: list[Floats], t: list[NDArray[Any]], random_state: int
) -> Trial:
    (X_train, X_test), (t_train, t_test) = X, t
    start = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model, settings = tune_and_fit(candidate, X_train, t_train, random_state)
        predictions = model.predict(X_test)
    seconds = time.perf_counter() - start
    said = [_one_line(warning.message) for warning in caught]
    return Trial(predictions, float(np.mean(predictions == t_test)), seconds, settings, said)


def _one_line(problem: Any) -> str:
    return " ".join(f"{type(problem).__name__}: {problem}".split())


def _choose(
    models: Models, data: Prepared, random_state: int
) -> tuple[dict[str, Candidate], list[str]]:
    """The candidates to run, and a note for each that is skipped. Those asked for always run."""
    n_rows = len(data.t)
    usual = line_up(n_rows, data.width, data.t.nunique(), random_state)
    if models is None:
        return {name: c for name, c in usual.items() if n_rows <= c.max_rows}, [
            f"Skipped {name} as too slow for {n_rows:,} rows: its limit on such a table is "
            f"{c.max_rows:,}. Pass models=[{name!r}] to run it all the same."
            for name, c in usual.items()
            if n_rows > c.max_rows
        ]
    if isinstance(models, Mapping):
        asked = {n: m if isinstance(m, Candidate) else Candidate(m) for n, m in models.items()}
    else:
        asked = {name: usual[name] for name in check_names("models=", models, usual, "model")}
    return {BASELINE: usual[BASELINE], **asked}, []


def compare(
    table: pd.DataFrame,
    target: str,
    *,
    folds: int = 5,
    models: Models = None,
    ignore: Iterable[str] = (),
    categories: Iterable[str] = (),
    numbers: Iterable[str] = (),
    progress: bool = True,
    random_state: int = 0,
) -> Comparison:
    """Compare classifiers at predicting the column `target` from the rest of the table.

    `models` is a list of names from `line_up()`, or a dictionary from names of your own to
    estimators or Candidates. The majority baseline always runs. See `prepare` for the columns.
    """
    check_integer("folds", folds, at_least=2)
    check_integer("random_state", random_state, at_least=0)
    data = prepare(table, target, ignore=ignore, categories=categories, numbers=numbers)
    check_class_sizes(data.t, folds)
    candidates, skipped = _choose(models, data, random_state)

    t = data.t.to_numpy()
    splits = list(StratifiedKFold(folds, shuffle=True, random_state=random_state).split(t, t))
    trials: dict[str, list[Trial]] = defaultdict(list)
    failures: dict[str, str] = {}
    bar = tqdm(total=folds * len(candidates), unit="fit", file=sys.stdout, disable=not progress)
    # The matrices are small, and BLAS threads lose more by waiting on each other than they gain.
    with bar, threadpool_limits(1, user_api="blas"):
        for fold, (train, test) in enumerate(splits, start=1):
            # Medians, scales and categories come from the training rows alone.
            encoder = preprocessing(data.numbers, data.categories)
            X = [encoder.fit_transform(data.X.iloc[train]), encoder.transform(data.X.iloc[test])]
            for name, candidate in candidates.items():
                bar.set_postfix_str(name)
                try:
                    if name not in failures:
                        trials[name].append(_trial(candidate, X, [t[train], t[test]], random_state))
                except Exception as error:  # one model's failure should not cost the others' work
                    failures[name] = (
                        f"Left out {name}, which failed in fold {fold}. {_one_line(error)}"
                    )
                    del trials[name]
                bar.update()
        bar.set_postfix_str("")

    def by_fold(part: str) -> pd.DataFrame:
        columns = {name: [getattr(trial, part) for trial in trials[name]] for name in trials}
        return pd.DataFrame(columns, index=pd.RangeIndex(1, folds + 1, name="fold"))

    order = np.argsort(np.concatenate([test for _, test in splits]))
    held_out = {
        name: np.concatenate([trial.predictions for trial in trials[name]])[order]
        for name in trials
    }
    warned = [
        f"Warning from {name}. {said}"
        for name in trials
        for said in dict.fromkeys(said for trial in trials[name] for said in trial.warnings)
    ]
    means = by_fold("score").mean()
    if len(means) > 1 and means.drop(BASELINE).max() <= means[BASELINE]:
        skipped.append("No model is more accurate than always naming the commonest class.")
    return Comparison(
        data=data,
        notes=[*data.notes, *skipped, *failures.values(), *warned],
        scores=by_fold("score"),
        seconds=by_fold("seconds"),
        settings=by_fold("settings"),
        predictions=pd.DataFrame(held_out, index=data.t.index),
        candidates={name: candidates[name] for name in trials},
        random_state=random_state,
    )
