"""A deep autoencoder on generated curves, beside PCA and logistic PCA."""

import numpy as np
import pandas as pd

from boltzscape.experiments.lecture.curves import control_points, draw_curves, with_mirror_images
from boltzscape.experiments.networks import compare_autoencoders
from boltzscape.experiments.task import Task
from boltzscape.sampling.layers import BINARY

_SHOWN = 10


def curves(task: Task) -> pd.DataFrame:
    """The table of `compare_autoencoders`. Every method trains on the curves' mirror images too."""
    settings = task.settings
    train, test = (
        draw_curves(control_points(settings[size], task.rng(part)), settings["pen"])
        for size, part in [("n_train", "train"), ("n_test", settings["held_out"])]
    )
    shown = np.arange(_SHOWN)
    return compare_autoencoders(task, with_mirror_images(train), test, shown, BINARY, _SHOWN)
