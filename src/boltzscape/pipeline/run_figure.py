"""The job that draws a figure."""

import matplotlib as mpl

from boltzscape.io.tables import read_table
from boltzscape.pipeline.job import Job
from boltzscape.style import SHEET, save


def figure(job: Job) -> None:
    mpl.rcdefaults()  # A user's matplotlibrc must not change the bytes.
    mpl.rcParams.update(SHEET)
    save(job.code(*(read_table(path).to_pandas() for path in job.tables.values())), *job.outputs)
