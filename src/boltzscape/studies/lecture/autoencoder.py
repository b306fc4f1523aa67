"""A deep autoencoder on generated curves, beside PCA and logistic PCA."""

import numpy as np
import pandas as pd

from boltzscape.deep.stack import pretrain
from boltzscape.learning.estimators.contrastive import Estimator
from boltzscape.learning.minibatch import Training
from boltzscape.learning.optimisers.stochastic import Adam
from boltzscape.models.units import BINARY
from boltzscape.studies.lecture.curves import control_points, draw_curves, with_mirror_images
from boltzscape.studies.networks import compare_autoencoders, watch
from boltzscape.studies.task import Task

_SHOWN = 10


def curves(task: Task) -> pd.DataFrame:
    """The table of `compare_autoencoders`. Every method trains on the curves' mirror images too.

    A last row, "belief_net", has draws from a second stack, which is made for sampling: persistent
    chains train it, and its top layer is wide.
    """
    settings = task.settings
    train, test = (
        draw_curves(control_points(settings[size], task.rng(part)), settings["pen"])
        for size, part in [("n_train", "train"), ("n_test", settings["held_out"])]
    )
    train = with_mirror_images(train)
    table = compare_autoencoders(task, train, test, np.arange(_SHOWN), BINARY, n_draws=_SHOWN)

    net, rng = settings["belief_net"], task.rng("belief net")
    estimator, optimiser = Estimator("pcd", net["steps"]), Adam(net["rate"], momentum=0.5)
    training = Training(net["epochs"], net["batch_size"], estimator, optimiser)
    stack = pretrain(train, net["sizes"], BINARY, BINARY, training, rng, watch(task, "belief_net"))
    draws = {"method": "belief_net", "images": stack.sample(_SHOWN, seed=rng, means=True).ravel()}
    return pd.concat([table, pd.DataFrame([draws])], ignore_index=True)
