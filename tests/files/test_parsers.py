import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.core.errors import SetupError
from pytest_chp.files import yaml_parser
from pytest_chp.files.entries import Entry
from pytest_chp.files.json_parser import JsonParser

PATH = Path("file")
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
DATA = st.recursive(SCALARS | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@pytest.fixture(params=["SafeLoader", "CSafeLoader"])
def parse_yaml(request, monkeypatch):
    monkeypatch.setattr(yaml_parser, "_LOADER", getattr(yaml, request.param, yaml.SafeLoader))
    return lambda text: yaml_parser.parse_yaml(text, PATH)


@given(DATA, st.sampled_from([None, 1]))
def test_json_survives_a_round_trip(data, indent):
    (value,) = JsonParser(PATH).parse(json.dumps(data, indent=indent))
    assert json.dumps(Entry("", value).data()) == json.dumps(data)


def test_json_lines_ignore_braces_in_strings():
    ((first, second),) = JsonParser(PATH).parse('[\n{"a": "}\\"{:",\n "b": {"c": [1]}},\n\n{\n"d": 1}]')
    assert (first.line, first.key_lines, first["b"].line) == (2, {"a": 2, "b": 3}, 3)
    assert (second.line, second.key_lines) == (5, {"d": 6})


def test_yaml_merges_lose_to_own_keys(parse_yaml):
    (document,) = parse_yaml("base: &b {x: 1, y: 2}\nuse:\n  y: !!str 3\n  <<: *b\n  z: '4'")
    assert Entry("", document["use"]).data() == {"x": 1, "y": "3", "z": "4"}


def aliases(width, levels):
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * width)}]" for n in range(1, levels)]
    return "\n".join(["a0: &a0 x", *lines])


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("a: 1\nb: 2\na: 3", 3, "duplicate key 'a', first given on line 1"),
        ("a: 1\nb: .NaN", 2, "not a finite number"),
        ("a: 1\nb: Answer: yes", 2, "invalid YAML"),
        ("é: 1\nb: \x07", 2, "U+0007"),
        ("a: {{x}}", 1, "a key must be text"),
        ("a: !include b.yaml", 1, "tag '!include'"),
        ("a: &a [*a]", 1, "no complete anchor"),
        ("<<: 1", 1, "merges only mappings"),
        pytest.param("[" * 100_000, 1, "nested more than 64", id="deep"),
        pytest.param(aliases(1, 100), 65, "nested more than 64", id="deep-by-alias"),
        pytest.param(aliases(10, 20), 7, "aliases expand", id="alias-bomb"),
    ],
)
def test_bad_yaml_is_refused_at_its_line(parse_yaml, text, line, problem):
    with pytest.raises(SetupError) as caught:
        parse_yaml(text)
    assert problem in caught.value.problem
    assert caught.value.line == line
