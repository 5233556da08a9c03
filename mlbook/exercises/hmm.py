"""Exercises for chapter 2."""

from typing import Any

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.exercises.kinds import ByHand, Function


def _chains(*lengths: int) -> list[dict[str, Any]]:
    """π, A and e for each length, with 2, 3, 4, … states and nothing symmetric about them."""
    rng, chains = np.random.default_rng(0), []
    for K, N in enumerate(lengths, start=2):
        rows = (1 + rng.multinomial(20 - K, rng.dirichlet(np.ones(K), K + 1))) / 20
        chains.append({"pi": rows[0], "A": rows[1:], "e": rng.uniform(0.05, 0.95, (N, K)).round(3)})
    return chains


def _alpha(pi: Floats, A: Floats, e: Floats) -> Floats:
    alpha = [pi * e[0]]
    for e_n in e[1:]:
        alpha.append(alpha[-1] @ A * e_n)
    return np.array(alpha)


independence = ByHand(
    answer=(False, True, False, True),
    given="the state-space graph",
    mistakes={
        (
            True,
            True,
            False,
            True,
        ): "x₂ hangs off the chain: the route from x₁ to x₃ does not pass it.",
        (True, True, True, True): "x₂ is only a noisy view of z₂. Knowing it blocks no route.",
        (False, True, False, False): "The route from x₂ to z₄ runs through z₂ and then z₃.",
    },
    usual_mistake="Trace the one route between the pair, and see if the known node lies on it.",
    hints=[
        "This graph has just one route between any two nodes, and no arrows collide.",
        "So a pair is independent exactly when the known node is on their route.",
    ],
    worked="The route from $x_1$ to $x_3$ is $x_1, z_1, z_2, z_3, x_3$. It holds $z_2$ but not "
    "$x_2$, so (a) is false and (b) is true. Nor is $x_2$ on the route $z_1, z_2, z_3$, so (c) is "
    "false. The route $x_2, z_2, z_3, z_4$ holds $z_3$, so (d) is true.",
)

stationary = ByHand(
    answer=(0.75, 0.25),
    given="A = [[0.9, 0.1], [0.3, 0.7]]",
    mistakes={
        (0.5, 0.5): "That solves Ap = p, which is true of any A. The chain moves by pᵀA.",
        (0.25, 0.75): "The other way round: the state that is harder to leave gets more.",
        (0.6, 0.4): "That is one step on from (½, ½). Find the p that a step leaves unchanged.",
    },
    usual_mistake="The flow from dry to wet must equal the flow back, and the shares add up to 1.",
    hints=[
        r"Write out one component of $\mathbf p^\top A = \mathbf p^\top$.",
        r"$0.9p + 0.3(1 - p) = p$.",
    ],
    worked=r"The share leaving dry, $0.1p$, must equal the share arriving, $0.3(1 - p)$. "
    "So $0.4p = 0.3$, and $p = 0.75$.",
)

two_steps = ByHand(
    answer=(0.209, 0.801),
    given="π = (0.6, 0.4), A = [[0.7, 0.3], [0.4, 0.6]], B = [[0.9, 0.1], [0.2, 0.8]], x = (0, 1)",
    mistakes={
        (0.209, 0.871): "That is filtering, which uses only x₁. γ needs β as well.",
        (0.209, 0.1674): "α₁(0) β₁(0) is a joint probability. Divide it by p(X).",
        (0.2514, 0.838): "A is transposed: A[j, k] is the move from j to k.",
    },
    usual_mistake="α₁ should be (0.54, 0.08), and α₁ · β₁ should equal the sum of α₂.",
    hints=[
        r"Find $\alpha_1$, then $\alpha_2$ by (6). The likelihood is the sum of $\alpha_2$.",
        r"$\beta_1(0) = 0.7 \times 0.1 + 0.3 \times 0.8$. Then use (8).",
    ],
    worked=r"$\alpha_1 = (0.54, 0.08)$ and $\alpha_2 = (0.41 \times 0.1,\ 0.21 \times 0.8) = "
    r"(0.041, 0.168)$, so $p(X) = 0.209$. With $\beta_1(0) = 0.31$, "
    r"$\gamma_1(0) = 0.54 \times 0.31 / 0.209 = 0.801$.",
)


def _beta(A: Floats, e: Floats) -> Floats:
    beta = np.ones(e.shape)
    for n in reversed(range(len(e) - 1)):
        beta[n] = A @ (e[n + 1] * beta[n + 1])
    return beta


backward = Function(
    answer=_beta,
    cases=lambda: [{"A": chain["A"], "e": chain["e"]} for chain in _chains(3, 5, 1)],
    mistakes={
        lambda A, e: _beta(A.T, e): "A is transposed: the sum runs over where the chain goes next.",
        lambda A, e: _beta(
            A, np.roll(e, 1, axis=0)
        ): "β at step n uses the emission of step n + 1.",
        lambda A, e: _beta(A, e)[::-1]: "The rows are in reverse order: the ones come last.",
    },
    usual_mistake="The emission belongs inside the sum, since it depends on the next state.",
    hints=[
        "Start from `np.ones(e.shape)`, and work from the last row but one down to row 0.",
        "A sum over the second index of `A` is `A @ vector`.",
    ],
    worked="This is (7), for all the states $j$ at once.",
)


def _xi(alpha: Floats, beta: Floats, A: Floats, e: Floats) -> Floats:
    before, after = alpha[:-1, :, None], (e * beta)[1:, None, :]
    return before * A * after / alpha[-1].sum()


pairs = Function(
    answer=_xi,
    cases=lambda: [
        {"alpha": _alpha(**c), "beta": _beta(c["A"], c["e"]), "A": c["A"], "e": c["e"]}
        for c in _chains(3, 4, 2)
    ],
    mistakes={
        lambda alpha, beta, A, e: _xi(alpha, beta, A, e) * alpha[-1].sum(): "Divide by p(X).",
        lambda alpha, beta, A, e: _xi(alpha, beta, A, np.roll(e, 1, axis=0)): (
            "The emission is that of the later step: α already holds the earlier one."
        ),
        lambda alpha, beta, A, e: (
            _xi(alpha, beta, A, e).mT
        ): "The state left comes first: [n, j, k].",
    },
    usual_mistake="Each K × K slice must add up to 1.",
    hints=[
        "Three nested loops will do. `xi[n]` uses `alpha[n]`, but `e[n + 1]` and `beta[n + 1]`.",
        "One slice is `np.outer(alpha[n], e[n + 1] * beta[n + 1]) * A`, over $p(X)$.",
    ],
    worked="This is (9). Broadcasting puts $j$ on the middle axis and $k$ on the last.",
)


def _log_likelihood(pi: Floats, A: Floats, e: Floats) -> float:
    predicted, total = pi, 0.0
    for e_n in e:
        c = predicted @ e_n
        total += np.log(c)
        predicted = (predicted * e_n / c) @ A
    return total


likelihood = Function(
    answer=_log_likelihood,
    cases=lambda: _chains(3, 1, 3000),
    mistakes={
        lambda pi, A, e: np.log(_alpha(pi, A, e)[-1].sum()): (
            "Either α or the product of the scales underflowed. Rescale, and add up the logs."
        ),
        lambda pi, A, e: _log_likelihood(
            pi, A.T, e
        ): "A is transposed: the prediction is alpha @ A.",
        lambda pi, A, e: _log_likelihood(
            pi @ A, A, e
        ): "π is the first state: make no move before it.",
        lambda pi, A, e: np.exp(_log_likelihood(pi, A, e)): "Return the logarithm.",
    },
    usual_mistake="The first step has a scale too, and its log belongs in the total.",
    hints=[
        "You need no table: keep only the current row, and a running total.",
        "At each step, multiply the prediction by `e[n]`. Its sum is $c_n$; divide by that.",
    ],
    worked="This is (10) and (11): predict, weigh by the evidence, and normalise.",
)


def _forecast(filtered: Floats, A: Floats, B: Floats, h: int) -> Floats:
    return filtered @ np.linalg.matrix_power(A, h) @ B


forecast = Function(
    answer=_forecast,
    cases=lambda: [
        {"filtered": c["pi"], "A": c["A"], "B": c["e"].T / c["e"].sum(axis=0)[:, None], "h": h}
        for c, h in zip(_chains(3, 2, 5), (2, 1, 7), strict=True)
    ],
    mistakes={
        lambda filtered, A, B, h: (
            filtered @ A**h @ B
        ): "A**h raises each entry; h moves need A @ A @ …",
        lambda filtered, A, B, h: _forecast(filtered, A, B, h - 1): "That is one move too few.",
        lambda filtered, A, B, h: _forecast(filtered, A, np.eye(len(A)), h): (
            "Those are the probabilities of the states. Now let them emit."
        ),
        lambda filtered, A, B, h: _forecast(filtered, A.T, B, h): "A is transposed.",
    },
    usual_mistake="Move the state h times, and only then emit, once.",
    hints=[
        "For $h = 1$ this is (12).",
        "With nothing observed on the way, each further step is one more `@ A`.",
    ],
    worked=r"No evidence arrives, so the state just drifts: $\hat{\boldsymbol\alpha}^\top A^h B$. "
    "For large $h$ it forgets where it began, and tends to the stationary distribution.",
)


def _viterbi(pi: Floats, A: Floats, e: Floats) -> Indices:
    omega, came_from = np.log(pi * e[0]), []
    for e_n in e[1:]:
        arrivals = omega[:, None] + np.log(A)  # [j, k]: the best path to j, and then on to k
        came_from.append(arrivals.argmax(axis=0))
        omega = arrivals.max(axis=0) + np.log(e_n)
    path = [omega.argmax()]
    for sources in reversed(came_from):
        path.append(sources[path[-1]])
    return np.array(path[::-1])


def _greedy(pi: Floats, A: Floats, e: Floats) -> Indices:
    path = [np.argmax(pi * e[0])]
    for e_n in e[1:]:
        path.append(np.argmax(A[path[-1]] * e_n))
    return np.array(path)


viterbi = Function(
    answer=_viterbi,
    cases=lambda: _chains(12, 12, 1, 1000),
    mistakes={
        lambda pi, A, e: (_alpha(pi, A, e) * _beta(A, e)).argmax(axis=1): (
            "Those are the likeliest states one at a time, which is another question."
        ),
        _greedy: "You chose each state for good as you went. Keep the best path to every state.",
        lambda pi, A, e: _viterbi(np.ones(len(pi)), A, e): "The first step needs π.",
        lambda pi, A, e: _viterbi(pi, A, e)[::-1]: "Your path runs backwards: reverse it.",
        lambda pi, A, e: _viterbi(
            pi, A.T, e
        ): "A is transposed: take the best over its first index.",
    },
    usual_mistake="Follow the notes back from the end, and work in logs against underflow.",
    hints=[
        "`omega[:, None] + np.log(A)` scores every move at once. Keep its `max` and its `argmax`.",
        "The path ends at the best last state. Each earlier state is the stored `argmax` of the "
        "state after it.",
    ],
    worked="This is (13) in logarithms, followed by the walk back.",
)


def _posteriors() -> list[dict[str, Any]]:
    cases = []
    for c in _chains(4, 6, 9):
        alpha, beta = _alpha(**c), _beta(c["A"], c["e"])
        gamma = alpha * beta / alpha[-1].sum()
        cases.append({"gamma": gamma, "xi": _xi(alpha, beta, c["A"], c["e"])})
    return cases


def _new_A(gamma: Floats, xi: Floats) -> Floats:
    moves = xi.sum(axis=0)
    return moves / moves.sum(axis=1, keepdims=True)


transitions = Function(
    answer=_new_A,
    cases=_posteriors,
    mistakes={
        lambda gamma, xi: xi.sum(axis=0) / gamma.sum(axis=0)[:, None]: (
            "Your rows add up to less than 1: no move leaves the last step, so leave its γ out."
        ),
        lambda gamma, xi: xi.sum(axis=0) / xi.sum(axis=(0, 2)): (
            "Broadcasting divided the columns by the rows' totals. Use keepdims=True."
        ),
        lambda gamma, xi: (
            xi.sum(axis=0) / xi.sum()
        ): "Each row must add up to 1, not the whole matrix.",
    },
    usual_mistake="Add up over the steps first, and then divide each row by its own total.",
    hints=["`xi.sum(axis=0)` is the table of expected moves.", "Normalise its rows, as in (18)."],
    worked=r"The total of row $j$ equals $\sum_{n<N}\gamma_n(j)$, so either can be the divisor.",
)


def _rates(x: Floats, gamma: Floats) -> Floats:
    return gamma.sum(axis=0) / (x @ gamma)


waiting_times = Function(
    answer=_rates,
    cases=lambda: [
        {"x": np.resize([0.5, 4, 1.5, 7, 0.2], len(c["gamma"])), "gamma": c["gamma"]}
        for c in _posteriors()
    ],
    mistakes={
        lambda x, gamma: 1 / _rates(x, gamma): "That is the mean wait. The rate is its reciprocal.",
        lambda x, gamma: len(x) / (x @ gamma): "State k is visited Σₙ γₙ(k) times, not N times.",
        lambda x, gamma: (1 / x) @ gamma / gamma.sum(axis=0): "Average first, and then invert.",
    },
    usual_mistake="Differentiate Σₙ γₙ(k) (log λₖ − λₖxₙ), and set the result to zero.",
    hints=[
        r"Only the last term of (16) matters: $\sum_n\gamma_n(k)\,(\log\lambda_k - \lambda_kx_n)$.",
        r"Its derivative is $\sum_n\gamma_n(k)\,(1/\lambda_k - x_n)$.",
    ],
    worked=r"The derivative is zero at $\lambda_k = \sum_n\gamma_n(k)\big/\sum_n\gamma_n(k)\,x_n$: "
    "the expected number of events in state $k$, over the expected time spent waiting in it.",
)

economy = ByHand(
    answer=1984,
    given="the quarterly growth of US output, 1959-2009, and two Gaussian states",
    mistakes={
        1960: "That is a poor local optimum, or an unfinished fit. Raise n_iter and n_init.",
        1983: "Check that your dates line up: np.diff shortens an array by one.",
    },
    usual_mistake="The best fit has log p(X) = −237.8. Use n_iter=500 and n_init=10.",
    hints=[
        "`GaussianHMM(2, n_iter=500, n_init=10).fit(growth)`, and then `.predict(growth)`.",
        "`growth_years[path != path[0]][0]` is the first year in the other state.",
    ],
    worked="\n```python\n"
    "model = GaussianHMM(2, n_iter=500, n_init=10, random_state=0).fit(growth)\n"
    "path = model.predict(growth)\nyear = growth_years[path != path[0]][0]\n```\n"
    "The switch comes in the third quarter of 1984. A single start often stops at a lower peak.",
)
