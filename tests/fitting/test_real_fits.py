"""Published data, from the folder that BOLTZSCAPE_DATA names."""

import os
from pathlib import Path

import numpy as np
import pytest

import boltzscape as bs

pytestmark = pytest.mark.skipif(
    "BOLTZSCAPE_DATA" not in os.environ, reason="BOLTZSCAPE_DATA is unset"
)
DATA = Path(os.environ.get("BOLTZSCAPE_DATA", ""))


def test_the_supreme_courts_ising_model():
    fit = bs.fit(DATA / "scotus.dat", architecture="ising", penalty=0)
    assert (fit.verdict, round(fit.log_likelihood, 6)) == ("peak", -3.278456)


def test_nltcs_with_eight_hidden_units_has_several_peaks():
    fit, other = (bs.fit(DATA / "nltcs.train.data", 8, penalty=1, seed=seed) for seed in (0, 1))
    assert fit.verdict == other.verdict == "several peaks"
    misses = np.abs(bs.match(other.machine, fit.machine).parameters - fit.machine.parameters)
    assert np.mean(misses > 1.96 * fit.standard_errors) <= 0.05


def test_a_column_constant_in_training_leaves_the_mushrooms_score_finite():
    fit = bs.fit(DATA / "mushrooms.train.data", 1, n_starts=1)
    assert bs.score(fit, DATA / "mushrooms.test.data").values.min() > -100


def test_the_rarest_symptom_of_the_adhd_controls_is_no_hub():
    table = bs.read_samples(DATA / "ADHD.rda", columns="0-18")
    controls = table[table.group < 0].drop(columns="group")
    fit = bs.fit(controls, architecture="ising", dependence="independent")
    strengths = np.abs(fit.machine.W).sum(axis=1)
    assert len(controls) == 209
    assert strengths[controls.mean().argmin()] < np.median(strengths)
