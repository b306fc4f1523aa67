"""The job that runs a study, which has the name of its table."""

import shutil

import pyarrow as pa

from boltzscape.io.tables import origin, provenance, write_table
from boltzscape.studies.jobs.job import Job
from boltzscape.studies.jobs.recipe import digest
from boltzscape.studies.task import Task


def study(job: Job) -> None:
    settings, seed, (output,) = job.recipe["settings"], job.recipe["seed"], job.outputs
    times = [path.stat().st_mtime_ns for path in [*job.tables.values(), *job.files.values()]]
    checkpoints = output.parent.parent / "checkpoints" / output.stem
    scratch = checkpoints / digest(repr([job.recipe, times]))
    scratch.mkdir(parents=True, exist_ok=True)
    frame = job.code(Task(output.stem, settings, seed, job.tables, job.files, scratch))
    read = {name: provenance(path)["settings"] for name, path in job.tables.items()}
    record = origin(settings, seed) | {"inputs": read}
    write_table(output, pa.Table.from_pandas(frame, preserve_index=False), record)
    shutil.rmtree(checkpoints)
