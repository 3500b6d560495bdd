import csv
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.core.errors import SetupError
from pytest_chp.goldens.load import load_goldens

SAMPLES = {
    "jsonl": '{"input": "Café?\\nNow", "expected": 1.10}\n',
    "json": '[\n{"input": "Café?\\nNow", "expected": 1.10}\n]',
    "yaml": "- input: |-\n    Café?\n    Now\n  expected: 1.10\n",
    "csv": 'input,expected\n"Café?\nNow",1.10\n',
}


@pytest.mark.parametrize("suffix", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_encodings_and_crlf_load_alike(load, suffix, encoding):
    (golden,) = load(suffix, SAMPLES[suffix].replace("\n", "\r\n").encode(encoding))
    assert (golden.task.input, golden.expected) == ("Café?\nNow", ("1.10",))


@pytest.mark.parametrize("suffix", SAMPLES)
def test_cp1252_is_refused_by_name(load, suffix):
    with pytest.raises(SetupError, match="cp1252"):
        load(suffix, SAMPLES[suffix].encode("cp1252"))


@pytest.mark.parametrize(
    ("suffix", "text", "lines"),
    [
        ("ndjson", '{"input": "a", "notes": "\u2028\x85"}\n\n{"input": "b"}', [1, 3]),
        ("json", '{"name": "suite", "goldens": [\n{"input": "a"},\n{"input": "b"}]}', [2, 3]),
        ("json", '{"input": "a", "data": [1]}\n{"input": "b"}', [1, 2]),
        ("jsonl", '[\n{"input": "a"},\n{"input": "b"}]', [2, 3]),
        ("yml", "tasks:\n- input: a\n\n- input: b", [2, 4]),
        ("yaml", "input: a\n---\n- input: b\n---\n", [1, 3]),
        ("csv", 'input,notes\na,"x\ny"\n,\n\nb,', [2, 6]),
        ("csv", "sep=;\nRefunds, 2026\n\n Question ;Expected Output\na;1,5\nb;2", [5, 6]),
        ("csv", ",input,\n0,a,\n1,b", [2, 3]),
        ("tsv", "input\tnotes\na\tx,y\ninput\tnotes\nb\t", [2, 4]),
    ],
)
def test_layouts_and_their_lines(load, suffix, text, lines):
    assert [(g.task.input, g.line) for g in load(suffix, text)] == list(zip("ab", lines, strict=True))


def test_csv_cells_hold_structure(load):
    (golden,) = load(
        "csv",
        "input,expected,choices,Facts.Zip,facts.ok,facts.gap,facts,evidence,tags\n"
        '[1],"[""a"", 2]",a | 2,007,TRUE,,"{""n"": 1}",[1] See {x},t|u',
    )
    assert (golden.task.input, golden.expected, golden.task.choices) == ("[1]", ("a", "2"), ["a", "2"])
    assert golden.task.facts == {"n": 1, "Zip": "007", "ok": True}
    assert (golden.task.evidence, golden.tags) == (["[1] See {x}"], ("t", "u"))


def test_a_huge_cell_loads_and_the_global_limit_is_kept(load):
    limit = csv.field_size_limit()
    assert len(load("csv", "input\n" + "x" * 1_000_000)[0].task.input) == 1_000_000
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    ("suffix", "text", "line", "problem"),
    [
        ("jsonl", "\n", None, "no goldens"),
        ("json", '{"goldens": []}', None, "no goldens"),
        ("yaml", "# later", None, "no goldens"),
        ("csv", "input,expected\n", None, "no goldens"),
        ("jsonl", '{"input": "a"}\n{"input": "b",}', 2, "invalid JSON"),
        ("jsonl", '\n{"input": "a", "input": "b"}', 2, "duplicate key"),
        ("jsonl", '\n{"input": "a", "expected": NaN}', 2, "finite"),
        ("jsonl", '{"input": "a", "facts": {"x": 1e999}}', 1, "finite"),
        ("jsonl", '\n"a"', 2, "must be a mapping"),
        pytest.param("jsonl", "[" * 100_000, 1, "nested", id="deep"),
        ("json", '[{"input": "a",\n\n"expected": -Infinity}]', 3, "finite"),
        ("json", '[{"input": "a",\n\n"tier": 1}]', 3, "pr or nightly"),
        ("yaml", "tasks: [{input: a}]\nchoices: [x, y]", 2, "would be ignored"),
        ("csv", "inptu,expected\na,b", 1, "no header row"),
        ("csv", "input,input\na,b", 1, "duplicate column"),
        ("csv", "input,expected\na,b\nc, d,e", 3, "3 cells"),
        ("csv", "input,expected\na", 2, "1 cells"),
        ("csv", "input,expected,\na,b,c", 2, "has no name"),
        ("csv", 'input,expected\n"a,b\nc,d', 2, "not closed"),
        ("csv", "input,expected\na,['b']", 2, "column 'expected': invalid JSON"),
        ("csv", "input;facts.x\na;1,5", 2, "more than one way"),
        ("csv", 'input,facts.x\na,"1,234.5"', 2, "more than one way"),
        ("csv", "input,expected\na,#REF!", 2, "spreadsheet error"),
        ("csv", "input,facts.x\na,NaN", 2, "finite"),
        ("csv", "input\na\0", 2, "NUL"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(load, suffix, text, line, problem):
    with pytest.raises(SetupError) as caught:
        load(suffix, text)
    assert problem in caught.value.problem
    assert (caught.value.path.name, caught.value.line) == (f"goldens.{suffix}", line)


@pytest.mark.parametrize("suffix", SAMPLES)
@given(position=st.integers(0, 45), damage=st.text("[]{}\"',:;-&*!|\\\n a1", max_size=4))
def test_a_damaged_file_gives_goldens_or_a_setup_error(tmp_path_factory, suffix, position, damage):
    path = tmp_path_factory.getbasetemp() / f"damaged.{suffix}"
    path.write_text(SAMPLES[suffix][:position] + damage + SAMPLES[suffix][position + 1 :])
    with suppress(SetupError):
        assert all(golden.task.input.strip() for golden in load_goldens([path]))


def test_a_second_list_of_goldens_is_not_dropped(load):
    with pytest.raises(SetupError, match="'regressions' stands beside the list 'goldens'"):
        load("yaml", "goldens: [{input: One}]\nregressions: [{input: Two}]")
