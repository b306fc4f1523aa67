"""Measures of a fit: information criteria, and the divergence between weight distributions."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from boltzscape.aliases import Array


class Criteria(NamedTuple):
    """Smaller is better. The corrected AIC is infinite unless D > p + 1."""

    aic: float
    aicc: float
    bic: float


def information_criteria(log_likelihood: float, n_parameters: int, n_samples: int) -> Criteria:
    """From the mean log-likelihood L of D rows, with p parameters:

    AIC = 2p − 2DL,   AICc = AIC + 2p(p + 1)/(D − p − 1),   BIC = p log D − 2DL.
    """
    p, deviance = n_parameters, -2 * n_samples * log_likelihood
    correction = 2 * p * (p + 1) / (n_samples - p - 1) if n_samples > p + 1 else math.inf
    aic = deviance + 2 * p
    return Criteria(aic, aic + correction, deviance + p * math.log(n_samples))


def weight_divergence(weights: Array, scale: float, n_bins: int = 20) -> float:
    """KL(P‖Q) in nats, from the normal distribution P of the given scale to the weights' Q.

    A hidden unit's sign is arbitrary, so magnitudes are pooled, in bins of equal probability under
    P. Half a count is added to each bin to keep the divergence finite.
    """
    edges = [NormalDist(0, scale).inv_cdf((1 + k / n_bins) / 2) for k in range(1, n_bins)]
    counts = np.bincount(np.searchsorted(edges, np.abs(weights).ravel()), minlength=n_bins) + 0.5
    return float(-np.log(n_bins * counts / counts.sum()).mean())
