"""Where the workflow's own files are: in the checkout, or inside an installed wheel."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from boltzscape.io.options import ReadOptions

PACKAGE = Path(__file__).parent.parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent


def read_yaml(path: str | Path) -> Any:
    return yaml.load(Path(path).read_bytes(), yaml.CSafeLoader)


def catalogue() -> dict[str, dict[str, Any]]:
    """The analyses, studies, verdicts and figures that the workflow can build, by name."""
    sections: dict[str, dict[str, Any]] = {}
    for path in sorted((ROOT / "workflow" / "catalogue").glob("*.yaml")):
        for section, entries in read_yaml(path).items():
            sections.setdefault(section, {}).update(entries)
    return sections


def schema() -> dict[str, Any]:
    """The config's schema. Every other file in its folder holds the schemas of some studies."""
    folder = ROOT / "workflow" / "schemas"
    whole: dict[str, Any] = read_yaml(folder / "config.schema.yaml")
    for path in sorted(set(folder.glob("*.schema.yaml")) - {folder / "config.schema.yaml"}):
        whole["properties"]["studies"]["properties"].update(read_yaml(path))
    options = whole["properties"]["user_fits"]["items"]["properties"]
    options |= {option.name: {} for option in fields(ReadOptions)}
    return whole
