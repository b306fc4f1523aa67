rule infer:
    """Fit every student to every data set."""
    input:
        unpack(stage_inputs("fits")),
        kernels=compiled("learning"),
    output:
        plan.table("fits/{part}"),
    log:
        log_file("fits/{part}"),
    conda:
        ENVIRONMENT
    priority: 2
    threads: 1
    resources:
        mem_mb=stage_resource(memory, "fits"),
        runtime=stage_resource(minutes, "fits"),
    params:
        python=PYTHON,
    shell:
        f"{READING} {LOGGED}"


rule gather:
    """Join the shards of one table."""
    input:
        order=plan.order("{stage}/{experiment}"),
        tables=lambda w: [plan.table(f"{w.stage}/{part}") for part in plan.parts(w.experiment)],
    output:
        plan.table("{stage}/{experiment}"),
    log:
        log_file("{stage}/{experiment}"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda w, input, attempt: attempt * int(400 + 40 * input.size_mb),
        runtime=5,
    params:
        python=PYTHON,
    shell:
        f"{READING} {LOGGED}"


rule fit_user_data:
    """Run `boltzscape fit` on one of the user's files."""
    input:
        unpack(user_fit_inputs),
    output:
        user_fit_files("{fit}"),
    log:
        log_file("user_fits/{fit}"),
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda w, attempt: 2000 * attempt,
        runtime=lambda w, attempt: 30 * attempt,
    params:
        python=PYTHON,
    shell:
        f"{JOB} --threads {{threads}} {LOGGED}"
