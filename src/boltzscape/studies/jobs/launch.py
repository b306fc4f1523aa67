"""The script that every rule runs: python -P launch.py RECIPE --inputs … --outputs ….

It loads the package that it lies in, whichever other one the interpreter has installed. So a conda
environment holds only libraries, and any number of checkouts can share it.
"""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    spec = spec_from_file_location("boltzscape", Path(__file__).parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules["boltzscape"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["boltzscape"])
    import_module("boltzscape.studies.jobs.job").main()
