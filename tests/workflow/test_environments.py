"""The conda files hold the lock's versions."""

import re
import runpy

import pytest

from boltzscape.sources import ROOT
from boltzscape.studies.settings import read_yaml


@pytest.mark.parametrize("name", ["environment", "rules"])
def test_conda_pins_every_library_as_the_lock_does(name):
    pin = runpy.run_path(str(ROOT / "envs/pin.py"))
    *conda, pip = read_yaml(ROOT / f"envs/{name}.yaml")["dependencies"]
    assert all(re.fullmatch(r"[\w-]+==[\w.]+", line) for line in conda)
    pinned, locked = set(pip["pip"]) - {"-e .."}, pin["locked"]()
    needed = locked if name == "environment" else pin["needed_by_jobs"]() & locked.keys()
    assert {locked[each] for each in needed} <= pinned <= {*locked.values()}, "run envs/pin.py"
