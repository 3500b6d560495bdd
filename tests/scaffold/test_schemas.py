import json
import re
from dataclasses import fields

import pytest
import yaml
from jsonschema import Draft7Validator

from pytest_chp.config import waivers
from pytest_chp.config.keys import KEYS
from pytest_chp.config.packet_keys import PACKET_KEYS
from pytest_chp.config.settings import Budgets, Thresholds
from pytest_chp.core.findings import Code
from pytest_chp.goldens.fields import FIELDS
from tests.support.docs import ROOT, examples

SCHEMAS = {
    path.stem: json.loads(path.read_text()) for path in ROOT.glob("pytest_chp/scaffold/schemas/*.json")
}
CONFIG, THRESHOLDS = SCHEMAS["config"]["properties"], SCHEMAS["thresholds"]["properties"]
BY_FILE = {"chp.yaml": "config", "thresholds.yaml": "thresholds", "waivers.yaml": "waivers"}


class EditorLoader(yaml.CSafeLoader):
    """As in YAML 1.2, dates and `OFF` are text."""


EditorLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
EditorLoader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value, node.value)
)


def faults(schema, text):
    validator = Draft7Validator(SCHEMAS[schema])
    return [e.message for each in yaml.load_all(text, EditorLoader) for e in validator.iter_errors(each)]


@pytest.mark.parametrize(
    ("properties", "names"),
    [
        (CONFIG, KEYS),
        (CONFIG["packets"]["properties"], PACKET_KEYS),
        (CONFIG["budgets"]["properties"], [field.name for field in fields(Budgets)]),
        (THRESHOLDS, [field.name for field in fields(Thresholds)]),
        (THRESHOLDS["severity"]["properties"], Code),
        (SCHEMAS["waivers"]["items"]["properties"], waivers.FIELDS),
        (
            SCHEMAS["goldens"]["definitions"]["golden"]["properties"],
            [name for field in FIELDS for name in (field.name, *field.aliases)],
        ),
    ],
)
def test_the_schemas_name_what_the_gate_reads(properties, names):
    assert set(properties) == set(names), "Update pytest_chp/scaffold/schemas/."


def test_the_bundled_evals_and_the_docs_examples_are_accepted(tmp_path):
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for number, (name, text) in enumerate(examples(path)):
            file = tmp_path / path.stem / str(number) / name
            file.parent.mkdir(parents=True)
            file.write_text(text, encoding="utf-8")
    checked = set()
    for path in [*tmp_path.rglob("*.*"), *(ROOT / "evals").rglob("*.*")]:
        schema = BY_FILE.get(path.name, "goldens" if "goldens" in (path.parent.name, path.stem) else None)
        if schema and path.suffix in (".yaml", ".json", ".jsonl"):
            text = path.read_text(encoding="utf-8")
            for part in text.splitlines() if path.suffix == ".jsonl" else [text]:
                assert faults(schema, part) == [], path
            checked.add(schema)
    assert checked == set(SCHEMAS)


def test_each_starter_file_names_a_schema_that_accepts_it(project, chp):
    chp("init")
    paths = list((project.folder / "evals").rglob("*.yaml"))
    assert len(paths) == 3
    for path in paths:
        schema = path.parent / re.match(r"# yaml-language-server: \$schema=(\S+)", path.read_text())[1]
        Draft7Validator.check_schema(json.loads(schema.read_text()))
        assert faults(schema.stem, path.read_text()) == []


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ("config", "agnet: a.py:decide"),
        ("config", "budgets: {timeout_s: 0}"),
        ("thresholds", "severity: {wrong_answer: MAYBE}"),
        ("waivers", "- {task: a}"),
        ("goldens", "- {input: a, counterfactuals: [{expected: deny}]}"),
        ("goldens", "goldens: [{input: a, tier: weekly}]"),
    ],
)
def test_a_slip_is_marked(schema, text):
    assert faults(schema, text)
