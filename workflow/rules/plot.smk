rule plot:
    """Draw a figure from its tables."""
    input:
        unpack(figure_inputs),
    output:
        plan.path("figures", "{figure}.pdf"),
        report(
            plan.path("figures", "{figure}.png"),
            caption="../report/figure.rst",
            category=figure_family,
            labels=lambda w: {"figure": w.figure, "title": plan.figures[w.figure]["title"]},
        ),
    log:
        log_file("figures/{figure}"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=600,
        runtime=2,
    params:
        python=PYTHON,
        caption=lambda w: " ".join(plan.figures[w.figure]["caption"].split()),
    shell:
        f"{READING} {LOGGED}"


rule gallery:
    """Write a family's page of figures and captions."""
    input:
        order=lambda w: plan.order(f"gallery_{w.page}".replace("README", "thesis")),
    output:
        plan.path("figures", "{page}.md"),
    log:
        log_file("figures/{page}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        python=PYTHON,
    shell:
        f"{JOB} {LOGGED}"
