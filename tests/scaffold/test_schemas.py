import json
import re
from dataclasses import fields
from datetime import UTC, datetime

import pytest
import yaml
from jsonschema import Draft7Validator

from pytest_chp.config.load import load_project
from pytest_chp.config.settings import Budgets, Thresholds
from pytest_chp.config.waivers import load_waivers
from pytest_chp.goldens.load import load_goldens
from pytest_chp.scaffold.schemas import editor_schemas
from tests.support.docs import ROOT, examples

SCHEMAS = {name.removesuffix(".json"): schema for name, schema in editor_schemas().items()}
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


def test_every_budget_and_threshold_has_a_key():
    budgets = SCHEMAS["config"]["properties"]["budgets"]
    for schema, settings in ((budgets, Budgets), (SCHEMAS["thresholds"], Thresholds)):
        assert set(schema["properties"]) == {field.name for field in fields(settings)}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("chp.yaml", "{tier: Nightly, cache: 'ON', concurrency: '4', model: 4, skip: Claims, budgets: }"),
        ("chp.yaml", "{tools: {read: [a], b: Action}, prices: {m: {input: '0', output: .5}}, packets: }"),
        ("chp.yaml", "{steps_from: [{tool: think}, 0], decision: 0, base_url: 'HTTP://localhost'}"),
        ("thresholds.yaml", "{severity: {wrong_answer: Warn, own_code: off, check_error: block}}"),
        ("thresholds.yaml", "{moved_at_most: , min_pass_rate: '0.5'}"),
        ("waivers.yaml", "- {task: 1, code: c, reason: 2, author: a, approver: b, created: 3 Jan 2020}"),
        ("goldens.yaml", "{input: true, tier: PR, facts: '', evidence: 5, tags: 1, tasks: [a]}"),
        (
            "goldens.yaml",
            "cases: [{input: a, counterfactuals: {set: {tools.a: 1}, decision: Same, _why: b}}]",
        ),
    ],
)
def test_a_schema_accepts_what_its_loader_does(tmp_path, name, text):
    path = tmp_path / "evals" / name
    path.parent.mkdir()
    path.write_text(text)
    load_waivers(load_project(tmp_path).waivers_path, datetime.now(UTC), None)
    if name == "goldens.yaml":
        load_goldens([path])
    assert faults(BY_FILE.get(name, "goldens"), text) == []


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
        ("thresholds", "severity: {check_error: WARN}"),
        ("waivers", "- {task: a}"),
        ("goldens", "- {input: a, counterfactuals: [{expected: deny}]}"),
        ("goldens", "goldens: [{input: a, tier: weekly}]"),
    ],
)
def test_a_slip_is_marked(schema, text):
    assert faults(schema, text)
