"""Analyses that any experiment can ask for; workflow/catalogue/analyses.yaml lists them."""
