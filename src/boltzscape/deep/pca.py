"""PCA and logistic PCA, as autoencoders with no layer between the data and the code."""

import numpy as np
from numpy.typing import ArrayLike

from boltzscape.aliases import Seed
from boltzscape.deep.autoencoder import Autoencoder
from boltzscape.deep.network import Layer
from boltzscape.deep.tuning import Tuning
from boltzscape.errors import InputError, require_count
from boltzscape.learning.loop import Watch
from boltzscape.learning.optimisers.stochastic import Adam
from boltzscape.models.units import BINARY, GAUSSIAN

_CHUNK = 4096
LOGISTIC_TUNING = Tuning(optimiser=Adam(0.02))


def pca(rows: ArrayLike, n_components: int) -> Autoencoder:
    """The projection on the leading eigenvectors of the (n, n_visible) rows' covariance."""
    rows = GAUSSIAN.rows(rows)
    require_count("n_components", n_components, least=1)
    if n_components > rows.shape[1]:
        raise InputError(f"Rows of {rows.shape[1]} values have no {n_components} components.")
    mean = rows.mean(axis=0, dtype=float)
    chunks = (rows[first : first + _CHUNK] - mean for first in range(0, len(rows), _CHUNK))
    scatter = sum(chunk.T @ chunk for chunk in chunks)
    axes = np.linalg.eigh(scatter).eigenvectors[:, ::-1][:, :n_components].astype(np.float32)
    return Autoencoder((Layer(axes, -mean @ axes, GAUSSIAN),), (Layer(axes.T, mean, GAUSSIAN),))


def logistic_pca(
    rows: ArrayLike,
    n_components: int,
    tuning: Tuning = LOGISTIC_TUNING,
    seed: Seed = 0,
    watch: Watch | None = None,
) -> Autoencoder:
    """A linear code read by logistic outputs, trained from PCA to lower the cross-entropy."""
    rows = BINARY.rows(rows)
    linear = pca(rows, n_components)
    (out,) = linear.decoder
    # The logistic's slope is at most ¼.
    decoder = Layer(4 * out.weights, BINARY.input_for(out.bias), BINARY)
    return Autoencoder(linear.encoder, (decoder,)).fine_tune(rows, tuning, seed, watch).model
