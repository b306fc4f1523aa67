import pandas as pd
import pytest

from boltzscape.sources import ROOT
from boltzscape.studies.grid.axes import sources
from boltzscape.studies.grid.draw_standard import draw
from boltzscape.studies.grid.learners import attempts
from boltzscape.studies.plotted import plotted
from boltzscape.studies.settings import experiment_settings, read_yaml, typed


def fits_of(**settings):
    mine = {"experiments": {"mine": {"question": "?", **settings}}}
    own = experiment_settings(typed(read_yaml(ROOT / "config/config.yaml"), mine)[1], "mine")
    return pd.DataFrame(
        source._asdict()
        | attempt._asdict()
        | {"n_samples": size, "rms_error": 1.0 + source.replicate, "kl": 0.1, "status": "converged"}
        for source in sources(own, range(4))
        for attempt in attempts(own, source)
        for size in own["n_samples"]
    )


def drawn(fits):
    return draw(fits, fits.assign(point="fit", largest=-1.0))


@pytest.mark.parametrize(
    ("settings", "x", "n_lines"),
    [
        ({}, "Data size", 1),
        ({"networks": ["4x1", "4x2"]}, "Hidden units", 1),
        ({"networks": ["4x2", "6x1"]}, "Hidden units", 2),
        ({"starts": ["teacher", "noisy"], "g": [1, 2]}, "Coupling strength", 2),
        ({"optimisers": ["ascent", "newton"], "monte_carlo_samples": 9}, "Estimator", 1),
        ({"fields": [False, True], "n_samples": [10, 100]}, "Data size", 2),
        ({"estimators": ["exact", "cd"], "sweeps": [1, 5], "penalty": [0, 1]}, "Penalty", 3),
    ],
)
def test_every_setting_that_varies_is_an_axis_or_a_line(settings, x, n_lines):
    figure = drawn(fits_of(**settings))
    assert figure.axes[-1].get_xlabel().startswith(x)
    assert (len(figure.legends[0].get_texts()) if figure.legends else 1) == n_lines


def test_the_numbers_say_which_estimator_each_point_is():
    fits = fits_of(estimators=["exact", "cd"], sweeps=[1, 5])
    fits["kl"] = 1.0 + fits.sweeps
    line = plotted(drawn(fits)).query("panel == 2 and mark == 'line'").head(3)
    assert dict(zip(line.x_name, line.y, strict=True)) == {"exact": 1, "cd-1": 2, "cd-5": 6}


def test_diverged_fits_are_counted_and_not_drawn():
    fits = fits_of(n_samples=[10, 100, 1000])
    runaway = (fits.n_samples == 10) | ((fits.n_samples == 100) & (fits.replicate == 3))
    fits.loc[runaway, ["status", "rms_error"]] = "diverged", 1e6
    lines = plotted(drawn(fits)).query("mark == 'line'").groupby("panel").y.agg(list)
    assert lines[1] == pytest.approx([2, 2.5])
    assert lines[4] == [100, 25, 0]
    assert set(plotted(drawn(fits.assign(status="diverged"))).query("panel == 4").y) == {100}
