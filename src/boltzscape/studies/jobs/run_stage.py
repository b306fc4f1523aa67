"""Jobs that run one stage of an experiment, for all its teachers or for a shard of them.

They write <stage>/<experiment>.parquet, or a shard such as <stage>/<experiment>.2of8.parquet.
"""

import pyarrow as pa

from boltzscape.io.tables import origin, provenance, read_table, write_table
from boltzscape.studies.jobs.job import Job
from boltzscape.studies.task import Task


def _task(job: Job) -> Task:
    tables = {name.partition("/")[0]: path for name, path in job.tables.items()}
    return Task(job.recipe["name"], job.recipe["settings"], job.recipe["seed"], tables)


def _write(job: Job, table: pa.Table) -> None:
    write_table(job.outputs[0], table, origin(job.recipe["settings"], job.recipe["seed"]))


def data(job: Job) -> None:
    task = _task(job)
    shard, n_shards = map(int, (job.outputs[0].stem.partition(".")[2] or "1of1").split("of"))
    first, stop = (task.settings["teachers"] * k // n_shards for k in (shard - 1, shard))
    _write(job, job.code(task, range(first, stop)))


def fits(job: Job) -> None:
    _write(job, job.code(_task(job)))


def analysis(job: Job) -> None:
    _write(job, job.code.table(_task(job)))


def gather(job: Job) -> None:
    """Join the shards into the table that an unsharded run writes."""
    shards = [path for path in job.tables.values() if path.parent == job.outputs[0].parent]
    write_table(job.outputs[0], pa.concat_tables(map(read_table, shards)), provenance(shards[0]))
