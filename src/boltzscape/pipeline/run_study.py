"""The job that runs a study."""

import hashlib
import shutil

import pyarrow as pa

from boltzscape.io.tables import write_table
from boltzscape.pipeline.job import Job
from boltzscape.studies.task import Task


def study(job: Job) -> None:
    name, settings, (output,) = job.about["name"], job.about["settings"], job.outputs
    inputs = [*job.tables.values(), *job.files.values()]
    state = hashlib.sha256(
        job.order.read_bytes() + repr([p.stat().st_mtime_ns for p in inputs]).encode()
    )
    checkpoints = output.parent.parent / "checkpoints" / name
    scratch = checkpoints / state.hexdigest()[:16]
    scratch.mkdir(parents=True, exist_ok=True)
    frame = job.code(Task(name, settings, job.seed, job.tables, job.files, scratch))
    write_table(output, pa.Table.from_pandas(frame, preserve_index=False), settings, job.seed)
    shutil.rmtree(checkpoints)
