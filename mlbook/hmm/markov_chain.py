"""A Markov chain of any order, fitted by counting."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise, product
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, read_only
from mlbook.hmm.checks import as_symbols, sequence_bounds
from mlbook.validation import check_integer, check_number

MAX_TABLE = 10_000_000  # entries of transmat_


class MarkovChain(BaseEstimator):
    """Each symbol depends on the `order` symbols before it, its context.

    A sequence is a string, or a list of numbers or of words. Where a context is too short (at the
    start), or was never followed by anything in training, the longest end of it that was stands in.
    """

    def __init__(self, order: int = 1, *, pseudocount: float = 0.0) -> None:
        self.order = order
        self.pseudocount = pseudocount

    def fit(self, X: Any, lengths: Any = None) -> Self:
        check_integer("order", self.order, at_least=0)
        check_number("pseudocount", self.pseudocount, at_least=0)
        sequences = _split(X, lengths)
        self.symbols_ = sorted(set().union(*sequences))
        # Only what occurs is stored, so a high order costs no more than the text is long.
        self._runs: Counter[tuple[Hashable, ...]] = Counter()
        for sequence in sequences:
            for size in range(1, min(self.order + 1, len(sequence)) + 1):
                self._runs.update(zip(*(sequence[k:] for k in range(size)), strict=False))
        self._contexts: Counter[tuple[Hashable, ...]] = Counter()
        for run, count in self._runs.items():
            self._contexts[run[:-1]] += count
        return self

    def _probability(self, symbol: Hashable, context: tuple[Hashable, ...]) -> float:
        while context not in self._contexts:
            context = context[1:]
        total = self._contexts[context] + self.pseudocount * len(self.symbols_)
        return (self._runs[(*context, symbol)] + self.pseudocount) / total

    def next_proba(self, context: Any) -> Floats:
        """The probability of each of `symbols_` after this context."""
        if isinstance(context, str) and context not in getattr(self, "symbols_", ()):
            context = list(context)
        context = np.ravel(np.array(context, dtype=object)).tolist()  # a lone symbol will do
        self._check_symbols(context)
        recent = tuple(context[max(len(context) - self.order, 0) :])
        return np.array([self._probability(symbol, recent) for symbol in self.symbols_])

    @property
    def transmat_(self) -> Floats:
        """The whole table: an axis for each symbol of the context, and a last one for the next."""
        check_is_fitted(self)
        shape = (len(self.symbols_),) * (self.order + 1)
        if math.prod(shape) > MAX_TABLE:
            raise ValueError(f"transmat_ would have over {MAX_TABLE:,} entries; use next_proba.")
        contexts = product(self.symbols_, repeat=self.order)
        return read_only(np.reshape([self.next_proba(context) for context in contexts], shape))

    def score(self, X: Any, lengths: Any = None) -> float:
        """log p(X), which is −inf if X is impossible."""
        total = 0.0
        for sequence in _split(X, lengths):
            self._check_symbols(sequence)
            for n, symbol in enumerate(sequence):
                p = self._probability(symbol, tuple(sequence[max(n - self.order, 0) : n]))
                total += math.log(p) if p > 0 else -math.inf
        return total

    def sample(self, n_samples: int = 1, random_state: Any = None) -> list[Any]:
        check_integer("n_samples", n_samples, at_least=1)
        rng = check_random_state(random_state)
        drawn: list[Any] = []
        for n in range(n_samples):
            p = self.next_proba(drawn[max(n - self.order, 0) :])
            drawn.append(self.symbols_[rng.choice(len(p), p=p)])
        return drawn

    def _check_symbols(self, sequence: Sequence[Hashable]) -> None:
        if not hasattr(self, "symbols_"):
            check_is_fitted(self)
        for symbol in sequence:
            if (symbol,) not in self._runs:
                raise ValueError(f"The symbol {symbol!r} did not occur in the training data.")


def _split(X: Any, lengths: Any) -> list[list[Any]]:
    symbols = as_symbols(X)
    return [symbols[start:stop] for start, stop in pairwise(sequence_bounds(lengths, len(symbols)))]
