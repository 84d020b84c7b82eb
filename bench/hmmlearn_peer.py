"""Random hmmlearn models, and the same models as Cochlet's JSON."""

from typing import Any

import numpy as np
from hmmlearn import hmm

COVARIANCES = {"diag": "diagonal", "spherical": "spherical", "full": "full", "tied": "tied"}
SYMBOLS = 8


def random_covariances(
    rng: np.random.Generator, kind: str, shape: tuple[int, ...], size: int
) -> np.ndarray:
    if kind in ("diag", "spherical"):
        return rng.uniform(0.5, 2, shape + ((size,) if kind == "diag" else ()))
    roots = rng.normal(size=(*(shape[:-1] if kind == "tied" else shape), size, size))
    return roots @ roots.swapaxes(-1, -2) / size + np.eye(size) / 2


def random_model(
    kind: str, states: int, size: int = 13, components: int = 1, reach: int = 0
) -> Any:
    """`kind` is "categorical" or a covariance. Its priors are off, so that it fits by likelihood.

    With a `reach` it goes left to right. It uses scaling, the faster of hmmlearn's two methods.
    """
    rng = np.random.default_rng(states)
    common = {"n_components": states, "init_params": "", "implementation": "scaling"}
    if kind == "categorical":
        model = hmm.CategoricalHMM(**common, n_features=SYMBOLS)
        model.emissionprob_ = rng.dirichlet(np.ones(SYMBOLS), states)
    else:
        shape: tuple[int, ...] = (states,)
        if components > 1:
            shape = (states, components)
            model = hmm.GMMHMM(**common, n_mix=components, covariance_type=kind)
            model.weights_ = rng.dirichlet(np.full(components, 5), states)
        else:
            model = hmm.GaussianHMM(**common, covariance_type=kind, covars_prior=0, covars_weight=0)
        model.n_features = size
        model.means_ = rng.normal(size=(*shape, size))
        model.covars_ = random_covariances(rng, kind, shape, size)
    model.startprob_ = rng.dirichlet(np.ones(states))
    rows = rng.dirichlet(np.ones(states), states) + np.eye(states)
    if reach:
        model.startprob_ = np.eye(states)[0]
        rows = np.triu(np.tril(rng.uniform(0.5, 1, (states, states)), reach)) + 12 * np.eye(states)
    model.transmat_ = rows / rows.sum(axis=1, keepdims=True)
    model._check()
    if components > 1:
        model._init_covar_priors()
        model._fix_priors_shape()
    return model


def as_json(model: Any) -> dict[str, Any]:
    emission: dict[str, Any]
    if isinstance(model, hmm.CategoricalHMM):
        emission = {"type": "categorical", "symbols": list(range(SYMBOLS))}
        emission["probabilities"] = model.emissionprob_.tolist()
    else:
        kind = model.covariance_type
        emission = {"type": "gaussian", "covariance": COVARIANCES[kind]}
        emission["means"] = model.means_.tolist()
        is_mixture = isinstance(model, hmm.GMMHMM)
        if is_mixture:
            emission["weights"] = model.weights_.tolist()
        spread = model.covars_ if is_mixture else model._covars_
        if kind == "spherical" and spread.ndim == model.means_.ndim:
            spread = spread[..., 0]
        emission["covariances" if kind in ("full", "tied") else "variances"] = spread.tolist()
    return {
        "states": list(range(model.n_components)),
        "start": model.startprob_.tolist(),
        "transitions": model.transmat_.tolist(),
        "emission": emission,
    }


def draw(model: Any, sequences: int, length: int) -> np.ndarray:
    """Sequences end to end. hmmlearn's own sampler takes longer than the whole benchmark."""
    rng = np.random.default_rng(0)

    def choose(rows: np.ndarray) -> np.ndarray:
        return (rng.random((len(rows), 1)) > rows.cumsum(axis=1)[:, :-1]).sum(axis=1)

    path = [choose(np.tile(model.startprob_, (sequences, 1)))]
    for _ in range(length - 1):
        path.append(choose(model.transmat_[path[-1]]))
    states = np.array(path).T.ravel()
    if isinstance(model, hmm.CategoricalHMM):
        return choose(model.emissionprob_[states])[:, None]
    means = model.means_[states]
    if isinstance(model, hmm.GMMHMM):
        means = means[np.arange(len(states)), choose(model.weights_[states])]
    return means + rng.normal(size=means.shape)


def baum_welch_pass(model: Any, frames: np.ndarray, lengths: list[int]) -> float:
    """What `fit` repeats, without the clustering that it may begin with."""
    statistics, log_likelihood = model._do_estep(frames, lengths)
    model._do_mstep(statistics)
    return log_likelihood
