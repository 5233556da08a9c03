import numpy as np

BOXES = {
    "startprob_": [0.2, 0.4, 0.4],
    "transmat_": [[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]],
    "emissionprob_": [[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]],
}
EXACTLY = {"tol": -np.inf, "init_params": ""}  # n_iter iterations, from what has been set

# Class, settings, and the shape of covars_ for 3 states and 2 columns.
KINDS = {
    "categorical": ("CategoricalHMM", {}, None),
    "poisson": ("PoissonHMM", {}, None),
    "spherical": ("GaussianHMM", {"covariance_type": "spherical"}, (3,)),
    "diag": ("GaussianHMM", {"covariance_type": "diag"}, (3, 2)),
    "tied": ("GaussianHMM", {"covariance_type": "tied"}, (2, 2)),
    "full": ("GaussianHMM", {"covariance_type": "full"}, (3, 2, 2)),
    "mix spherical": ("GMMHMM", {"covariance_type": "spherical", "n_mix": 2}, (3, 2)),
    "mix diag": ("GMMHMM", {"covariance_type": "diag", "n_mix": 2}, (3, 2, 2)),
    "mix tied": ("GMMHMM", {"covariance_type": "tied", "n_mix": 2}, (3, 2, 2)),
    "mix full": ("GMMHMM", {"covariance_type": "full", "n_mix": 2}, (3, 2, 2, 2)),
}


def having(model, **parameters):
    for name, value in parameters.items():
        setattr(model, name, np.array(value, dtype=float))
    return model


def random_model(module, kind, seed, **settings):
    """A model from mlbook or hmmlearn, with uneven and asymmetric parameters that `seed` fixes."""
    name, own, shape = KINDS[kind]
    rng = np.random.default_rng(seed)
    theta = {"startprob_": rng.dirichlet([2] * 3), "transmat_": rng.dirichlet([2] * 3, 3)}
    if kind == "categorical":
        theta["emissionprob_"] = rng.dirichlet([1] * 4, 3)
    elif kind == "poisson":
        theta["lambdas_"] = rng.uniform(1, 15, (3, 2))
    else:
        theta["means_"] = rng.normal(0, 2, (3, 2, 2) if "mix" in kind else (3, 2))
        root = rng.uniform(0.7, 1.5, shape)
        theta["covars_"] = root @ root.mT / 3 + np.eye(2) if kind[-4:] in ("tied", "full") else root
    if "mix" in kind:
        theta["weights_"] = rng.dirichlet([4, 4], 3)
    return having(getattr(module, name)(3, **own, **settings), **theta)
