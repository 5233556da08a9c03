"""Markov chains and hidden Markov models (chapter 2).

Read `forward_backward`, `viterbi` and `baum_welch`, in that order: they are the algorithms.
`discrete` and `gaussian` hold the emissions, and `counting` learns from labelled sequences.
"""

from mlbook.hmm.categorical import CategoricalHMM
from mlbook.hmm.estimators import GMMHMM, GaussianHMM, PoissonHMM
from mlbook.hmm.inference import backward, forward
from mlbook.hmm.markov_chain import MarkovChain
from mlbook.hmm.viterbi import viterbi

__all__ = [
    "GMMHMM",
    "CategoricalHMM",
    "GaussianHMM",
    "MarkovChain",
    "PoissonHMM",
    "backward",
    "forward",
    "viterbi",
]
