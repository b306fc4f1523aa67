"""The self-contained HTML report of a fit."""
