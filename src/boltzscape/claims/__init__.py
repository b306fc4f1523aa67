"""Claims: tables in, verdicts out."""
