"""Ways to cut an experiment's table, shared by the claims and the figures."""

import pandas as pd


def networks(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each network's rows under a label such as "8×3", in the config's order."""
    groups = table.groupby(["n_visible", "n_hidden"], sort=False)
    return {f"{n_visible}×{n_hidden}": rows for (n_visible, n_hidden), rows in groups}


def first_network(table: pd.DataFrame) -> pd.DataFrame:
    return next(iter(networks(table).values()))


def most_data(table: pd.DataFrame) -> pd.DataFrame:
    return table[table.n_samples == table.n_samples.max()]


def by_teacher(table: pd.DataFrame, value: str, across: str) -> pd.DataFrame:
    """The mean of `value`, with a row per teacher and a column per value of `across`."""
    return table.pivot_table(value, index="replicate", columns=across, dropna=False)
