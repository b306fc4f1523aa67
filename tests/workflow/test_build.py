"""The whole workflow at smoke size."""

import json
import os
import shutil

import naive
import numpy as np
import pandas as pd
import pytest

import boltzscape as bs
from boltzscape.cli import main
from boltzscape.io.tables import provenance
from boltzscape.pipeline.files import catalogue

CHAIN = {"data/start_noise", "fits/start_noise"}
STUDY = """experiments={mine: {question: Why, networks: [4x0, 5x0], architectures: ising,
    optimisers: newton, n_samples: [500, 5000]}}"""


def test_builds_every_figure_and_verdict(built):
    for suffix in ("pdf", "png"):
        assert len(list(built.output.glob(f"figures/fig_*.{suffix}"))) == 33
    claims = pd.read_parquet(built.output / "results/claims.parquet")
    assert claims.id.nunique() == 26
    assert set(claims.verdict) <= {"reproduced", "partly", "not reproduced"}
    assert all(
        (built.output / f"figures/fig_{f.replace('.', '_')}.png").exists() for f in claims.figure
    )
    assert "100%" in (built.output / "results/logs/fits/data_size.log").read_text()


def test_fit_tables_hold_matched_weights(built):
    for fit in pd.read_parquet(built.output / "results/fits/start_noise.parquet").itertuples():
        J_true, J_fit = fit.J_true.reshape(10, 2), fit.J_fit.reshape(10, 2)
        assert fit.rms_error == pytest.approx(np.sqrt(np.mean((J_fit - J_true) ** 2)))
        assert fit.rms_error == pytest.approx(naive.rms_error(fit.theta_fit.reshape(10, 2), J_true))
        assert fit.status in ("converged", "step_limit", "diverged")


def test_every_table_records_its_provenance(built):
    for path in built.output.glob("results/**/*.parquet"):
        record = provenance(path)
        assert record["settings"]
        assert (record["seed"], record["package_version"], record["schema_version"]) == (
            0,
            bs.__version__,
            1,
        )


def test_a_second_run_does_nothing(built):
    assert "Nothing to be done" in built.run()


def test_a_figure_needs_only_its_own_chain(empty):
    assert empty.pending("fig_3_2") == CHAIN | {"fig_3_2"}


def test_a_changed_setting_reruns_only_its_chain(copy):
    assert not copy.pending()
    changed = copy.pending("--config", "experiments={start_noise: {rate: 0.25}}")
    assert changed == {"fits/start_noise", "continued/start_noise", "fig_3_2", "fig_C_2", "claims"}


def test_editing_a_figure_redraws_without_refitting(copy):
    copy.edit("src/boltzscape/figures/thesis/precision.py", "Noise alone", "Only noise")
    pending = copy.pending()
    assert "fig_C_2" in pending
    assert all(name.startswith("fig_") for name in pending)
    assert "fig_3_8" not in pending


def test_editing_a_kernel_recomputes_with_no_stale_compiled_code(copy):
    code = (
        "import boltzscape as bs; print(bs.sample(bs.Machine.random(), 999, 'gibbs').sum(axis=0))"
    )
    before = copy.python("-c", code)
    copy.edit("src/boltzscape/simd.py", "(exponent(x) + 0.5)", "(exponent(x) + 1.5)")
    assert copy.python("-c", code) != before
    assert copy.pending("fig_3_2") == CHAIN | {"fig_3_2"}


def test_cores_and_shards_change_no_byte(built, empty):
    empty.run("fig_3_8", "--cores", "1", "--config", "experiments={spectra: {shards: 2}}")
    assert (empty.output / "results/fits/spectra.2of2.parquet").exists()
    tables = [f"results/{stage}/spectra.parquet" for stage in ("data", "fits", "curvature")]
    for name in [*tables, "figures/fig_3_8.png", "figures/fig_3_8.pdf"]:
        assert (empty.output / name).read_bytes() == (built.output / name).read_bytes()


def test_other_settings_go_under_their_own_root(empty):
    change = "experiments={start_noise: {teachers: 2, g: [1, 2], networks: 4x1, noise: [0.1, 1]}}"
    empty.run("fig_3_2", "--config", change, smoke=False)
    assert {path.name for path in empty.folder.iterdir()} == {".snakemake", "variants"}
    (variant,) = empty.folder.glob("variants/*")
    assert (variant / "figures/fig_3_2.pdf").exists()
    assert set(pd.read_parquet(variant / "results/fits/start_noise.parquet").g) == {1, 2}


def test_a_mistake_stops_the_run_before_any_job(empty):
    said = empty.run("--config", "experiments={start_noise: {teacher: 3}}", fails=True)
    assert "experiments.start_noise.teacher is not a setting. Did you mean teachers?" in said
    assert "Traceback" not in said
    assert not empty.output.exists()


@pytest.mark.parametrize("target", ["fig_3_1", "claims"])
def test_settings_are_never_pooled_unsaid(empty, target):
    said = empty.run(target, "--config", "experiments={data_size: {g: [1, 2]}}", fails=True)
    assert f"experiments.data_size.g must have one value for {target}" in said


def test_a_gathered_table_does_not_pass_for_an_unsharded_one(copy):
    table = "smoke/results/data/spectra.parquet"
    copy.run(table, "--config", "experiments={spectra: {g: 2, shards: 2}}")
    shutil.rmtree(copy.folder / ".snakemake")
    assert copy.pending(table) == {"data/spectra"}


def test_a_job_whose_order_changes_discards_its_result(copy):
    copy.edit(
        "src/boltzscape/pipeline/run_gallery.py",
        "    family =",
        "    job.order.write_text('{}')\n    family =",
    )
    assert "changed while this job ran" in copy.run("smoke/figures/README.md", fails=True)
    assert not (copy.output / "figures/README.md").exists()


def test_reproduce_keeps_every_config_file(empty, monkeypatch, capfd):
    monkeypatch.chdir(empty.folder)
    (empty.folder / "mine.yaml").write_text("seed: 3")
    assert main(["reproduce", "--smoke", "fig_3_6", "--dry-run", "--configfile", "mine.yaml"]) == 0
    assert "smoke/figures/fig_3_6.pdf" in "".join(capfd.readouterr())
    assert json.loads((empty.output / "results/orders/claims.json").read_text())["seed"] == 3


def test_missing_data_says_where_it_is_published(empty):
    said = empty.run("real_fits", "--config", "data_folder=nowhere", fails=True)
    assert "nowhere/nltcs.train.data is missing" in said
    assert "Density-Estimation-Datasets" in said


def test_an_experiment_of_ones_own(empty):
    empty.run("experiment_mine", "--config", STUDY)
    fits = pd.read_parquet(empty.output / "results/fits/mine.parquet")
    assert len(fits) == 8
    assert fits.groupby("n_samples").rms_error.mean().is_monotonic_decreasing
    assert (empty.output / "figures/experiment_mine.png").exists()


def test_the_users_files(empty):
    rows = bs.sample(bs.Machine.random(4, architecture="ising"), 400)
    pd.DataFrame(np.where(rows > 0, 1, 2), columns=list("abcd")).to_csv(
        empty.folder / "my {1}'s.csv", index=False
    )
    entry = """{data: "my {1}'s.csv", name: mine, architecture: ising, penalty: 0, yes: 1, no: 2}"""
    empty.run("user_fits", "--config", f"user_fits=[{entry}]")
    folder = empty.output / "results/user_fits/mine"
    assert json.loads((folder / "summary.json").read_text())["verdict"] == "peak"
    expected = bs.fit(rows, architecture="ising", penalty=0).machine
    np.testing.assert_allclose(bs.load_fit(folder).machine.W, expected.W, atol=1e-6)


def test_import_as_a_module(built, empty):
    (empty.folder / "Snakefile").write_text(f"""
module boltzscape:
    snakefile: {str(built.root / "workflow/Snakefile")!r}
    config: {{"output": "inner", "experiments": {{"smallest_rbm": {{"slices": {{"points": 5}}}}}}}}

use rule * from boltzscape as boltzscape_*
""")
    where = ["--snakefile", empty.folder / "Snakefile", "--directory", empty.folder]
    empty.python("-m", "snakemake", "boltzscape_fig_3_6", "--cores", "2", *where)
    assert (empty.folder / "inner/figures/fig_3_6.pdf").exists()


def test_lint_is_clean(empty):
    assert "Congratulations" in empty.run("--lint")


def test_report_holds_figures_captions_and_verdicts(built):
    built.run("--report", built.folder / "report.html")
    page = (built.folder / "report.html").read_text(encoding="utf-8")
    assert all(name in page for name in ("fig_1_1.png", "fig_C_10.png", "claims.html", "Synapses"))


@pytest.mark.parametrize("family", ["beyond", "lecture", "real"])
def test_the_other_families(built, family):
    if family == "real" and not os.environ.get("BOLTZSCAPE_DATA"):
        pytest.skip("BOLTZSCAPE_DATA does not name the folder of outside data")
    built.run(family)
    names = [name for name in catalogue()["figures"] if name.startswith(family)]
    assert names
    assert all((built.output / f"figures/{name}.pdf").exists() for name in names)
