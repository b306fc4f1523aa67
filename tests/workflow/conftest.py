import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Project:
    """A folder to build in, at smoke size, with the workflow of the checkout at `root`."""

    def __init__(self, folder, root=ROOT):
        self.folder, self.root, self.output = folder, root, folder / "smoke"
        folder.mkdir(exist_ok=True)

    def run(self, *words, smoke=True, **options):
        command = ["-m", "snakemake", *words]
        command += ["--configfile", self.root / "config/smoke.yaml"] if smoke else []
        command += ["--snakefile", self.root / "Snakefile", "--directory", self.folder]
        return self.python(*command, **options)

    def python(self, *words, fails=False, python=sys.executable):
        variables = os.environ | {"PYTHONPATH": str(self.root / "src")}
        command = [python, *words]
        done = subprocess.run(command, cwd=self.root, env=variables, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    def pending(self, *words):
        """The tables and figures that a run would make."""
        outputs = re.findall(r"^ +output: (.*)", self.run(*words, "--dry-run"), re.MULTILINE)
        return set(
            re.findall(r"smoke/(?:results/|figures/)(\S+)\.(?:parquet|png)", " ".join(outputs))
        )

    def commit(self):
        words = ["git", "--git-dir", self.root / ".git", "rev-parse", "HEAD"]
        return subprocess.run(words, capture_output=True, text=True).stdout.strip()

    def edit(self, path, old, new):
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text
        (self.root / path).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The default target, built once."""
    project = Project(tmp_path_factory.mktemp("a build"))
    project.run()
    return project


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "empty")


@pytest.fixture
def checkout(tmp_path):
    """An empty folder, beside a copy of the code that may be edited."""
    root = tmp_path / "checkout"
    for name in ("src", "workflow", "config", "profiles", "envs", "docs"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy(ROOT / "Snakefile", root)
    return Project(tmp_path / "build", root)


@pytest.fixture
def copy(built, checkout):
    """That, with the default target's results but without Snakemake's records."""
    shutil.copytree(built.output, checkout.output)
    return checkout
