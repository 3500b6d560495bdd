"""The cases of a pydantic-evals data set, as `to_file` writes them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.files.entries import Entry
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.other_tools.translation import (
    Translation,
    items_of,
    literal,
    members_of,
    text_of,
    unenforceable,
)

_TOOL = "pydantic-evals"
_OF_A_CASE = ("name", "inputs", "expected_output", "evaluators")
_FIRST_ARGUMENTS = {"Equals": "value", "Contains": "value", "LLMJudge": "rubric"}


def is_dataset(document: Any) -> bool:
    cases = document.get("cases") if isinstance(document, dict) else None
    return isinstance(cases, list) and any(isinstance(case, dict) and "inputs" in case for case in cases)


def is_its_schema(record: LinedDict) -> bool:
    """`to_file` writes a JSON Schema beside the data set."""
    properties = record.get("properties")
    return "$defs" in record and isinstance(properties, dict) and {"cases", "evaluators"} <= properties.keys()


def from_dataset(document: LinedDict, path: Path) -> Iterator[Translation]:
    dataset = members_of(Entry("", document, path))
    for entry in dataset["cases"].items():
        entry.require("inputs")
        case, golden = members_of(entry), Translation(path, entry.line or 1)
        golden.name(case.get("name"))
        if "expected_output" in case:
            golden.expect(case["expected_output"])
        inputs = entry.members()["inputs"]
        if isinstance(inputs.value, dict):
            golden.spread(inputs.members())
        else:
            golden.put("input", text_of(inputs), inputs.line)
        for evaluator in [*items_of(dataset.get("evaluators")), *items_of(case.get("evaluators"))]:
            _add_evaluator(golden, evaluator)
        for evaluator in items_of(dataset.get("report_evaluators")):
            golden.ignored.append(_named(evaluator)[0])
        golden.ignore(case, _OF_A_CASE)
        golden.ignore(dataset, ("name", "$schema", "cases", "evaluators", "report_evaluators"))
        yield golden


def _named(evaluator: Entry) -> tuple[str, Entry | None]:
    """It is written as `Name`, `{Name: argument}` or `{Name: {arguments}}`."""
    if not isinstance(evaluator.value, dict):
        return evaluator.trimmed(), None
    if len(evaluator.value) != 1:
        raise evaluator.mismatch("one evaluator", "Write it like {Contains: Paris}.")
    return next(iter(evaluator.members().items()))


def _add_evaluator(golden: Translation, evaluator: Entry) -> None:
    name, given = _named(evaluator)
    if name == "EqualsExpected":
        return
    if name not in _FIRST_ARGUMENTS or given is None:
        raise unenforceable(_TOOL, name, evaluator)
    key = _FIRST_ARGUMENTS[name]
    arguments = given.members() if isinstance(given.value, dict) else {key: given}
    if key not in arguments:
        raise given.error(f"{name} has no {key!r}", "Give it one.")
    value = arguments[key]
    if name == "Equals":
        golden.expect(value)
    elif name == "LLMJudge":
        golden.demand("rubric", value.text(), value)
    elif isinstance(value.value, dict):
        subset = {"properties": {key: {"const": item} for key, item in value.value.items()}}
        golden.put("json_schema", {"type": "object", "required": list(value.value), **subset}, value.line)
    elif "case_sensitive" in arguments and not arguments["case_sensitive"].switch():
        golden.demand("matches", literal(text_of(value), ignore_case=True), value)
    else:
        golden.demand("contains", text_of(value), value)
