# The steps of any experiment in the config.
SHARDED = any_of(name for name in EXPERIMENTS if shards(name))
WHOLE = any_of(name for name in EXPERIMENTS if not shards(name))
KERNELS = {"sampling": "sampling.samplers:sample_counts", "learning": "learning.learn:learn"}


wildcard_constraints:
    part=rf"(?:{WHOLE})|(?:{SHARDED})\.\d+of\d+",


use rule job as compile with:
    """Compile a group of kernels into the cache."""
    output:
        recipe_file("compile/{kernels}"),
    log:
        log_file("compile/{kernels}"),
    priority: 3
    resources:
        mem_mb=per_attempt(600),
        runtime=per_attempt(3),
    params:
        recipe=lambda wildcards: recipe_text(
            f"run_compile:{wildcards.kernels}", KERNELS[wildcards.kernels]
        ),


use rule job as generate with:
    """Draw an experiment's teachers, and count the data that each one gives."""
    input:
        compiled("sampling"),
    output:
        table_files("data/{part}"),
    log:
        log_file("data/{part}"),
    priority: 2
    resources:
        mem_mb=estimated("memory", "data"),
        runtime=estimated("minutes", "data"),
    params:
        recipe=stage_recipe("run_stage:data", "grid.generate:generate", fitted=False),


use rule job as infer with:
    """Fit every student to every data set."""
    input:
        table("data/{part}"),
        compiled("learning"),
    output:
        table_files("fits/{part}"),
    log:
        log_file("fits/{part}"),
    priority: 2
    resources:
        mem_mb=estimated("memory", "fits"),
        runtime=estimated("minutes", "fits"),
    params:
        recipe=stage_recipe("run_stage:fits", "grid.infer:infer", fitted=True),


use rule job as gather with:
    """Join the shards of one table."""
    input:
        lambda w: [table(f"{w.stage}/{shard}") for shard in shards(w.experiment)],
        # So that a target leaves the same tables with shards as without.
        lambda w: [table(f"{stage}/{w.experiment}") for stage in stages_before(w.stage)],
    output:
        table_files("{stage}/{experiment}"),
    log:
        log_file("{stage}/{experiment}"),
    wildcard_constraints:
        stage=r"(?!studies\b)\w+",
        experiment=SHARDED,
    resources:
        mem_mb=lambda wildcards, input, attempt: attempt * int(400 + 40 * input.size_mb),
        runtime=per_attempt(5),
    params:
        recipe=lambda w: recipe_text("run_stage:gather", shards=len(shards(w.experiment))),


for name in (name for name, settings in EXPERIMENTS.items() if settings["starts"]):

    rule:  # Written out, since a rule that inherits cannot compute its name.
        name:
            f"experiment_{name}"
        input:
            table(f"fits/{name}"),
            table(f"curvature/{name}"),
        output:
            figure_files(f"experiment_{name}"),
        log:
            figure_log(f"experiment_{name}"),
        conda:
            ENVIRONMENT
        resources:
            mem_mb=per_attempt(600),
            runtime=per_attempt(2),
        params:
            launch=interpreter,
            caption=written_caption,
            recipe=drawing(
                "grid.draw_standard:draw",
                """Medians and quartiles over {{ teachers }}
                {{ "data sets from each teacher" if teacher_files else "teachers" }}, from the
                {{ starts }} {{ "starts" if starts[1:] else "start" }}. Of {{ tables[0]|length }}
                fits, they include the {{ (tables[0].status == "step_limit").sum() }} that stopped
                at their step limit, and leave out the {{ (tables[0].status == "diverged").sum() }}
                that diverged, whose share the last panel shows. The eigenvalue is that of the
                log-likelihood's Hessian.""",
            ),
        shell:
            COMMAND

    getattr(rules, f"experiment_{name}").rule.docstring = EXPERIMENTS[name]["question"]
