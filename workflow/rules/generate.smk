rule compile:
    """Compile a group of kernels into the cache."""
    input:
        order=plan.order("compile_{kernels}"),
    output:
        compiled("{kernels}"),
    log:
        log_file("compile/{kernels}"),
    conda:
        ENVIRONMENT
    priority: 3
    threads: 1
    resources:
        mem_mb=600,
        runtime=3,
    params:
        python=PYTHON,
    shell:
        f"{JOB} {LOGGED}"


rule generate:
    """Draw an experiment's teachers, and count the data that each one gives."""
    input:
        unpack(stage_inputs("data")),
        kernels=compiled("sampling"),
    output:
        plan.table("data/{part}"),
    log:
        log_file("data/{part}"),
    conda:
        ENVIRONMENT
    priority: 2
    threads: 1
    resources:
        mem_mb=stage_resource(memory, "data"),
        runtime=stage_resource(minutes, "data"),
    params:
        python=PYTHON,
    shell:
        f"{JOB} {LOGGED}"
