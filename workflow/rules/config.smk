# Reading and checking the config. Nothing here writes a file, or needs more than Snakemake has.
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.utils import validate

# A checkout runs its own code, whichever boltzscape is installed.
checkout = Path(workflow.snakefile).parents[2]
if (checkout / "src" / "boltzscape").is_dir():
    sys.path.insert(0, str(checkout / "src"))

from boltzscape.errors import InputError
from boltzscape.studies import settings as configuration

CONFIG_FILE = str(checkout / "config" / "config.yaml")
if not Path(CONFIG_FILE).is_file():  # The workflow is read from a git host.
    CONFIG_FILE = workflow.source_path("../../config/config.yaml")

if workflow.modifier.is_main_snakefile():  # A module must not take in its importer's --config.

    configfile: CONFIG_FILE


@contextmanager
def plainly():
    """Report a user's mistake without a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")
    except WorkflowError as error:
        if not hasattr(fault := error.__context__, "absolute_path"):
            raise
        keys = ".".join(key for key in fault.absolute_path if isinstance(key, str))
        sys.exit(f"Error: {configuration.invalid(f'{keys}: {fault.message}.')}")


with plainly():
    base, config = configuration.typed(configuration.read_yaml(CONFIG_FILE), config)
    for schema in sorted(configuration.SCHEMAS.glob("*.schema.yaml")):
        validate(config, str(schema), set_default=False)
    USER_FITS = configuration.user_fits(config)

EXPERIMENTS = {name: configuration.experiment_settings(config, name) for name in config["experiments"]}
STANDARD = not configuration.altered_results(config, base)
FOLDERS = configuration.folders(config, base)
NOTES = configuration.variant_notes(config, base)
if NOTES and workflow.is_main_process:
    logger.warning(f"This run writes under {' and '.join(str(path.parent) for path in NOTES)}")


onstart:
    for path, text in NOTES.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
