"""Learning by counting, and words as symbols."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlbook import datasets
from mlbook.hmm import CategoricalHMM


def chinese_characters():
    def tags(word):
        return "S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E"

    sentences = enumerate(datasets.segmented_chinese())
    rows = [
        (n, *pair) for n, words in sentences for w in words for pair in zip(w, tags(w), strict=True)
    ]
    return pd.DataFrame(rows, columns=["sentence", "word", "tag"])


@pytest.mark.parametrize(
    ("load", "accuracy"), [(datasets.tagged_english, 0.871), (chinese_characters, 0.817)]
)
def test_the_known_accuracies(load, accuracy):
    table = load()
    train, test = table[table["sentence"] % 5 != 0], table[table["sentence"] % 5 == 0]
    lengths = [part.groupby("sentence").size() for part in (train, test)]
    model = CategoricalHMM().fit_labelled(train["word"], train["tag"], lengths[0])
    found = np.mean(model.predict(test["word"], lengths[1]) == test["tag"])
    assert found == pytest.approx(accuracy, abs=0.002)


def test_counts_by_hand():
    words, tags = ["the", "dog", "runs", "the", "cat"], list("DNVDN")
    model = CategoricalHMM(pseudocount=0).fit_labelled(words, tags, lengths=[3, 2])
    assert list(model.states_) == ["D", "N", "V"]
    assert list(model.symbols_) == ["cat", "dog", "runs", "the", "(unknown)"]
    assert_allclose(model.startprob_, [1, 0, 0])
    assert_allclose(model.transmat_, [[0, 1, 0], [0, 0, 1], [1 / 3] * 3])  # no move from V was seen
    assert_allclose(model.emissionprob_[:2], [[0, 0, 0, 1, 0], [0.25, 0.25, 0, 0, 0.5]])
    assert list(model.predict(["the", "axolotl", "swims"])) == ["D", "N", "V"]


def test_em_on_words_is_em_on_their_numbers():
    numbers = np.random.default_rng(0).integers(3, size=200)
    words = np.array(["ant", "bee", "cat"])[numbers]
    named, plain = (CategoricalHMM(2, random_state=0).fit(X) for X in (words, numbers))
    assert_allclose(named.emissionprob_, plain.emissionprob_)
    assert_array_equal(named.predict(list(words)), plain.predict(numbers))
    with pytest.raises(ValueError, match="'dog' in row 1"):
        named.score(["ant", "dog"])


@pytest.mark.parametrize(
    ("model", "states", "cause"),
    [
        (CategoricalHMM(), [0, 1], "3 symbols, but states has 2"),
        (CategoricalHMM(5), [0, 1, 0], "2 states"),
    ],
)
def test_bad_labels_are_named(model, states, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit_labelled([0, 1, 1], states)
