# A target for each of the other families (beyond, lecture, real), figure and table of verdicts.
for target in [*list(FAMILIES)[1:], *plan.figures, *plan.verdicts]:

    rule:
        name:
            target
        input:
            plan.family(target) if target in FAMILIES else plan.target(target),


rule user_fits:
    """A fit and a report for each of the files under `user_fits` in the config."""
    input:
        [file for name in plan.user_fits for file in user_fit_files(name)],
