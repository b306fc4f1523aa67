"""The plan of a run: which files each table, figure and target is made from."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from boltzscape.errors import InputError
from boltzscape.experiments.grid import DATA_AXES, FIT_AXES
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
                "draw": "boltzscape.figures.experiment:draw",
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
        verdicts = [
            name for name, each in self.verdicts.items() if each.get("family", "lecture") == family
        ]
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

    def figure_inputs(self, name: str) -> dict[str, Any]:
        """Refuses settings that the figure would pool without saying so."""
        figure = self.figures[name]
        for table in self.behind(name) if "shows" in figure else []:
            experiment = table.rpartition("/")[2]
            for axis in DATA_AXES + FIT_AXES:
                values = self.experiments.get(experiment, {}).get(axis, [])
                if len(values) > 1 and axis not in figure["shows"]:
                    raise InputError(
                        f"{name} can show only one value of experiments.{experiment}.{axis}. Give "
                        f"one, or build experiment_{experiment}, which separates every setting."
                    )
        return self.inputs(name)
