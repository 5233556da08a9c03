"""Chapter 2's solutions, held against the package and against numerical optimisation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar

from mlbook import hmm
from mlbook.exercises import hmm as exercises
from mlbook.hmm.inference import log_likelihood, pair_probabilities
from tests.hmm.helpers import having


def forecast_by_steps(filtered, A, B, h):
    return np.exp(hmm.forward(filtered, A, np.zeros((h + 1, len(A)))))[-1] @ B


def rates_by_search(x, gamma):
    def best(weights):
        search = {"bounds": (0.01, 10), "options": {"xatol": 1e-9}}
        return minimize_scalar(lambda rate: weights @ (rate * x - np.log(rate)), **search).x

    return [best(weights) for weights in gamma.T]


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (exercises.backward, lambda A, e: np.exp(hmm.backward(A, np.log(e)))),
        (
            exercises.pairs,
            lambda alpha, beta, A, e: pair_probabilities(alpha[0] / e[0], A, np.log(e)),
        ),
        (exercises.likelihood, lambda pi, A, e: log_likelihood(pi, A, np.log(e))),
        (exercises.forecast, forecast_by_steps),
        (exercises.viterbi, lambda pi, A, e: hmm.viterbi(pi, A, np.log(e))[1]),
        (exercises.transitions, lambda gamma, xi: xi.sum(0) / gamma[:-1].sum(0)[:, None]),
        (exercises.waiting_times, rates_by_search),
    ],
)
def test_an_independent_approach_passes(exercise, answer):
    assert exercise.grade(answer).status == "right", exercise.grade(answer).message


def test_the_pencil_answers():
    assert_allclose(
        np.linalg.matrix_power([[0.9, 0.1], [0.3, 0.7]], 99)[1], exercises.stationary.answer
    )
    theta = {"transmat_": [[0.7, 0.3], [0.4, 0.6]], "emissionprob_": [[0.9, 0.1], [0.2, 0.8]]}
    model = having(hmm.CategoricalHMM(2), startprob_=[0.6, 0.4], **theta)
    found = np.exp(model.score([0, 1])), model.predict_proba([0, 1])[0, 0]
    assert_allclose(found, exercises.two_steps.answer, atol=5e-4)
