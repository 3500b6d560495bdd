"""The JSON Schemas that editors check users' files with, from the declarations that read those files."""

from pathlib import Path

from pytest_chp.config.keys import config_keys
from pytest_chp.config.thresholds import threshold_keys
from pytest_chp.config.waivers import WAIVER
from pytest_chp.files.shapes import Schema, or_blank, record
from pytest_chp.goldens.documents import WRAPPER_KEYS
from pytest_chp.goldens.fields import FIELDS


def editor_schemas() -> dict[str, Schema]:
    """By the name of the schema's file."""
    return {
        "config.json": _titled("chp.yaml", record(config_keys(Path())).schema),
        "goldens.json": _titled("goldens", _goldens()),
        "thresholds.json": _titled("thresholds.yaml", record(threshold_keys(None)).schema),
        "waivers.json": _titled("waivers.yaml", {"type": ["array", "null"], "items": WAIVER.schema}),
    }


def _titled(title: str, schema: Schema) -> Schema:
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"pytest-chp: {title}", **schema}


def _goldens() -> Schema:
    """One golden, a list of them, or a mapping that wraps the list. A golden may have other keys."""
    properties = {
        name: or_blank(field.shape.about(field.description)).schema
        for field in FIELDS
        for name in (field.name, *field.aliases)
    }
    golden = {"$ref": "#/definitions/golden"}
    tasks = [field for field in FIELDS if field.name in ("input", "messages")]
    wrapper = {
        "if": {"anyOf": [{"required": [name]} for field in tasks for name in (field.name, *field.aliases)]},
        "else": {"properties": {key: {"items": golden} for key in sorted(WRAPPER_KEYS)}},
    }
    return {
        "anyOf": [{"type": ["array", "null"], "items": golden}, {"allOf": [golden, wrapper]}],
        "definitions": {"golden": {"type": "object", "properties": properties}},
    }
