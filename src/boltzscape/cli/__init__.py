"""The `boltzscape` command. Each subcommand is a module here."""

from boltzscape.cli.dispatch import main as main
