"""The job that fits one of the user's files, through the command line's own code."""

import csv
import io
from typing import Any

from boltzscape.studies.jobs.job import Job


def _word(key: str, value: Any) -> str:
    flag = key.replace("_", "-")
    if key == "fields":
        return "--fields" if value else "--no-fields"
    if key == "coding":
        return f"--coding={value.zfill(2)}"
    if isinstance(value, bool) and key in ("yes", "no", "missing"):
        value = ["yes", "y", "true"] if value else ["no", "n", "false"]  # YAML's booleans
    if isinstance(value, list):
        text = io.StringIO()
        csv.writer(text, lineterminator="").writerow(value)
        value = text.getvalue()
    return f"--{flag}={value}"


def fit(job: Job) -> None:
    options = [_word(key, value) for key, value in job.recipe["options"].items()]
    data, folder = job.recipe["data"], job.outputs[0].parent
    words = ["fit", f"--out={folder}", "--overwrite", "--progress", *options, "--", data]
    if status := job.code(words):
        raise SystemExit(status)
