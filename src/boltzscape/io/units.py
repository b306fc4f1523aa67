"""Which columns are the units: of a new fit, or of a saved model."""

from collections.abc import Sequence

from boltzscape.errors import InputError
from boltzscape.io.labels import reason_to_drop
from boltzscape.io.options import ReadOptions
from boltzscape.io.sheet import Sheet, require_distinct
from boltzscape.io.values import listing, show


def choose_units(
    sheet: Sheet, options: ReadOptions, group: int | None
) -> tuple[list[int], dict[int, str]]:
    """The positions of the units, and the reason for leaving out each other column."""
    everything = range(len(sheet.columns))
    dropped = dict.fromkeys(sheet.select("exclude", options.exclude or ()), "excluded")
    if group is not None:
        dropped[group] = "the groups"
    if options.columns is None:
        units = [j for j in everything if j not in dropped]
        dropped |= {j: why for j in units if (why := reason_to_drop(sheet, j, options))}
    else:
        units = sheet.select("columns", options.columns)
        units = units if sheet.header else sorted(units)  # Position is all that identifies them.
        dropped = dict.fromkeys(set(everything) - set(units), "not chosen") | dropped
    units = [j for j in units if j not in dropped]
    if not units:
        reasons = [f"{show(sheet.names[j])} ({why})" for j, why in sorted(dropped.items())]
        raise InputError(
            f"No column is left as a unit: {listing(reasons)}. Check `delimiter`, name the values "
            "in `yes` and `no`, or name the units in `columns`."
        )
    for position in units:
        if not sheet.names[position]:
            raise InputError(
                f"Column {position} (counting from 0) has values but no name. Give it one, or name "
                "its position in `exclude`."
            )
    require_distinct(sheet.names[position] for position in units)
    return units, dropped


def match_units(
    sheet: Sheet,
    options: ReadOptions,
    group: int | None,
    names: Sequence[str],
    n_columns: int | None,
    by_name: bool,
) -> tuple[Sheet, list[int], dict[int, str]]:
    """The position of each of a model's units, and the reason for leaving out the others.

    Columns match by name. Where the model (`n_columns` is then its source's width) or the data has
    no names, or `by_name` is false, they match by position, which needs exactly the right number.
    """
    require_distinct(names)
    found = [sheet.find(name) if by_name else None for name in names]
    units = [position for position in found if position is not None]
    same_layout = len(sheet.columns) == n_columns and options.columns is None
    if (units or n_columns is None) if sheet.header else (same_layout and None not in found):
        lacking = [show(name) for name, at in zip(names, found, strict=True) if at is None]
        if lacking:
            raise InputError(
                f"Missing columns that the model needs: {listing(lacking)}. The data has "
                f"{listing([show(name) for name in sheet.names])}."
            )
        if len(set(units)) < len(units):
            raise InputError("Missing columns: two of the model's units differ only in case.")
        others = set(range(len(sheet.columns))) - set(units)
        return sheet, units, {j: "the groups" if j == group else "not in the model" for j in others}

    units, dropped = choose_units(sheet, options, group)
    empty = [position for position, why in dropped.items() if why == "empty"]
    if empty and len(units) + len(empty) == len(names):
        units = sorted(units + empty)
        dropped = {position: why for position, why in dropped.items() if why != "empty"}
    if len(units) != len(names):
        raise InputError(
            f"The model has {len(names)} units and the data has {len(units)}, and there are no "
            "names to match them by. Choose them with `columns`, or give `unit_axis`."
        )
    return sheet.noting("Columns are matched to the model's units by position."), units, dropped
