"""`boltzscape compare DATA`."""

import argparse

from boltzscape.cli import shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_choices(parser)
    shared.add_data(parser)


def run(arguments: argparse.Namespace) -> int:
    from boltzscape.fitting.compare import compare

    options = shared.run_options(arguments) | shared.read_options(arguments)
    shared.show(compare(arguments.data, arguments.hidden, arguments.penalty, **options), arguments)
    return 0
