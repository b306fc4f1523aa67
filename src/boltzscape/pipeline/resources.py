"""What a stage of an experiment asks of a cluster."""

from typing import Any


def memory(settings: Any, stage: str) -> int:
    return 800


def minutes(settings: Any, stage: str) -> int:
    return 5
