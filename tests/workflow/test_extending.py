"""The docs' walk-through, applied to a copy of the code."""

import re

import numpy as np
import pandas as pd
import pytest


def apply(project, page):
    for language, name, text in re.findall(r"```(python|diff)\n# (\S+)\n(.*?)```", page, re.DOTALL):
        if language == "diff":
            lines = text.splitlines(keepends=True)
            context = "".join(line[1:] for line in lines if line[0] == " ")
            project.edit(name, f"\n{context}", "\n" + "".join(line[1:] for line in lines))
        else:
            (project.root / name).parent.mkdir(exist_ok=True)
            with (project.root / name).open("a", encoding="utf-8") as file:
                file.write(f"\n\n{text}")


def test_an_analysis_a_figure_a_study_and_an_optimiser(checkout):
    apply(checkout, (checkout.root / "docs/extending.md").read_text(encoding="utf-8"))
    checkout.replay("beyond_sizes", "free_energies")
    results = checkout.output / "results"

    fits = pd.read_parquet(results / "fits/sizes.parquet")
    heights = fits.pivot_table("log_likelihood", ["replicate", "n_samples"], "optimiser")
    assert list(heights.heavy_ball) == pytest.approx(list(heights.newton), abs=1e-3)
    ratios = fits.J_fit.map(np.linalg.norm) / fits.J_true.map(np.linalg.norm)
    np.testing.assert_allclose(pd.read_parquet(results / "size_ratio/sizes.parquet").ratio, ratios)
    numbers = pd.read_csv(checkout.output / "figures/beyond_sizes.csv")
    assert set(numbers.label) == {"newton", "heavy_ball"}
    assert "over 2 teachers of 6" in (results / "captions/beyond_sizes.json").read_text()
    log_z = pd.read_parquet(results / "studies/free_energies.parquet").log_z
    assert log_z[0] == pytest.approx(10 * np.log(2))
