import pandas as pd
import pytest

from boltzscape.sources import ROOT
from boltzscape.studies.grid.axes import attempts, sources
from boltzscape.studies.grid.draw_standard import draw
from boltzscape.studies.settings import experiment_settings, read_yaml, typed


@pytest.mark.parametrize(
    ("settings", "x", "n_lines"),
    [
        ({}, "Data size", 1),
        ({"networks": ["4x1", "4x2"]}, "Hidden units", 1),
        ({"networks": ["4x2", "6x1"]}, "Hidden units", 2),
        ({"starts": ["teacher", "noisy"], "g": [1, 2]}, "Coupling strength", 2),
        ({"optimisers": ["ascent", "newton"], "monte_carlo_samples": 9}, "Optimiser", 2),
        ({"fields": [False, True], "n_samples": [10, 100]}, "Data size", 2),
    ],
)
def test_every_setting_that_varies_is_an_axis_or_a_line(settings, x, n_lines):
    mine = {"experiments": {"mine": {"question": "?", **settings}}}
    own = experiment_settings(typed(read_yaml(ROOT / "config/config.yaml"), mine)[1], "mine")
    fits = pd.DataFrame(
        source._asdict()
        | attempt._asdict()
        | {"n_samples": size, "rms_error": 1 + source.replicate}
        for source in sources(own, range(2))
        for attempt in attempts(own, source)
        for size in own["n_samples"]
    )
    figure = draw(fits, fits.assign(point="fit", largest=-1.0))
    assert figure.axes[0].get_xlabel().startswith(x)
    assert (len(figure.legends[0].get_texts()) if figure.legends else 1) == n_lines
