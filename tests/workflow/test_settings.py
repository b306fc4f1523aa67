import argparse
import re
from pathlib import Path

import numpy as np
import pytest

from boltzscape.cli import fit
from boltzscape.errors import InputError
from boltzscape.pipeline.files import ROOT, catalogue, read_yaml, schema
from boltzscape.pipeline.plan import Plan
from boltzscape.pipeline.resources import memory, minutes
from boltzscape.pipeline.settings import checked_config, experiment_settings
from boltzscape.studies.grid.generate import generate
from boltzscape.studies.task import Task

BASE = read_yaml(ROOT / "config/config.yaml")


def changed(**settings):
    return checked_config(BASE, {"experiments": {"start_noise": settings}})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"nois": 1}, "start_noise.nois is not a setting. Did you mean noise?"),
        ({"g": -1}, "start_noise.g: -1.0 is less than"),
        ({"g": "nan"}, "start_noise.g: 'nan' is not of type"),
        ({"teachers": 2.5}, "start_noise.teachers: 2.5 is not of type"),
        ({"n_samples": []}, "start_noise.n_samples"),
        ({"networks": "10 by 2"}, "start_noise.networks"),
        ({"networks": "40x31"}, "start_noise.networks: An exact sum"),
        ({"networks": "4x0"}, "start_noise.networks: 4x0"),
        ({"student_hidden": 3}, "start_noise.starts: noisy needs"),
        ({"starts": "random"}, "start_noise.noise applies only"),
        ({"optimisers": "newton", "monte_carlo_samples": 9}, "start_noise.monte_carlo_samples"),
        ({"lag": 50}, "start_noise.lag"),
        ({"shards": 31}, "start_noise.shards"),
        ({"continued": {"step": 3}}, "start_noise.continued.step is not"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(InputError, match=re.escape(f"experiments.{message}")):
        changed(**settings)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"sead": 1}, "sead is not a setting. Did you mean seed?"),
        ({"experiments": {"start_nose": {"g": 2}}}, "Did you mean start_noise?"),
        ({"studies": {"symmetry": {}}}, "Did you mean symmetries?"),
        ({"user_fits": [{"data": "a.csv", "hiden": 2}]}, "Did you mean hidden?"),
        ({"user_fits": [{"data": "a.csv", "bin_width": -1}]}, "bin_width"),
        ({"user_fits": [{"data": "a.csv"}, {"data": "b/a.tsv"}]}, "two entries would write to a"),
    ],
)
def test_other_mistakes_are_named(overrides, message):
    with pytest.raises(InputError, match=re.escape(message)):
        checked_config(BASE, overrides)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("frequencies", {}, "count_hidden must be true"),
        ("sphere_curvature", {}, "sphere_curvature is missing"),
        ("curvature", {"networks": "600x10"}, "networks: curvature needs a Hessian"),
        ("criteria", {"samplers": "population"}, "samplers: criteria needs a finite"),
        ("peaks", {"starts": "scattered", "student_hidden": [1, 2]}, "student_hidden: peaks"),
        ("paths", {"starts": "scattered", "student_hidden": 1}, "student_hidden: paths"),
        ("fits", {"starts": [], "noise": 1}, "starts is empty"),
        ("fig_3_2", {"starts": "scattered"}, "starts must include noisy"),
        ("fig_3_2", {"clamp_values": 3}, "clamp_values must be 0"),
    ],
)
def test_settings_that_do_not_suit_a_target_are_named(name, settings, message):
    plan = Plan(changed(**settings))
    with pytest.raises(InputError, match=f"experiments.start_noise.{message}"):
        plan.reader_inputs(name) if name in plan.figures else plan.stage_inputs(name, "start_noise")


def test_text_and_single_values_mean_what_they_say():
    assert changed(g="2", n_samples=["1e3"], fields="true") == changed(
        g=[2.0], n_samples=[1000], fields=[True]
    )


def test_only_a_change_of_results_moves_the_output():
    assert changed(g=1, shards=3)["output"] == "."
    assert checked_config(BASE, {"experiments": {"mine": {"question": "?"}}})["output"] == "."
    assert checked_config(BASE, {"seed": 1, "output": "mine"})["output"] == "mine"
    roots = {
        changed(g=2)["output"],
        changed(g=3)["output"],
        checked_config(BASE, {"seed": 1, "output": "./"})["output"],
    }
    assert len(roots) == 3
    assert {Path(root).parent.name for root in roots} == {"variants"}


def test_teacher_and_data_depend_on_no_other_setting():
    def last_row(**settings):
        own = experiment_settings(changed(**settings), "start_noise")
        return generate(Task("start_noise", own), range(1, 2)).to_pylist()[-1]

    for sampler in ("metropolis", "exact"):
        alone = last_row(samplers=sampler, n_samples=500)
        among = last_row(samplers=sampler, n_samples=[7, 500], networks=["3x1", "10x2"], g=[2, 1])
        assert alone["theta_true"] == among["theta_true"]
        assert np.sum(alone["counts"]) == 500
        assert counts_by_pattern(alone) == counts_by_pattern(among)


def counts_by_pattern(row):
    return dict(zip(np.frombuffer(row["patterns"], np.uint16), row["counts"], strict=True))


def test_every_study_has_settings_and_a_schema():
    studies = set(catalogue()["studies"])
    assert set(BASE["studies"]) == set(schema()["properties"]["studies"]["properties"]) == studies


def test_user_fits_take_the_commands_options():
    parser = argparse.ArgumentParser()
    fit.add_arguments(parser)
    options = set(vars(parser.parse_args(["x", "--out", "y"]))) - {
        "out",
        "overwrite",
        "json",
        "progress",
    }
    assert set(schema()["properties"]["user_fits"]["items"]["properties"]) == options | {"name"}


@pytest.mark.parametrize("estimate", [memory, minutes])
def test_resources_follow_a_shards_size(estimate):
    def asked(**settings):
        return estimate(experiment_settings(changed(**settings), "start_noise"), "fits")

    assert asked() == asked(teachers=3000, shards=100) < asked(teachers=3000)
