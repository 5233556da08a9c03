from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError

from mlbook.hmm import MarkovChain


def test_counts_worked_by_hand():
    assert_allclose(MarkovChain(0).fit("aabab").transmat_, [3 / 5, 2 / 5])
    assert_allclose(MarkovChain(1).fit("aabab").transmat_, [[1 / 3, 2 / 3], [1, 0]])
    assert_allclose(
        MarkovChain(1, pseudocount=1).fit("aabab").transmat_, [[0.4, 0.6], [2 / 3, 1 / 3]]
    )
    assert_allclose(MarkovChain(1).fit("aabab").score("aab"), np.log(3 / 5 * 1 / 3 * 2 / 3))
    assert MarkovChain(1).fit("aabab").score("bb") == -np.inf


def test_a_context_can_be_one_symbol_or_several():
    words = MarkovChain().fit(["sun", "rain", "sun", "sun"])
    assert_allclose([words.next_proba("rain"), words.next_proba(["sun", "rain"])], [[0, 1]] * 2)
    assert_allclose(MarkovChain(2).fit("aabaab").next_proba("aa"), [0, 1])


def test_no_move_is_counted_across_sequences():
    assert_allclose(MarkovChain().fit([[0], [0], [1], [1]], lengths=[2, 2]).transmat_, np.eye(2))


@pytest.mark.parametrize("pseudocount", [0, 0.5])
@pytest.mark.parametrize("order", [0, 1, 2, 3, 50])
def test_the_probabilities_of_all_sequences_add_up_to_one(order, pseudocount):
    chain = MarkovChain(order, pseudocount=pseudocount).fit("abbabaabbbc")  # c is a dead end
    assert_allclose(sum(np.exp(chain.score(list(each))) for each in product("abc", repeat=5)), 1)


def test_a_sample_follows_the_chain():
    chain = MarkovChain(2).fit("aabbbababbaabbabaaabb")
    again = MarkovChain(2).fit(chain.sample(10_000, random_state=0))
    assert_allclose(again.transmat_, chain.transmat_, atol=0.04)


def test_bad_input_names_its_cause():
    for attempt, cause in [
        (lambda: MarkovChain(-1).fit("ab"), "order"),
        (lambda: MarkovChain().fit(""), "one sequence"),
        (lambda: MarkovChain().fit([0, np.nan]), "NaN"),
        (lambda: MarkovChain().fit("ab").score("abc"), "'c' did not occur"),
        (lambda: MarkovChain(40).fit("ab").transmat_, "next_proba"),
    ]:
        with pytest.raises(ValueError, match=cause):
            attempt()
    with pytest.raises(NotFittedError):
        MarkovChain().sample(3)
