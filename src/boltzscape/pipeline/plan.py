"""The plan of a run: which files each table, figure and target is made from."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from boltzscape.errors import InputError
from boltzscape.pipeline.feasibility import misread, unmet
from boltzscape.pipeline.files import catalogue
from boltzscape.pipeline.settings import Config, experiment_settings, fit_name

FAMILIES = {"thesis": "fig_", "beyond": "beyond_", "lecture": "lecture_", "real": "real_"}


class Plan:
    """A table's name is its path below results/, such as "fits/data_size"."""

    def __init__(self, config: Config) -> None:
        self.config, self.root, entries = config, Path(config["output"]), catalogue()
        self.analyses, self.studies = entries["analyses"], entries["studies"]
        self.verdicts, self.data_files = entries.get("verdicts", {}), entries.get("data_files", {})
        self.experiments = {
            name: experiment_settings(config, name) for name in config["experiments"]
        }
        self.user_fits = {fit_name(entry): entry for entry in config["user_fits"]}
        self.figures = entries["figures"] | {
            f"experiment_{name}": {
                "draw": "boltzscape.studies.grid.draw_standard:draw",
                "reads": [f"fits/{name}", f"curvature/{name}"],
                "title": settings["question"],
                "caption": "The error and the Hessian's largest eigenvalue at each fit. Lines "
                "are medians over teachers, and bands are quartiles.",
            }
            for name, settings in self.experiments.items()
            if settings["starts"]
        }

    def path(self, *parts: str) -> str:
        return self.root.joinpath(*parts).as_posix()

    def table(self, name: str) -> str:
        return self.path("results", f"{name}.parquet")

    def sharded(self, yes: bool) -> str:
        """A wildcard pattern for the experiments that are, or are not, split into shards."""
        names = [name for name, each in self.experiments.items() if (each["shards"] > 1) == yes]
        return "|".join(names) or "(?!)"

    def parts(self, experiment: str) -> list[str]:
        """The experiment's shards, such as data_size.2of8, or itself if it has none."""
        n = self.experiments[experiment]["shards"]
        return [f"{experiment}.{k + 1}of{n}" for k in range(n)] if n > 1 else [experiment]

    def reads(self, name: str) -> list[str]:
        """The tables that a table or figure is made from."""
        stage, _, subject = name.rpartition("/")
        if not stage:
            return list((self.figures.get(name) or self.verdicts[name]).get("reads", []))
        if stage == "studies":
            return list(self.studies[subject].get("reads", []))
        earlier = {"data": [], "fits": ["data"]} | {k: v["reads"] for k, v in self.analyses.items()}
        return [f"{each}/{subject}" for each in earlier[stage]]

    def behind(self, name: str) -> Iterator[str]:
        """The tables that a table or figure is made from, however indirectly."""
        for table in self.reads(name):
            yield from (table, *self.behind(table))

    def target(self, name: str) -> list[str]:
        """A figure's or a verdict table's files, and every table behind them."""
        own = [self.table(name), self.path("figures", f"{name}.md")]
        if name in self.figures:
            own = [self.path("figures", f"{name}.{suffix}") for suffix in ("pdf", "png")]
        return list(dict.fromkeys([*own, *map(self.table, self.behind(name))]))

    def members(self, family: str) -> list[str]:
        return [name for name in self.figures if name.startswith(FAMILIES[family])]

    def family(self, family: str) -> list[str]:
        """Everything that a family's target builds."""
        verdicts = [name for name, each in self.verdicts.items() if each["family"] == family]
        files = [path for name in [*self.members(family), *verdicts] for path in self.target(name)]
        return [*files, self.path("figures", "README.md" if family == "thesis" else f"{family}.md")]

    def order(self, name: str) -> str:
        """The file that holds a job's settings; see `boltzscape.pipeline.orders`."""
        return self.path("results", "orders", f"{name}.json")

    def inputs(self, name: str) -> dict[str, Any]:
        return {"order": self.order(name), "tables": [self.table(t) for t in self.reads(name)]}

    def study_inputs(self, name: str) -> dict[str, Any]:
        files = [self._data_file(file) for file in self.studies[name].get("files", [])]
        return self.inputs(f"studies/{name}") | {"files": files}

    def user_fit_inputs(self, name: str) -> dict[str, str]:
        """The order stands for the data file, as Snakemake reads braces in names as wildcards."""
        path = Path(self.user_fits[name]["data"]).expanduser()
        if not path.is_file():
            raise InputError(f"user_fits: there is no file {path}.")
        return {"order": self.order(f"user_fits/{name}")}

    def _data_file(self, name: str) -> str:
        folder = self.config["data_folder"] or os.environ.get("BOLTZSCAPE_DATA") or "data"
        path = Path(folder).expanduser() / name
        if not path.is_file():
            raise InputError(
                f"{path} is missing. {self.data_files[name]} Put it there, or name its folder with "
                "the setting data_folder or the variable BOLTZSCAPE_DATA."
            )
        return path.as_posix()

    def stage_inputs(self, stage: str, part: str) -> dict[str, Any]:
        """Refuses settings that do not suit this step of an experiment, or of a shard of it."""
        name, experiment = f"{stage}/{part}", part.partition(".")[0]
        settings = self.experiments[experiment]
        if not settings["starts"] and f"fits/{part}" in [name, *self.reads(name)]:
            _refuse(experiment, ["starts is empty, so there are no fits."])
        if stage in self.analyses:
            _refuse(experiment, unmet(settings, stage, self.analyses[stage].get("needs", [])))
        return self.inputs(name)

    def reader_inputs(self, name: str) -> dict[str, Any]:
        """Refuses settings that a figure, or a table of verdicts, would misread."""
        entry = self.figures.get(name) or self.verdicts[name]
        behind = {table.rpartition("/")[2] for table in self.behind(name)}
        for experiment in sorted(behind & self.experiments.keys()):
            own = entry.get("experiments", {}).get(experiment, entry)
            if "shows" in own:
                settings = self.experiments[experiment]
                _refuse(experiment, misread(settings, name, own["shows"], own.get("needs", {})))
        return self.inputs(name)


def _refuse(experiment: str, complaints: Iterable[str]) -> None:
    for complaint in complaints:
        raise InputError(f"experiments.{experiment}.{complaint}")
