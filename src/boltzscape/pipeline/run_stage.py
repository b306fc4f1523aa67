"""Jobs that run one stage of an experiment, for all its teachers or for a shard of them."""

from typing import Any

import pyarrow as pa

from boltzscape.io.tables import provenance, read_table, write_table
from boltzscape.pipeline.job import Job
from boltzscape.studies.task import Task


def _task(job: Job, settings: Any) -> Task:
    tables = {name.partition("/")[0]: path for name, path in job.tables.items()}
    return Task(job.about["name"], settings, job.seed, tables)


def _write(job: Job, table: pa.Table) -> None:
    write_table(job.outputs[0], table, job.about["settings"], job.seed)


def data(job: Job) -> None:
    settings = job.about["settings"]
    shard, n_shards = job.about["shard"]
    first, stop = (settings["teachers"] * k // n_shards for k in (shard, shard + 1))
    _write(job, job.code(_task(job, settings), range(first, stop)))


def fits(job: Job) -> None:
    _write(job, job.code(_task(job, job.about["settings"])))


def analysis(job: Job) -> None:
    _write(job, job.code.table(_task(job, job.about["settings"])))


def gather(job: Job) -> None:
    """Join the shards into the table that an unsharded run writes."""
    shards = list(job.tables.values())
    origin = provenance(shards[0])
    whole = pa.concat_tables(map(read_table, shards))
    write_table(job.outputs[0], whole, origin["settings"], origin["seed"])
