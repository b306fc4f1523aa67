"""`boltzscape fit DATA --hidden N|auto --out DIR`."""

import argparse
from pathlib import Path

from boltzscape.cli import shared
from boltzscape.errors import InputError
from boltzscape.models.machine import ARCHITECTURES

FILES = ("model.zip", "weights.csv", "summary.json", "report.html")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help=f"the folder for {', '.join(FILES)}"
    )
    shared.add_choices(parser)
    parser.add_argument(
        "--architecture", choices=list(ARCHITECTURES), default="rbm", help="(default: rbm)"
    )
    parser.add_argument(
        "--fields",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="give each unit a field, or bias (default: yes)",
    )
    parser.add_argument(
        "--method",
        choices=["exact", "cd", "pcd", "tempering"],
        default="exact",
        help="all but exact sample the gradient, and work at any size (default: exact)",
    )
    parser.add_argument(
        "--starts", type=int, metavar="N", help="(default: 10, and fewer as the fit gets dearer)"
    )
    parser.add_argument(
        "--optimiser",
        default="auto",
        metavar="NAME",
        help="such as newton, lbfgs or adam (default: whichever suits the method and the sizes)",
    )
    parser.add_argument(
        "--coding",
        choices=["pm1", "01"],
        default="pm1",
        help="whether the weights table is for units of -1/+1 or 0/1 (default: pm1)",
    )
    shared.add_overwrite(parser)
    shared.add_data(parser)


def run(arguments: argparse.Namespace) -> int:
    paths = [arguments.out.expanduser() / name for name in FILES]
    for path in paths:
        if path.resolve() == Path(arguments.data).resolve():
            raise InputError(f"{path} is the data itself. Choose another --out.")
        shared.require_writable(path, arguments.overwrite)

    from boltzscape.fitting.fit import fit
    from boltzscape.fitting.inputs import read
    from boltzscape.fitting.report.page import write_report
    from boltzscape.fitting.summaries import strict_json
    from boltzscape.io.atomic import atomic
    from boltzscape.io.writing import write_csv

    samples, _ = read(arguments.data, None, shared.read_options(arguments))
    result = fit(
        samples,
        arguments.hidden,
        arguments.architecture,
        arguments.fields,
        arguments.penalty,
        arguments.method,
        n_starts=arguments.starts,
        optimiser=arguments.optimiser,
        **shared.run_options(arguments),
    )

    model, weights, summary, report = paths
    coding = {"pm1": "±1", "01": "0/1"}[arguments.coding]
    result.save(model, arguments.overwrite)
    for path in paths[1:] if arguments.overwrite else ():
        path.unlink(missing_ok=True)  # An interruption must not leave them beside another model.
    write_csv(weights, result.columns(coding))
    with atomic(summary) as scratch:
        scratch.write_text(strict_json(result.to_json()) + "\n", encoding="utf-8")
    write_report(report, result, samples, coding=coding, title=Path(arguments.data).name)
    shared.show(result, arguments, f"{', '.join(FILES)} in {arguments.out}")
    return 0
