"""Analyses that any experiment can ask for; workflow/rules/analyses.smk lists them."""
