"""Each job's *order*: a JSON file with its slice of the config and the fingerprint of its code.

An order is rewritten only when its content changes. So a table is stale exactly when it is older
than its order, and Snakemake sees this from the file times even if its own records are gone.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boltzscape.pipeline.plan import FAMILIES, Plan
from boltzscape.sources import fingerprint
from boltzscape.studies.grid.axes import DATA_AXES, FIT_AXES
from boltzscape.version import __version__

DATA_KEYS = [*DATA_AXES, "teachers", "burn_in", "count_hidden"]
FIT_KEYS = [
    *FIT_AXES,
    *["restarts", "clamp_values", "recorded_teachers", "monte_carlo_steps", "newton_steps"],
    *["rate", "max_steps", "tolerance", "check_every", "lag"],
]
Order = dict[str, Any]


def _order(runner: str, code: str = "", *also: str, **content: Any) -> Order:
    """`runner` names a function of this package, and `code` what that function applies.

    `also` names modules that the code loads by other means than an import statement.
    """
    modules = [f"boltzscape.pipeline.{runner}".partition(":")[0], code.partition(":")[0], *also]
    sources = fingerprint(*filter(None, modules))
    return {"runner": runner, "code": code, "sources": sources, "version": __version__} | content


def _stage_orders(plan: Plan, experiment: str) -> Iterator[tuple[str, Order]]:
    own = plan.experiments[experiment]
    stages = {
        "data": ("data", "boltzscape.studies.grid.generate:generate"),
        "fits": ("fits", "boltzscape.studies.grid.infer:infer"),
    } | {name: ("analysis", entry["run"]) for name, entry in plan.analyses.items()}
    for stage, (runner, code) in stages.items():
        fitted = stage == "fits" or f"fits/{experiment}" in plan.reads(f"{stage}/{experiment}")
        if fitted and not own["starts"]:
            continue
        keys = [*DATA_KEYS, *FIT_KEYS * fitted, *{stage} & own.keys()]
        settings = {key: own[key] for key in keys}
        if own["shards"] > 1:
            yield f"{stage}/{experiment}", _order("run_stage:gather", shards=own["shards"])
        for shard, part in enumerate(plan.parts(experiment)):
            about = {"name": experiment, "shard": [shard, own["shards"]], "settings": settings}
            content = {"about": about, "seed": plan.config["seed"]}
            name = f"{stage}/{part}"
            yield name, _order(f"run_stage:{runner}", code, reads=plan.reads(name), **content)


def _orders(plan: Plan) -> Iterator[tuple[str, Order]]:
    seed = plan.config["seed"]
    yield (
        "compile_sampling",
        _order("run_compile:sampling", "boltzscape.sampling.samplers:sample_counts"),
    )
    yield "compile_learning", _order("run_compile:learning", "boltzscape.learning.learn:learn")
    for experiment in plan.experiments:
        yield from _stage_orders(plan, experiment)
    for study, settings in plan.config["studies"].items():
        name, about = f"studies/{study}", {"name": study, "settings": settings}
        code = plan.studies[study]["run"]
        yield name, _order("run_study:study", code, reads=plan.reads(name), about=about, seed=seed)
    for name, entry in plan.verdicts.items():
        content = {"reads": plan.reads(name), "about": {"title": entry["title"]}, "seed": seed}
        yield name, _order("run_verdicts:verdicts", entry["claims"], **content)
    for name, entry in plan.figures.items():
        yield name, _order("run_figure:figure", entry["draw"], reads=plan.reads(name))
    for name, entry in plan.user_fits.items():
        options = {key: value for key, value in entry.items() if key not in ("name", "data")}
        code = "boltzscape.cli.dispatch:main", "boltzscape.cli.fit"
        data = Path(entry["data"]).expanduser()
        state = [data.stat().st_size, data.stat().st_mtime_ns] if data.is_file() else None
        about = {"data": str(data), "state": state, "options": {"seed": seed} | options}
        yield f"user_fits/{name}", _order("run_fit:fit", *code, about=about)
    for family in FAMILIES:
        entries = {name: plan.figures[name] for name in plan.members(family)}
        figures = [[name, entry["title"], entry["caption"]] for name, entry in entries.items()]
        about = {"family": family, "figures": figures}
        yield f"gallery_{family}", _order("run_gallery:gallery", about=about)


def write_orders(plan: Plan) -> None:
    for name, order in _orders(plan):
        path, text = Path(plan.order(name)), json.dumps(order, sort_keys=True)
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
