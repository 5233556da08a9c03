"""Markov chains and hidden Markov models (chapter 2).

Read `scaled` first: it is forward-backward. `logspace` has Viterbi, and takes over where scaling
would lose a state; `underflow` tells when, and `inference` chooses between the two. `em` is
Baum-Welch. `model` and `learner` are the estimator, to which `discrete` and `continuous` add the
emissions.
"""

from mlbook.hmm.chain import MarkovChain
from mlbook.hmm.continuous import GMMHMM, GaussianHMM
from mlbook.hmm.discrete import CategoricalHMM, PoissonHMM
from mlbook.hmm.inference import backward, forward, viterbi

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
