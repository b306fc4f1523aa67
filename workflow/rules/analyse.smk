rule analyse:
    """Apply an analysis to each data set of an experiment, and to its fits."""
    input:
        unpack(stage_inputs(None)),
        kernels=compiled("learning"),
    output:
        plan.table("{analysis}/{part}"),
    log:
        log_file("{analysis}/{part}"),
    conda:
        ENVIRONMENT
    priority: 1
    threads: 1
    resources:
        mem_mb=stage_resource(memory, None),
        runtime=stage_resource(minutes, None),
    params:
        python=PYTHON,
    shell:
        f"{READING} {LOGGED}"


rule study:
    """Run a study: a computation that is not a grid of fits."""
    input:
        unpack(study_inputs),
    output:
        plan.table("studies/{study}"),
    log:
        log_file("studies/{study}"),
    conda:
        ENVIRONMENT
    priority: 1
    threads: lambda w: plan.studies[w.study].get("threads", 1)
    resources:
        mem_mb=study_resource("mem_mb", 500),
        runtime=study_resource("minutes", 2),
    params:
        python=PYTHON,
    shell:
        f"{READING} --files {{input.files:q}} --threads {{threads}} {LOGGED}"


rule judge:
    """Give each claim a verdict."""
    input:
        unpack(lambda w: plainly(plan.reader_inputs, w.verdicts)),
    output:
        plan.table("{verdicts}"),
        plan.path("figures", "{verdicts}.md"),
        report(
            plan.path("results", "{verdicts}.html"),
            caption="../report/verdicts.rst",
            category="Verdicts",
            labels={"table": "{verdicts}"},
        ),
    log:
        log_file("{verdicts}"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=600,
        runtime=2,
    params:
        python=PYTHON,
    shell:
        f"{READING} {LOGGED}"
