# A target for each of the other families (beyond, lecture, real), figure and table of verdicts.
for target in [*list(FAMILIES)[1:], *plan.figures, *plan.verdicts]:

    rule:
        name:
            target
        input:
            plan.family(target) if target in FAMILIES else plan.target(target),
