"""The job that judges a set of claims, and writes their table and their pages."""

import pandas as pd
import pyarrow as pa

from boltzscape.io.atomic import atomic
from boltzscape.io.tables import origin, provenance, read_table, write_table
from boltzscape.studies.claim import NOT_REPRODUCED, PARTLY, REPRODUCED, judge_all
from boltzscape.studies.jobs.job import Job

_NOTE = "Brackets hold 95% intervals. Each rule follows the wording of its source, not the result."


def _tally(verdicts: pd.DataFrame) -> str:
    counts = (f"{(verdicts.verdict == v).sum()} {v}" for v in (REPRODUCED, PARTLY, NOT_REPRODUCED))
    return f"Of {len(verdicts)} claims: {', '.join(counts)}."


def _markdown(title: str, verdicts: pd.DataFrame) -> str:
    lines = [f"# {title}\n", f"{_tally(verdicts)} {_NOTE}\n"]
    lines.append("| claim | figure | verdict | measured | rule |\n|---|---|---|---|---|")
    for row in verdicts.itertuples():
        name = row.figure if "_" in row.figure else f"fig_{row.figure.replace('.', '_')}"
        link = f"[{row.figure}]({name}.png)"
        cells = [f"{row.claim}<br>`{row.id}`", link, f"**{row.verdict}**", row.measured, row.rule]
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def _html(title: str, verdicts: pd.DataFrame) -> str:
    style = (
        "body{font:15px sans-serif;margin:2em}table{border-collapse:collapse}"
        "td,th{border-bottom:1px solid #ccc;padding:.5em;text-align:left;vertical-align:top}"
    )
    shown = verdicts[["claim", "figure", "verdict", "measured", "rule"]]
    return (
        f'<!doctype html><meta charset="utf-8"><title>{title}</title><style>{style}</style>'
        f"<h1>{title}</h1><p>{_tally(verdicts)} {_NOTE}</p>{shown.to_html(index=False, border=0)}"
    )


def verdicts(job: Job) -> None:
    table, markdown, html = job.outputs
    tables = {name: read_table(path).to_pandas() for name, path in job.tables.items()}
    judged = judge_all(job.code.CLAIMS, tables)
    settings = {name: provenance(path)["settings"] for name, path in job.tables.items()}
    record = origin(settings, job.recipe["seed"])
    write_table(table, pa.Table.from_pandas(judged, preserve_index=False), record)
    for path, render in [(markdown, _markdown), (html, _html)]:
        with atomic(path) as scratch:
            scratch.write_text(render(job.recipe["title"], judged), encoding="utf-8")
