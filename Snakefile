include: "workflow/Snakefile"


# An included file cannot set the default target.
rule all:
    default_target: True
    input:
        rules.thesis.input,
