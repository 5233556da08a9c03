"""CategoricalHMM: hmmlearn's estimator, which here also takes words and labelled sequences."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlbook.arrays import Floats, Indices
from mlbook.hmm.checks import (
    as_symbols,
    check_probabilities,
    check_whole,
    row_width,
)
from mlbook.hmm.counting import count
from mlbook.hmm.discrete import Symbols
from mlbook.hmm.learner import Learner
from mlbook.hmm.starts import Attempt
from mlbook.validation import check_integer, forget_fit

MAX_SYMBOLS = 1_000_000
MAX_STATES = 1000
COUNTING_PSEUDOCOUNT = 0.01
UNKNOWN = "(unknown)"


@dataclass(eq=False, repr=False, kw_only=True)
class CategoricalHMM(Learner):
    """State k emits symbol v with probability emissionprob_[k, v].

    Symbols are the numbers 0, 1, 2, …, and `n_features` is how many there are: by default, the
    largest seen plus one. Or they are words, which `symbols_` lists in the order of the columns.
    """

    n_features: int | None = None

    LETTERS: ClassVar = {"s": "startprob_", "t": "transmat_", "e": "emissionprob_"}

    def fit_labelled(self, X: Any, states: Any, lengths: Any = None) -> Self:
        """Learn by counting, from sequences whose states are known. It sets `n_components`.

        `states_` lists the states' names, and `predict` returns those names. If the symbols are
        words, a last symbol "(unknown)" stands for every word that is not in X.
        """
        self._check_settings()
        forget_fit(self)
        symbols = self._training_data(X, given={})
        codes, names = pd.factorize(pd.Series(as_symbols(states, "states")), sort=True)
        if len(codes) != len(symbols):
            raise ValueError(f"X has {len(symbols)} symbols, but states has {len(codes)}.")
        if len(names) > MAX_STATES:
            raise ValueError(
                f"states has {len(names):,} different values; the limit is {MAX_STATES:,}. "
                "Pass the symbols first, and then their states."
            )
        if self.n_components not in (1, len(names), getattr(self, "_n_counted", 1)):
            raise ValueError(
                f"n_components is {self.n_components}, but there are {len(names)} states."
            )
        has_words = hasattr(self, "symbols_")
        pseudocount = COUNTING_PSEUDOCOUNT if self.pseudocount is None else self.pseudocount
        tables = count(
            symbols, codes, len(names), self._size(symbols), lengths, pseudocount, has_words
        )
        self._remember(dict(zip(self.LETTERS.values(), tables, strict=True)), by_hand={})
        self.n_components = self._n_counted = len(names)
        self.states_, self._columns = names.to_numpy(), None
        if has_words:
            self.symbols_: NDArray[Any] = np.append(self.symbols_, UNKNOWN)
        return self

    def sample(
        self, n_samples: int = 1, random_state: Any = None
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        X, states = super().sample(n_samples, random_state)
        return (self.symbols_[X] if hasattr(self, "symbols_") else X), states

    def _training_data(self, X: Any, given: dict[str, Any]) -> Indices:
        if "emissionprob_" not in given:  # a new table, so the old names no longer apply
            self.__dict__.pop("symbols_", None)
            self.__dict__.pop("states_", None)
        if _holds_words(X) and not hasattr(self, "symbols_"):
            self.symbols_ = np.array(sorted(set(map(str, as_symbols(X)))), dtype=object)
        return self._check_data(X)

    def _check_data(self, X: Any) -> Indices:
        if hasattr(self, "symbols_"):
            return self._number_words([str(word) for word in as_symbols(X)])
        if _holds_words(X):
            raise ValueError(
                "X holds words, but this model's symbols are the numbers 0, 1, 2 and so on. "
                "Set symbols_ to the word for each column of emissionprob_."
            )
        X = check_whole(X, "symbols")
        if X.shape[1] != 1:
            raise ValueError(f"X must be one column of symbols; got shape {X.shape}.")
        return X[:, 0].astype(np.intp)

    def _number_words(self, words: list[str]) -> Indices:
        numbers = {word: number for number, word in enumerate(self.symbols_)}
        unknown = numbers.get(UNKNOWN, -1)
        symbols = np.array([numbers.get(word, unknown) for word in words])
        if symbols.min() < 0:
            raise ValueError(
                f"X holds {words[symbols.argmin()]!r} in row {symbols.argmin()}, which is not in "
                f"symbols_. To allow new words, train with {UNKNOWN!r} in place of the rare ones."
            )
        return symbols

    def _size(self, X: Indices) -> int:
        """The number of symbols."""
        if hasattr(self, "symbols_"):
            return len(self.symbols_)
        if self.n_features is not None:
            check_integer("n_features", self.n_features, at_least=1)
        size = self.n_features or int(X.max()) + 1
        if size > MAX_SYMBOLS:
            raise ValueError(
                f"{size:,} symbols is over the limit of {MAX_SYMBOLS:,}. Renumber them from 0."
            )
        _check_alphabet(X, size)
        return size

    def _guess(self, name: str, attempt: Attempt) -> Floats:
        return attempt.rng.dirichlet(np.full(self._size(attempt.X), 2), self.n_components)

    def _emission(self, given: dict[str, Any], X: Indices | None) -> Symbols:
        table, K = given["emissionprob_"], self.n_components
        size = len(getattr(self, "symbols_", ())) or self.n_features or row_width(table, (K,))
        B = check_probabilities("emissionprob_", table, (K, size))
        if X is not None:
            _check_alphabet(X, size)
        return Symbols(B)

    def _for_learning(self, emission: Symbols, X: Indices, learnt: list[str]) -> Symbols:
        return Symbols(emission.B, self.pseudocount or 0, "emissionprob_" in learnt)

    def _attributes(self, emission: Symbols) -> dict[str, Floats]:
        return {"emissionprob_": emission.B}


def _holds_words(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return len(X) > 0 and _holds_words(X[0])
    return isinstance(X, str) or any(isinstance(first, str) for first in np.ravel(X)[:1])


def _check_alphabet(X: Indices, size: int) -> None:
    if X.max() >= size:
        raise ValueError(
            f"X holds the symbol {X.max()} in row {X.argmax()}, but the alphabet is 0 to "
            f"{size - 1}. To fit a larger one, set n_features."
        )
