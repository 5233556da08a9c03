"""The three kinds of exercise: a value worked by hand, a function, and a model for real data."""

import copy
import inspect
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, cross_validate

from mlbook.source import explain_error, show_markdown, source_of


@dataclass(frozen=True)
class Verdict:
    status: Literal["not tried", "right", "wrong"]
    message: str


NOT_TRIED = Verdict("not tried", "○ Not tried yet. Put your answer in place of the three dots.")


def _right(detail: str = "") -> Verdict:
    return Verdict("right", f"✓ Right. {detail}".rstrip())


def _shown(value: Any) -> str:
    if isinstance(value, tuple | list) and len(value) <= 12:
        return "(" + ", ".join(map(_shown, value)) + ")"
    if inspect.isfunction(value):
        return inspect.getdoc(value) or f"the function {value.__name__}"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _wrong(facts: Mapping[str, Any], pointer: str) -> Verdict:
    lines = ["✗ Not yet."]
    with np.printoptions(precision=4, suppress=True, threshold=60):
        for name, value in facts.items():
            lines.append(f"  {name + ':':<10} " + textwrap.indent(_shown(value), " " * 13).lstrip())
    return Verdict("wrong", "\n".join([*lines, textwrap.fill(pointer, 96)]))


def _raised(facts: Mapping[str, Any], error: Exception, answer: Any) -> Verdict:
    pointer = "It stopped with an error. Run it on this input yourself, a line at a time."
    if "truth value" in str(error):
        pointer = (
            "max(), `if`, `and` and a < b < c work on single numbers. "
            "For arrays, use np.maximum, np.where and (a < b) & (b < c)."
        )
    return _wrong({**facts, "raised": explain_error(error, answer)}, pointer)


def _numbers(value: Any) -> Any:
    """The value as an array of floats, or None if it is not made of numbers."""
    try:
        return None if isinstance(value, str | None) else np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return None


def _agree(got: Any, expected: Any, tolerance: float) -> bool:
    got, expected = _numbers(got), np.asarray(expected)
    if got is None or (got.shape != expected.shape and not got.size == expected.size == 1):
        return False
    return bool(np.allclose(got, expected, rtol=1e-5, atol=tolerance))


def _wrong_form(got: Any, expected: Any) -> str | None:
    """What is amiss with the type or the shape of an answer, if anything."""
    shape = np.shape(expected)
    wanted = f"numbers in the shape {shape}" if shape else "one number"
    if got is None:
        return f"The answer should be {wanted}, but it is None. Is a `return` missing?"
    if _numbers(got) is None:
        return f"The answer should be {wanted}, but it is a {type(got).__name__}."
    if np.shape(got) != shape and not np.size(got) == np.size(expected) == 1:
        return f"The answer should be {wanted}, but its shape is {np.shape(got)}."
    return None


@dataclass(frozen=True, kw_only=True, repr=False)
class Exercise(ABC):
    hints: Sequence[str]
    worked: str  # the solution in words, as Markdown
    usual_mistake: str  # said when no known mistake explains a wrong answer
    answer: Any

    def check(self, answer: Any) -> None:
        """Say whether the answer is right and, if it is not, where it goes wrong."""
        print(self.grade(answer).message)

    def hint(self, number: int = 1) -> None:
        """Show a hint. Each gives more away than the one before."""
        count = len(self.hints)
        if number not in range(1, count + 1):
            raise ValueError(f"This exercise has hints 1 to {count}; after those, try .solution().")
        show_markdown(f"**Hint {number} of {count}.** {self.hints[number - 1]}", "hint")

    def solution(self) -> None:
        """Show the worked solution."""
        code = f"\n\n{source_of(self.answer)}" if callable(self.answer) else ""
        show_markdown(f"**Solution.** {self.worked}{code}", "solution")

    @property
    def _guess(self) -> str:
        return f"One thing to check: {self.usual_mistake}"

    @abstractmethod
    def grade(self, answer: Any) -> Verdict: ...

    def __repr__(self) -> str:
        return "An exercise: call .check(your_answer), .hint() or .solution()."


@dataclass(frozen=True, kw_only=True, repr=False)
class ByHand(Exercise):
    """A number or a tuple of numbers, right to two decimal places."""

    given: str
    mistakes: Mapping[Any, str] = field(default_factory=dict)  # a wrong value, and its cause

    def grade(self, answer: Any) -> Verdict:
        parts = answer if isinstance(answer, tuple | list) else [answer]
        if any(part is ... for part in parts):
            return NOT_TRIED
        if _agree(answer, self.answer, 0.005):
            return _right()
        causes = (why for value, why in self.mistakes.items() if _agree(answer, value, 0.005))
        pointer = _wrong_form(answer, self.answer) or next(causes, self._guess)
        if _agree(answer, 100 * np.asarray(self.answer), 0.5):
            pointer = "Give a share, such as 0.25, and not a percentage."
        return _wrong({"given": self.given, "expected": self.answer, "you gave": answer}, pointer)


@dataclass(frozen=True, kw_only=True, repr=False)
class Function(Exercise):
    """A function that must behave as `answer` does on each of several inputs."""

    cases: Callable[[], Sequence[Mapping[str, Any]]]  # the arguments by name, in order
    mistakes: Mapping[Any, str] = field(default_factory=dict)  # a wrong function, and its cause
    # Where many results are right: what to compute from a result, and then compare.
    observe: Callable[[Any], Any] = lambda result: result
    observed: str = ""

    def grade(self, answer: Any) -> Verdict:
        if answer is ...:
            return NOT_TRIED
        if not callable(answer):
            pointer = "Pass the function itself, with no brackets after its name."
            return _wrong({"expected": "a function", "you gave": answer}, pointer)
        cases = self.cases()
        for case in cases:
            expected = self.observe(_call(self.answer, case))
            facts = {**case, "expected": expected}
            try:
                got = _call(answer, case)
                if got is ...:
                    return NOT_TRIED
                got = got if _numbers(got) is None else self.observe(np.asarray(got))
            except Exception as error:
                return _raised(facts, error, answer)
            if not _agree(got, expected, 1e-6):
                pointer = self._diagnose(got, case) or _wrong_form(got, expected) or self._guess
                return _wrong({**facts, "you gave": got}, f"{self.observed} {pointer}".lstrip())
        return _right(f"It works on all {len(cases)} inputs.")

    def _diagnose(self, got: Any, case: Mapping[str, Any]) -> str | None:
        for mistake, why in self.mistakes.items():
            if _agree(got, self.observe(_call(mistake, case)), 1e-6):
                return why
        return None


def _call(function: Callable[..., Any], case: Mapping[str, Any]) -> Any:
    with np.errstate(all="ignore"):  # the verdict shows any NaN or infinity that results
        return function(*copy.deepcopy(list(case.values())))  # it may work in place


@dataclass(frozen=True, kw_only=True, repr=False)
class Challenge(Exercise):
    """An unfitted model that must reach `goal` on rows that it was not fitted to."""

    given: str
    data: Callable[[], tuple[Any, Any]]
    family: tuple[type, ...]  # the model must be, or contain, one of these
    goal: float

    def grade(self, answer: Any) -> Verdict:
        if answer is ...:
            return NOT_TRIED
        name = self.family[0].__name__
        parts = [answer, *answer.get_params().values()] if isinstance(answer, BaseEstimator) else []
        if not any(isinstance(part, self.family) for part in parts):
            pointer = f"Pass a model, such as {name}(), or a pipeline or a search that holds one."
            return _wrong({"expected": f"a model built on {name}", "you gave": answer}, pointer)

        classifies = is_classifier(answer)
        splitter = RepeatedStratifiedKFold if classifies else RepeatedKFold
        folds = splitter(n_splits=5, n_repeats=2, random_state=0)
        measure = f"held-out {'accuracy' if classifies else 'R²'}"
        facts = {"given": self.given, "expected": f"{measure} of at least {self.goal}"}
        try:
            scores = cross_validate(
                answer, *self.data(), cv=folds, error_score="raise", return_train_score=True
            )
        except Exception as error:
            if "NaN" in str(error) or "strings" in str(error):
                return _wrong({**facts, "raised": explain_error(error, answer)}, self._guess)
            return _raised(facts, error, answer)
        score, training = scores["test_score"].mean(), scores["train_score"].mean()
        if score >= self.goal:
            return _right(f"Its {measure} is {score:.3f}.")
        pointer = self._guess
        if training - score > 0.15:
            pointer = f"It scores {training:.3f} on its own training rows, so it overfits."
        elif score > self.goal - 0.05:
            pointer = f"That is close. Try other settings, perhaps with GridSearchCV. {self._guess}"
        return _wrong({**facts, "you got": f"{score:.3f}"}, pointer)
