import os
import re
import sys

from snakemake.settings.types import DeploymentMethod

from boltzscape.cli.fit import FILES
from boltzscape.errors import InputError
from boltzscape.pipeline.files import PACKAGE, read_yaml
from boltzscape.pipeline.orders import write_orders
from boltzscape.pipeline.plan import FAMILIES, Plan
from boltzscape.pipeline.resources import memory, minutes
from boltzscape.pipeline.settings import checked_config


def plainly(function, *arguments):
    """Report a user's mistake without a traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        sys.exit(f"Error: {error}")


base = read_yaml(workflow.source_path("../../config/config.yaml"))
plan = Plan(plainly(checked_config, base, config))
if workflow.is_main_process:
    write_orders(plan)
    if plan.config["output"] != base["output"]:
        logger.warning(f"This run writes under {plan.config['output']}")

in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = "python" if in_conda else sys.executable
os.environ.update(BOLTZSCAPE_PACKAGE=str(PACKAGE))  # For envs/rules.post-deploy.sh.
ENVIRONMENT = "../../envs/rules.yaml"
JOB = "{params.python:q} -m boltzscape.pipeline.job {input.order:q} --outputs {output:q}"
READING = f"{JOB} --tables {{input.tables:q}}"
LOGGED = "> {log:q} 2>&1"


wildcard_constraints:
    part=rf"(?:{plan.sharded(False)})|(?:{plan.sharded(True)})\.\d+of\d+",
    experiment=plan.sharded(True),
    stage="|".join(["data", "fits", *plan.analyses]),
    analysis="|".join(plan.analyses),
    study="|".join(plan.studies),
    verdicts="|".join(plan.verdicts) or "(?!)",
    figure="|".join(plan.figures),
    fit="|".join(map(re.escape, plan.user_fits)) or "(?!)",
    page="README|beyond|lecture|real",


def log_file(name):
    return plan.path("results", "logs", f"{name}.log")


def compiled(kernels):
    return plan.path("results", "orders", f"compile_{kernels}.done")


def stage_inputs(stage):
    return lambda w: plainly(plan.stage_inputs, stage or w.analysis, w.part)


def stage_resource(estimate, stage):
    """A retry asks for as much again."""
    return lambda w, attempt: attempt * estimate(
        plan.experiments[w.part.partition(".")[0]], stage or w.analysis
    )


def study_resource(key, default):
    return lambda w, attempt=1: attempt * plan.studies[w.study].get(key, default)


def study_inputs(wildcards):
    return plainly(plan.study_inputs, wildcards.study)


def user_fit_inputs(wildcards):
    return plainly(plan.user_fit_inputs, wildcards.fit)


def user_fit_files(name):
    return [plan.path("results", "user_fits", name, file) for file in FILES]


def figure_inputs(wildcards):
    return plainly(plan.reader_inputs, wildcards.figure)


def figure_family(wildcards):
    families = [f for f, prefix in FAMILIES.items() if wildcards.figure.startswith(prefix)]
    return f"Figures: {families[0] if families else 'experiments'}"
