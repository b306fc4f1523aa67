"""Merging and checking the config, and choosing the output root."""

import contextlib
import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from boltzscape.errors import InputError
from boltzscape.io.options import ReadOptions
from boltzscape.pipeline.feasibility import impossibilities
from boltzscape.pipeline.files import schema

Config = dict[str, Any]
_YAML_WORDS = {True: "yes", False: "no"}  # As keys, YAML reads these words as booleans.


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Config:
    """Mappings merge key by key. Any other value, a list included, is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if nested else value
    return merged


def _as_declared(value: Any, rule: Mapping[str, Any], definitions: Mapping[str, Any]) -> Any:
    """Convert to the schema's types: YAML reads 1e5, and --config any nested value, as text.

    A single value stands for a list of one.
    """
    while "$ref" in rule:
        own = {key: part for key, part in rule.items() if key != "$ref"}
        rule = merge(definitions[rule["$ref"].rpartition("/")[2]], own)
    kind = rule.get("type")
    if isinstance(value, Mapping):
        others = rule.get("additionalProperties") or {}
        rules = rule.get("properties", {})
        named = {_YAML_WORDS.get(k, k) if isinstance(k, bool) else k: v for k, v in value.items()}
        return {k: _as_declared(v, rules.get(k, others), definitions) for k, v in named.items()}
    if kind == "array":
        values = value if isinstance(value, list) else [value]
        return [_as_declared(each, rule.get("items") or {}, definitions) for each in values]
    if kind == "boolean" and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    if kind == "string" and isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if kind in ("integer", "number") and not isinstance(value, bool):
        if kind == "integer" and isinstance(value, int):
            return value
        with contextlib.suppress(TypeError, ValueError):
            number = float(value)
            if not math.isfinite(number):
                return str(value)
            return int(number) if kind == "integer" and number.is_integer() else number
    return value


def _suggestion(word: str, known: Any) -> str:
    close = get_close_matches(str(word), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _complaints(error: ValidationError, base: Config) -> Iterator[str]:
    path = [str(part) for part in error.absolute_path if not isinstance(part, int)]
    rule: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        for key in instance.keys() - rule["properties"].keys():
            name = ".".join([*path, str(key)])
            yield f"{name} is not a setting.{_suggestion(key, rule['properties'])}"
    elif error.validator == "required" and error.validator_value == ["question"]:
        hint = _suggestion(path[-1], base["experiments"])
        yield f"{'.'.join(path)} is not a known experiment.{hint} A new one needs a `question`."
    else:
        yield f"{'.'.join(path)}: {error.message}."


def experiment_settings(config: Config, name: str) -> Config:
    return merge(config["defaults"], config["experiments"][name])


def fit_name(entry: Config) -> str:
    """The folder of an entry of `user_fits`: its `name`, or else its file's stem."""
    return str(entry.get("name") or re.sub(r"\W+", "_", Path(entry["data"]).stem))


def _changes(config: Config, base: Config) -> Config:
    """The changed settings that could alter a table or figure of the base config."""
    changed = {"seed": config["seed"]} if config["seed"] != base["seed"] else {}
    for name in base["experiments"]:
        ours, theirs = (experiment_settings(each, name) | {"shards": 1} for each in (config, base))
        changed |= {f"{name}.{key}": ours[key] for key in ours if ours[key] != theirs.get(key)}
    studies = config["studies"]
    return changed | {
        name: studies[name] for name in studies if studies[name] != base["studies"].get(name)
    }


def checked_config(base: Config, overrides: Mapping[str, Any]) -> Config:
    """The base config with the overrides applied, or an `InputError` that names each wrong key.

    Overrides that would alter the base config's results move the output to variants/<hash>, unless
    they name another output root themselves.
    """
    rules = schema()
    config = _as_declared(merge(base, overrides), rules, rules["$defs"])
    errors = Draft202012Validator(rules).iter_errors(config)
    complaints = [text for error in errors for text in _complaints(error, base)]
    for name in [] if complaints else config["experiments"]:
        found = impossibilities(experiment_settings(config, name))
        complaints += [f"experiments.{name}.{text}" for text in found]
    for entry in [] if complaints else config["user_fits"]:
        try:
            ReadOptions.of({key: entry[key] for key in entry.keys() & vars(ReadOptions())})
        except InputError as error:
            complaints.append(f"user_fits: {error}")
    names = [] if complaints else [fit_name(entry) for entry in config["user_fits"]]
    for name in {name for name in names if names.count(name) > 1}:
        complaints.append(f"user_fits: two entries would write to {name}. Give each a `name`.")
    if complaints:
        raise InputError("\n  ".join(["The config is not valid:", *sorted(set(complaints))]))

    changes = _changes(config, _as_declared(base, rules, rules["$defs"]))
    if changes and Path(config["output"]).resolve() == Path(base["output"]).resolve():
        digest = hashlib.sha256(json.dumps(changes, sort_keys=True).encode()).hexdigest()
        config["output"] = (Path(base["output"]) / "variants" / digest[:8]).as_posix()
    return dict(config)
