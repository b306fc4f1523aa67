"""Running one job by its recipe."""

import argparse
import gc
import json
import os
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from boltzscape.errors import InputError
from boltzscape.io.atomic import atomic
from boltzscape.sources import fresh_fingerprint
from boltzscape.studies.jobs.recipe import PLANNED, digest


class Job(NamedTuple):
    recipe: Mapping[str, Any]
    code: Any  # The function or module that the recipe names.
    tables: Mapping[str, Path]  # By names such as "fits/data_size", in the rule's order.
    files: Mapping[str, Path]  # The other inputs, by file name.
    outputs: list[Path]


def _resolve(reference: str) -> Any:
    path, _, name = reference.partition(":")
    module = import_module(f"boltzscape.{path}")
    return getattr(module, name) if name else module


def _require_as_planned(text: str) -> None:
    recipe, planned = json.loads(text), os.environ.get(PLANNED)
    same_code = fresh_fingerprint(*recipe["modules"]) == recipe["fingerprint"]
    if not same_code or (planned is not None and digest(text) not in planned.split(",")):
        sys.exit("The settings or the code changed after this job was planned. Run it again.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe")
    parser.add_argument("--threads", default="1")
    for option in ("--inputs", "--outputs"):
        parser.add_argument(option, type=Path, nargs="*", default=[])
    arguments = parser.parse_args()

    # BLAS gives other bytes on other thread counts. The package's own kernels do not.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ |= {"VECLIB_MAXIMUM_THREADS": "1", "NUMBA_NUM_THREADS": arguments.threads}
    # Searching the imported libraries for garbage, again and again, would double a short job.
    gc.set_threshold(200_000)

    _require_as_planned(arguments.recipe)
    recipe, (*outputs, record) = json.loads(arguments.recipe), arguments.outputs
    tables = {f"{p.parent.name}/{p.stem}": p for p in arguments.inputs if p.suffix == ".parquet"}
    files = {p.name: p for p in arguments.inputs if p.suffix != ".parquet"}
    job = Job(recipe, recipe["code"] and _resolve(recipe["code"]), tables, files, outputs)
    try:
        _resolve(recipe["runner"])(job)
    except InputError as error:
        sys.exit(f"Error: {error}")
    _require_as_planned(arguments.recipe)
    with atomic(record) as scratch:
        scratch.write_text(arguments.recipe)
    gc.freeze()
