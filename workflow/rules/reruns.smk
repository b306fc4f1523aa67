# Snakemake notices a changed recipe, as it does any parameter, only while it has its records in
# .snakemake/. Results outlive those, so each job is also held against the recipe that it left.
os.environ.setdefault(PLANNED, "")


envvars:
    PLANNED,


def watcher(step):
    """An input function, since those are called as each job is planned. It adds no input."""

    def watch(wildcards):
        with plainly():
            planned = step.params.recipe(wildcards)
        if not workflow.is_main_process:
            return []
        if digest(planned) not in (known := os.environ.get(PLANNED)):
            os.environ.update({PLANNED: f"{known},{digest(planned)}"})
        outputs = step.expand_output(dict(wildcards.items()))[0]
        found = [Path(path).exists() for path in outputs]
        if any(found) and not (all(found) and Path(outputs[-1]).read_text() == planned):
            workflow.dag.forcefiles.update(outputs)
        if not all(found) and workflow.execution_settings is None:
            for path in step.output:  # A report shows what has been built, and no more.
                path.flags.pop("report", None)
        return []

    return watch


for each in rules._rules.values():
    if "recipe" in each.params.keys():
        each.rule.set_input(watcher(each.rule))
