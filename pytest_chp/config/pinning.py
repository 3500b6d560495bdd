"""Writing calibrated thresholds into thresholds.yaml, leaving the rest of its text as it is."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from pytest_chp.core.errors import SetupError
from pytest_chp.files.atomic import write_atomically
from pytest_chp.files.decoding import read_text

KEY = "moved_at_most"


def pin_thresholds(path: Path, pins: Mapping[str, float]) -> None:
    text = read_text(path) if path.exists() else ""
    by_hand = f"Add this yourself: {KEY}: {dict(pins)}"
    try:
        before = yaml.safe_load(text) or {}
        for operator, value in pins.items():
            text = _with_pin(text if text.endswith("\n") or not text else text + "\n", operator, value)
        if yaml.safe_load(text) != {**before, KEY: {**(before.get(KEY) or {}), **pins}}:
            raise yaml.YAMLError
        write_atomically(path.resolve(), text)
    except yaml.YAMLError:
        raise SetupError("this file's layout cannot be edited safely", by_hand, path) from None
    except OSError as error:
        raise SetupError(f"the file cannot be written: {error.strerror}", by_hand, path) from None


def _with_pin(text: str, operator: str, value: float) -> str:
    pin = yaml.safe_dump({operator: value}).strip()
    document = yaml.compose(text, yaml.SafeLoader)
    pins = _member(document, KEY)
    if pins is None:
        if isinstance(document, yaml.MappingNode) and document.flow_style:
            return _first_in_braces(text, document, f"{KEY}: {{{pin}}}")
        return f"{text}{KEY}:  # written by `chp calibrate`\n  {pin}\n"
    if old := _member(pins, operator):
        return f"{text[: old.start_mark.index]}{value}{text[old.end_mark.index :]}"
    if not isinstance(pins, yaml.MappingNode):
        return _below(text, pins, f"  {pin}")
    if pins.flow_style:
        return _first_in_braces(text, pins, pin)
    name, last = pins.value[-1]
    return _below(text, last, " " * name.start_mark.column + pin)


def _member(mapping: yaml.Node | None, name: str) -> yaml.Node | None:
    members = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next((value for key, value in members if key.value == name), None)


def _first_in_braces(text: str, mapping: yaml.Node, member: str) -> str:
    start = mapping.start_mark.index + 1
    return text[:start] + member + (", " if mapping.value else "") + text[start:]


def _below(text: str, node: yaml.Node, line: str) -> str:
    start = text.index("\n", node.end_mark.index) + 1
    return f"{text[:start]}{line}\n{text[start:]}"
