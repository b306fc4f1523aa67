"""`boltzscape sample DIR -n N --out FILE`."""

import argparse
from pathlib import Path

from boltzscape.cli import shared
from boltzscape.errors import require_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_model(parser)
    parser.add_argument("-n", type=int, required=True, help="the number of rows")
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="a csv, tsv, xlsx, parquet or npy file, in the data's own names and coding",
    )
    shared.add_seed(parser)
    shared.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> int:
    require_count("n", arguments.n, least=1)
    shared.require_writable(arguments.out, arguments.overwrite)

    from boltzscape.fitting.estimates import draw, draw_sentence
    from boltzscape.fitting.inputs import generator, one_blas_thread
    from boltzscape.fitting.result import load_fit
    from boltzscape.io.writing import check_output, write_samples
    from boltzscape.limits import require_drawable

    fit = load_fit(arguments.model)
    require_drawable(arguments.n, len(fit.names))
    check_output(arguments.out, (arguments.n, len(fit.names)), arguments.overwrite)
    with one_blas_thread():
        spins = draw(fit.machine, arguments.n, generator(arguments.seed))
    write_samples(arguments.out, spins, fit.names, fit.coding, arguments.overwrite)
    print(f"Wrote {arguments.n:,} rows to {arguments.out}. {draw_sentence(fit.machine)}")
    return 0
