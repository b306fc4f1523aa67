"""A job's recipe: the code that it runs, that code's fingerprint, and its settings.

A rule passes it on the command line, as JSON, and the job leaves it as its last output.
"""

import hashlib
import json
from typing import Any

from boltzscape.errors import InputError
from boltzscape.sources import fingerprint, source_file

# The variable that holds the digest of every recipe that the run was planned with. A cluster job
# reads the Snakefile and the config again, so it may arrive at another recipe.
PLANNED = "BOLTZSCAPE_PLANNED"


def recipe_text(runner: str, code: str = "", **content: Any) -> str:
    """`runner` names a function of this folder, and `code` what that function applies.

    Both have the form "module:name", without "boltzscape.". `code` may also be a whole module.
    """
    runner = f"studies.jobs.{runner}"
    modules = [f"boltzscape.{name.partition(':')[0]}" for name in (runner, code) if name]
    for module in modules:
        if not source_file(module).is_file():
            raise InputError(f"A rule names {module}, but there is no {source_file(module)}.")
    named = {"runner": runner, "code": code, "modules": modules}
    return json.dumps(named | {"fingerprint": fingerprint(*modules)} | content, sort_keys=True)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
