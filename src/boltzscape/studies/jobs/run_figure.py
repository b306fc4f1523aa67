"""The job that draws a figure, and writes its plotted numbers and its caption."""

import json
from typing import Any

import matplotlib as mpl

from boltzscape.io.atomic import atomic
from boltzscape.io.tables import provenance, read_table
from boltzscape.studies.captions import filled
from boltzscape.studies.jobs.job import Job
from boltzscape.studies.plotted import plotted
from boltzscape.style import save, sheet


def figure(job: Job) -> None:
    *images, numbers, caption = job.outputs
    look = job.recipe["look"]
    mpl.rcdefaults()  # A user's matplotlibrc must not change the bytes.
    mpl.rcParams.update(sheet(look["font"], look["font_size"]))
    tables = [read_table(path).to_pandas() for path in job.tables.values()]
    drawn = job.code(*tables)
    if look["width"]:
        drawn.set_size_inches(look["width"], look["width"] * drawn.bbox.height / drawn.bbox.width)
    with atomic(numbers) as scratch:
        plotted(drawn).to_csv(scratch, index=False, lineterminator="\n")
    save(drawn, *images)

    settings: dict[str, Any] = {}
    for name, path in job.tables.items():
        record = provenance(path)
        settings |= {name: record["settings"]} | record.get("inputs", {})
    text = filled(job.recipe["caption"], settings, tables)
    with atomic(caption) as scratch:
        scratch.write_text(json.dumps({"caption": text, "tables": list(job.tables)}))
