import importlib
import pkgutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import svm as library
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import hinge_loss
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import mlbook.exercises
from mlbook import source
from mlbook.exercises import svm
from mlbook.exercises.kinds import Challenge, Exercise, Function

EXERCISES = {
    f"{module.name}.{name}": exercise
    for module in pkgutil.iter_modules(mlbook.exercises.__path__)
    for name, exercise in vars(importlib.import_module(f"mlbook.exercises.{module.name}")).items()
    if isinstance(exercise, Exercise)
}
each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)


def said(exercise, answer):
    return " ".join(exercise.grade(answer).message.split())


@each_exercise
def test_the_solution_passes(exercise):
    answer = exercise.answer() if isinstance(exercise, Challenge) else exercise.answer
    assert exercise.grade(answer).status == "right"


@each_exercise
def test_the_blank_is_not_tried(exercise):
    blank = (lambda *_: ...) if isinstance(exercise, Function) else ...
    assert exercise.grade(blank).status == "not tried"


@each_exercise
def test_each_plausible_mistake_fails_with_its_own_pointer(exercise):
    if isinstance(exercise, Challenge):
        plain = exercise.family[0]()  # with its defaults, a tree overfits and an SVM underfits
        pointer = "overfits" if hasattr(plain, "max_depth") else exercise.usual_mistake
        mistakes = {plain: "That is close" if hasattr(plain, "learning_rate") else pointer}
    else:
        mistakes = exercise.mistakes
    assert mistakes
    for wrong, pointer in mistakes.items():
        assert exercise.grade(wrong).status == "wrong"
        assert pointer in said(exercise, wrong) and "expected:" in said(exercise, wrong)


@each_exercise
@pytest.mark.parametrize(
    "junk", [None, "text", {}, np.nan, [[1], [2, 3]], np.ones((2, 2, 2))], ids=str
)
def test_junk_is_wrong_and_raises_nothing(exercise, junk):
    assert exercise.grade(junk).status == "wrong"
    assert exercise.grade(lambda *_: junk).status == "wrong"


@each_exercise
def test_hints_and_solution_appear_on_request(exercise, monkeypatch):
    shown = []
    monkeypatch.setattr(source, "display", lambda data, raw: shown.append(data["text/markdown"]))
    exercise.hint()
    exercise.hint(2)
    exercise.solution()
    assert exercise.hints[0] in shown[0] and exercise.hints[1] in shown[1]
    assert exercise.worked in shown[2] and ("def " in shown[2]) == callable(exercise.answer)
    with pytest.raises(ValueError, match="solution"):
        exercise.hint(9)


def test_a_failure_shows_the_input_the_expected_value_and_the_line(capsys):
    def broken(X, S, c, b, gamma):
        return X @ S @ c

    svm.scores.check(broken)
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("gamma:", "expected:", "ValueError", "X @ S @ c"))
    assert "`return` missing" in said(svm.scores, lambda *_: None)
    assert "its shape is (2, 3)" in said(svm.scores, lambda X, S, *_: rbf_kernel(X, S))
    assert "np.maximum" in said(svm.primal, lambda w, b, X, t, C: max(0, 1 - t * (X @ w + b)))


def test_a_challenge_wants_the_model_that_the_chapter_teaches():
    assert "built on SVC" in said(svm.wine, make_pipeline(MinMaxScaler(), LogisticRegression()))
    assert "C must be greater than 0" in said(svm.wine, svm.SVC(C=0))


def test_a_challenge_tells_overfitting_and_a_near_miss_from_the_usual_mistake():
    assert "overfits" in said(svm.diabetes, svm.SVR(C=1000))
    assert "close" in said(svm.wine, make_pipeline(svm.StandardScaler(), svm.SVC(kernel="linear")))


def best_move_by_search(K, a, t, C, i, j):
    direction = t * (np.eye(len(a))[i] - np.eye(len(a))[j])
    moves = a + np.linspace(-C, C, 2_000_001)[:, None] * direction
    moves = moves[((moves > -1e-12) & (moves < C + 1e-12)).all(axis=1)]
    c = moves * t
    return moves[np.argmax(moves.sum(axis=1) - ((c @ K) * c).sum(axis=1) / 2)]


def other_features(X):
    values, vectors = np.linalg.eigh(polynomial_kernel(X, degree=2, gamma=1, coef0=1))
    return vectors * np.sqrt(values.clip(0))


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (svm.primal, lambda w, b, X, t, C: w @ w / 2 + C * len(t) * hinge_loss(t, X @ w + b)),
        (
            svm.bias,
            lambda K, a, t, C: (
                library.SVC(kernel="precomputed", C=C, tol=1e-9).fit(K, t).intercept_
            ),
        ),
        (svm.smo_step, best_move_by_search),
        (svm.feature_map, other_features),
        (svm.scores, lambda X, S, c, b, gamma: list(c @ rbf_kernel(S, X, gamma) + b)),
        (svm.wine, make_pipeline(MinMaxScaler(), library.SVC())),
        (svm.diabetes, library.SVR(C=100)),
    ],
)
def test_an_independent_approach_passes(exercise, answer):
    assert exercise.grade(answer).status == "right", said(exercise, answer)


def test_the_pencil_answers():
    distances = np.array([1, 1, -1]) * (np.array([[2, 3], [4, 2], [0, 1]]) @ [3, 4] - 10) / 5
    assert_allclose(svm.margin.answer, distances.min())
    model = library.SVC(kernel="linear", C=1e6).fit([[4, 1], [1, 0]], [1, -1])
    found = model.dual_coef_.max(), *model.coef_[0], model.intercept_[0]
    assert_allclose(svm.two_points.answer, found, atol=1e-6)
