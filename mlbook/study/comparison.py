"""The result of a comparison."""

from dataclasses import dataclass

import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from mlbook.study.encoding import features, preprocessing
from mlbook.study.fitting import tune_and_fit
from mlbook.study.models import Candidate
from mlbook.study.names import check_names
from mlbook.study.preparation import Prepared


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """Each table has a column for each model that ran, and a row for each fold unless it says."""

    data: Prepared
    notes: list[str]
    scores: pd.DataFrame  # accuracy on the held-out fold
    seconds: pd.DataFrame  # tuning, fitting and predicting
    settings: pd.DataFrame  # the dictionary that tuning chose
    predictions: pd.DataFrame  # a row for each row of `t`, from the fold that held it out
    candidates: dict[str, Candidate]
    random_state: int

    @property
    def t(self) -> pd.Series:
        return self.data.t

    def table(self) -> pd.DataFrame:
        """Best first. The spread is the standard deviation of the accuracy over the folds."""
        t = self.t.to_numpy()
        recalls = self.predictions.eq(t, axis=0).groupby(t).mean()
        summary = pd.DataFrame(
            {
                "accuracy": self.scores.mean(),
                "spread": self.scores.std(),
                "balanced accuracy": recalls.mean(),
            }
        )
        # Rounding first leaves ties in the order of the line-up, whatever the last bits are.
        return summary.round(3).sort_values("accuracy", ascending=False, kind="stable")

    def leads(self, model: str) -> pd.DataFrame:
        """Against each rival: the rows that only `model` gets right, and those only it misses."""
        check_names("leads", [model], self.candidates, "model")
        right = self.predictions.eq(self.t, axis=0)
        ours, rivals = right[model], right.drop(columns=model)
        won, lost = (~rivals[ours]).sum(), rivals[~ours].sum()
        is_clear = won - lost > 2 * (won + lost) ** 0.5
        return pd.DataFrame({"won": won, "lost": lost, "clear lead": is_clear}).rename_axis(
            f"{model} against"
        )

    def refit(self, model: str | None = None) -> Pipeline:
        """One model, by default the best, tuned and fitted on every row. It takes a raw table."""
        model = self.table().index[0] if model is None else model
        check_names("refit", [model], self.candidates, "model")
        kinds = {"numbers": self.data.numbers, "categories": self.data.categories}
        columns = FunctionTransformer(features, kw_args=kinds).fit(self.data.X)
        encoder = preprocessing(**kinds)
        X = encoder.fit_transform(self.data.X)
        fitted, _ = tune_and_fit(self.candidates[model], X, self.t.to_numpy(), self.random_state)
        return Pipeline([("columns", columns), ("preprocessing", encoder), ("model", fitted)])

    def __repr__(self) -> str:
        return "\n".join([*self.notes, "", self.table().to_string()])
