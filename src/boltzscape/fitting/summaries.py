"""Results as text: for a person at a terminal, and for a script."""

import json
import math
import textwrap
from collections.abc import Mapping
from typing import Any

WIDTH = 100


def aligned(facts: Mapping[str, str]) -> str:
    """Headings in one column and wrapped text in another. Control characters are dropped."""
    indent = 2 + max(map(len, facts))
    return "\n".join(
        textwrap.fill(
            "".join(character for character in text if character.isprintable()),
            WIDTH,
            initial_indent=heading.ljust(indent),
            subsequent_indent=" " * indent,
            break_on_hyphens=False,
        )
        for heading, text in facts.items()
    )


def strict_json(value: Any) -> str:
    """JSON that any parser takes: a number that is not finite becomes null."""

    def finite(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: finite(each) for key, each in item.items()}
        if isinstance(item, list | tuple):
            return [finite(each) for each in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(finite(value), indent=2, allow_nan=False)
