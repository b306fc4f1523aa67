# Every job runs the same command, so the other rules inherit from these, which never run themselves.
ENVIRONMENT = "../../envs/rules.yaml"
COMMAND = (
    "{params.launch:q} {params.recipe:q} --threads {threads}"
    " --inputs {input:q} --outputs {output:q} > {log:q} 2>&1"
)


rule job:
    """Run `params.recipe`: some code of the package, with its settings."""
    output:
        "{template,(?!)}",
    log:
        log_file("{template}"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=per_attempt(600),
        runtime=per_attempt(2),
    params:
        launch=interpreter,
    shell:
        COMMAND


use rule job as study with:
    """Compute a table that is not a grid of fits: a function from a `Task` to a data frame."""
    priority: 1


use rule job as analysis with:
    """Apply a function to each data set of an experiment, or to each of its fits."""
    priority: 1
    resources:
        mem_mb=estimated("memory", "analysis"),
        runtime=estimated("minutes", "analysis"),


use rule job as figure with:
    """Draw a figure: a function from the input tables, as data frames, to a `Figure`."""
    params:
        caption=written_caption,
