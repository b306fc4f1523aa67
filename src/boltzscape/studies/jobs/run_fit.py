"""The job that fits one of the user's files, through the command line's own code."""

import argparse
from dataclasses import fields
from typing import Any

from boltzscape.io.options import ReadOptions
from boltzscape.studies.jobs.job import Job


def _word(key: str, value: Any) -> str:
    if key == "fields":
        return "--fields" if value else "--no-fields"
    return f"--{key.replace('_', '-')}={value.zfill(2) if key == 'coding' else value}"


def fit(job: Job) -> None:
    """`job.code` is the command's module. The options for reading reach it as YAML typed them,
    since a command line has no words for some, such as a list of trials."""
    options, names = job.recipe["options"], [option.name for option in fields(ReadOptions)]
    words = [f"--out={job.outputs[0].parent}", "--overwrite", "--progress"]
    words += [_word(key, value) for key, value in options.items() if key not in names]
    parser = argparse.ArgumentParser(prog="user_fits")
    job.code.add_arguments(parser)
    parser.set_defaults(**{name: options.get(name) for name in names})
    job.code.run(parser.parse_args([*words, "--", job.recipe["data"]]))
