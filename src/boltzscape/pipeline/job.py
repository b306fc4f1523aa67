"""The command that every rule runs: python -m boltzscape.pipeline.job ORDER --outputs FILE ..."""

import argparse
import gc
import json
import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple


class Job(NamedTuple):
    order: Path
    code: Any  # The function or module that the order names.
    about: Mapping[str, Any]
    seed: int
    tables: Mapping[str, Path]
    files: Mapping[str, Path]
    outputs: list[Path]


def _resolve(reference: str) -> Any:
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name) if name else import_module(module)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("order", type=Path)
    parser.add_argument("--threads", default="1")
    for option in ("--tables", "--files", "--outputs"):
        parser.add_argument(option, type=Path, nargs="*", default=[])
    arguments = parser.parse_args()

    # BLAS gives other bytes on other thread counts. The package's own kernels do not.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ |= {"VECLIB_MAXIMUM_THREADS": "1", "NUMBA_NUM_THREADS": arguments.threads}

    # Searching the imported libraries for garbage, again and again, would double a short job.
    gc.set_threshold(200_000)
    text = arguments.order.read_text()
    order = json.loads(text)
    names = order.get("reads") or map(str, arguments.tables)
    job = Job(
        arguments.order,
        order["code"] and _resolve(order["code"]),
        order.get("about", {}),
        order.get("seed", 0),
        dict(zip(names, arguments.tables, strict=True)),
        {path.name: path for path in arguments.files},
        arguments.outputs,
    )
    _resolve(f"boltzscape.pipeline.{order['runner']}")(job)
    if arguments.order.read_text() != text:  # The outputs would pass for those of the new order.
        for path in arguments.outputs:
            path.unlink()
        raise SystemExit("The settings or the code changed while this job ran. Run it again.")
    gc.freeze()


if __name__ == "__main__":
    main()
