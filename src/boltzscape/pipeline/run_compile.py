"""Jobs that compile the kernels once, so that the first wave of jobs does not each do so."""

import numpy as np

from boltzscape.exact.likelihood import hessian
from boltzscape.learning.learn import learn
from boltzscape.machine import Machine
from boltzscape.pipeline.job import Job
from boltzscape.sampling.samplers import sample_counts


def sampling(job: Job) -> None:
    for n_visible in (2, 16):
        sample_counts(Machine.random(n_visible, 1), 1, "metropolis")
    job.outputs[0].touch()


def learning(job: Job) -> None:
    machine, rows = Machine.random(2, 1), np.ones((1, 2))
    hessian(machine, rows)
    learn(machine, rows, "ascent", max_steps=1)
    job.outputs[0].touch()
