"""promptfoo's tests: those of a config file, a list of them, and the rows of a CSV file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_chp.core.json_values import to_text
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.fields import fact_named, field_named
from pytest_chp.goldens.other_tools.promptfoo_assertions import add_assertion, assertion_in_cell
from pytest_chp.goldens.other_tools.translation import (
    Translation,
    items_of,
    members_of,
    names_the_task,
    unenforceable,
)

if TYPE_CHECKING:
    from jinja2 import Template

_TOOL = "promptfoo"
_CHANGES_THE_GRADING = ("threshold", "transform", "postprocess", "transform_vars", "assert_scoring_function")
_MOST_COMBINATIONS = 1000


def is_config(document: Any) -> bool:
    if not isinstance(document, dict) or "tests" not in document:
        return False
    tests = document["tests"] if isinstance(document["tests"], list) else []
    return (
        "defaultTest" in document or {"prompts", "providers"} <= document.keys() or any(map(is_test, tests))
    )


def is_test(record: Any) -> bool:
    return isinstance(record, dict) and (
        isinstance(record.get("vars"), dict) or isinstance(record.get("assert"), list)
    )


def is_expected_column(name: str) -> bool:
    return name.lower().startswith("__expected")


def from_config(document: LinedDict, path: Path) -> Iterator[Translation]:
    config = members_of(Entry("", document, path))
    if scenarios := config.get("scenarios"):
        raise unenforceable(_TOOL, "scenarios", scenarios)
    defaults = [config["default_test"]] if "default_test" in config else []
    prompt = _only_prompt(config.get("prompts"))
    for test in items_of(config.get("tests")):
        for golden in _goldens([*defaults, test], prompt, path):
            golden.ignore(config, ("tests", "default_test", "description", *(["prompts"] if prompt else [])))
            yield golden


def from_test(record: LinedDict, path: Path) -> Iterator[Translation]:
    return _goldens([Entry("", record, path, record.line)], None, path)


def from_row(row: LinedDict, path: Path) -> Iterator[Translation]:
    """Every column but its own, which start with two underscores, is a variable."""
    test = Translation(path, row.line)
    variables, assertions = {}, []
    for key, cell in Entry("", row, path).members().items():
        if is_expected_column(key):
            assertions += [] if cell.is_blank() else [assertion_in_cell(cell.trimmed())]
        elif key.startswith("__"):
            if (name := key[2:].partition(":")[0]) not in test:
                test.put(name, cell.value)
        elif fact_named(key) or key.startswith("_") or (field_named(key) and not _is_variable(key)):
            test.put(key, cell.value)
        elif not cell.is_blank():
            variables[key] = cell.value
    test.put("vars", variables)
    test.put("assert", assertions)
    return from_test(test, path)


def _is_variable(column: str) -> bool:
    field = field_named(column)
    return field is not None and field.name in ("input", "expected")


def _goldens(tests: Sequence[Entry], prompt: Entry | None, path: Path) -> Iterator[Translation]:
    """`tests` are the defaults, and then the test itself."""
    merged: dict[str, Entry] = {}
    variables: dict[str, Entry] = {}
    assertions: list[Entry] = []
    for test in tests:
        _refuse_file(test)
        own = members_of(test)
        _refuse_file(own.get("vars"))
        variables |= own.pop("vars").members() if "vars" in own else {}
        assertions += items_of(own.pop("assert", None))
        merged |= members_of(own.pop("options", None)) | own
    for key in (*_CHANGES_THE_GRADING, "provider_output", "config"):
        if key in merged:
            raise unenforceable(_TOOL, merged[key].name, merged[key])
    for chosen in _combinations(variables, "disable_var_expansion" in merged):
        golden = Translation(path, tests[-1].line or 1)
        _fill(golden, merged, _Variables(chosen), assertions, prompt)
        yield golden


def _fill(
    golden: Translation,
    test: Mapping[str, Entry],
    variables: "_Variables",
    assertions: Sequence[Entry],
    prompt: Entry | None,
) -> None:
    ours = {key: each for key, each in test.items() if field_named(key) or fact_named(key)}
    for key, entry in ours.items():
        golden.put(entry.name if fact_named(entry.name) else key, entry.value, entry.line)
    if "id" not in golden:
        golden.name(test.get("description"))
    if prompt:
        golden.put("input", variables.filled(prompt).value)
    rest = variables.unused()
    for assertion in assertions:
        add_assertion(golden, assertion, variables.filled)
    # One that an assertion names may be the answer, so the agent gets it only if it is the task itself.
    unused = variables.unused()
    golden.spread({key: each for key, each in rest.items() if key in unused or names_the_task(key)})
    if "prefix" in test or "suffix" in test:
        key = next((key for key in golden if (field := field_named(key)) and field.name == "input"), "input")
        before, after = (test[end].text() if end in test else "" for end in ("prefix", "suffix"))
        golden.put(key, f"{before}{golden.pop(key, '')}{after}")
    golden.ignore(test, (*ours, "description", "prefix", "suffix", "disable_var_expansion"))


class _Variables:
    def __init__(self, variables: Mapping[str, Entry]) -> None:
        self._variables = variables
        self._used: set[str] = set()

    def filled(self, entry: Entry) -> Entry:
        _refuse_file(entry)
        if not isinstance(entry.value, str) or not re.search(r"\{[{%]", entry.value):
            return entry
        try:
            template, names = _compiled(entry.value)
            text = template.render({key: each.data() for key, each in self._variables.items()})
        except Exception as error:
            remedy = "Give the test each variable that it names, and use only what Jinja also has."
            raise entry.error(f"the template {describe(entry.value)} fails: {error}", remedy) from None
        self._used |= names
        return Entry(entry.name, text, entry.path, entry.line)

    def unused(self) -> dict[str, Entry]:
        return {key: each for key, each in self._variables.items() if key not in self._used}


@lru_cache(maxsize=256)
def _compiled(source: str) -> tuple["Template", set[str]]:
    from jinja2 import StrictUndefined, Undefined, meta
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Undefined) else to_text(value),
    )
    return environment.from_string(source), meta.find_undeclared_variables(environment.parse(source))


def _combinations(variables: dict[str, Entry], as_they_are: bool) -> Iterator[dict[str, Entry]]:
    """A variable that lists texts makes one test of each."""
    options = []
    for entry in variables.values():
        expands = isinstance(entry.value, list) and entry.value and isinstance(entry.data()[0], str)
        options.append(entry.items() if expands and not as_they_are else [entry])
        for option in options[-1]:
            _refuse_file(option)
    for number, chosen in enumerate(product(*options)):
        if number == _MOST_COMBINATIONS:
            problem = f"the lists in this test's variables make more than {_MOST_COMBINATIONS:,} tests"
            raise chosen[0].error(problem, "Split it, or set 'options: {disableVarExpansion: true}'.")
        yield dict(zip(variables, chosen, strict=True))


def _only_prompt(prompts: Entry | None) -> Entry | None:
    """Several prompts, or a file of them, are what promptfoo compares. Here that is the agent's part."""
    listed = items_of(prompts)
    is_inline = len(listed) == 1 and isinstance(listed[0].value, str) and "{{" in listed[0].value
    return listed[0] if is_inline else None


def _refuse_file(entry: Entry | None) -> None:
    is_text = entry and isinstance(entry.value, str)
    is_named_test = entry and is_text and entry.name.endswith(("tests", "defaultTest", "vars"))
    if entry and is_text and (is_named_test or entry.value.startswith("file://")):
        raise entry.error(
            f"{entry.name} points to {describe(entry.value)}, which the gate does not follow",
            "Write its content in place. A file of tests can be named as goldens itself.",
        )
