import json
import re
import shlex
import sys

import pytest
import yaml
from openpyxl import load_workbook
from openpyxl.formula import Tokenizer
from pptx import Presentation

from evals.pipeline.finance import KINDS
from evals.pipeline.locking import Ungated
from evals.pipeline.pipeline import decide
from evals.pipeline.publish import main, read_task
from tests.support.docs import ROOT, page, write_examples

GOLDENS = ROOT / "evals/pipeline/goldens"
SECTION = "docs/python-agents.md#workbooks-and-slides"


def first_golden(kind):
    return yaml.safe_load((GOLDENS / f"{kind}.yaml").read_text())[0]


@pytest.fixture
def publish(tmp_path):
    def run(golden, **verdict):
        said = {
            "validator": "auditor",
            "challenge": "Recounted",
            "result": "CONFIRM",
            "rationale": "It holds",
        }
        tasks, validation, out = (tmp_path / name for name in ("tasks.yaml", "validation.yaml", "out"))
        tasks.write_text(json.dumps([golden]))
        validation.write_text(json.dumps({**said, "item": golden["expected"], **verdict}))
        status = main([str(tasks), golden["id"], str(validation), "--out", str(out)])
        return status, {path.suffix: path for path in out.glob("*")}

    return run


def deck_record(path):
    shapes = [shape for slide in Presentation(path).slides for shape in slide.shapes]
    return [[cell.text for cell in row.cells] for each in shapes if each.has_table for row in each.table.rows]


def named_values(workbook, name):
    ((sheet, area),) = workbook.defined_names[name].destinations
    cells = workbook[sheet][area]
    return [cell.value for cell in cells[0]] if isinstance(cells, tuple) else cells.value


@pytest.mark.parametrize(
    ("question", "problem_class", "questions"),
    [
        ("Should we adopt this plan?", "strategic", 10),
        ("Brainstorm ideas for this invoice.", "creative", 9),
        ("Why did spending rise?", "analytical", 8),
        ("Well?", "analytical", 8),
        ("Reconcile the invoice.", "technical", 6),
    ],
)
def test_the_class_sets_how_deep_each_agent_expands(question, problem_class, questions):
    askers = []

    class Listening(Ungated):
        def step(self, text, agent=None):
            if text.endswith("?"):
                askers.append(agent)
            return text

    golden = first_golden("payables_timing")
    task = read_task(GOLDENS / "payables_timing.yaml", golden["id"])
    task.input = question
    answer = decide(task, Listening())
    assert (answer["problem"]["class"], answer["decision"]) == (problem_class, golden["expected"])
    assert [askers.count(agent) for agent in ("finance", "strategy", "compliance")] == [questions] * 3


def test_the_documented_command_writes_both_files_with_one_record(tmp_path, monkeypatch):
    write_examples(SECTION, tmp_path)
    command = re.search(r"python -m evals.pipeline.publish (.*?)\n```", page(SECTION), re.DOTALL)[1]
    goldens, *arguments = shlex.split(command.replace("\\\n", ""))
    monkeypatch.chdir(tmp_path)
    assert main([str(ROOT / goldens), *arguments]) == 0
    deck, workbook = sorted((tmp_path / "reports/board").iterdir())
    record = dict(load_workbook(workbook)["Record"].values)
    assert (record["Status"], record["Decision"], record["Confirmed by"]) == (
        "LOCKED",
        "amber",
        "external auditor",
    )
    assert "The revenue attainment of 90% is below the minimum of 95%." in record["Reasons"]
    assert {key: text.split() for key, text in deck_record(deck)} == {k: v.split() for k, v in record.items()}
    (chart,) = (s.chart for slide in Presentation(deck).slides for s in slide.shapes if s.has_chart)
    assert chart.series[0].values == (350_000, 360_000, 370_000)


@pytest.mark.parametrize(
    ("kind", "books"), [*((kind, {}) for kind in KINDS), ("cash_forecast", {"one_offs": []})]
)
def test_every_result_is_a_formula_over_the_books(publish, kind, books):
    golden = first_golden(kind)
    golden["facts"]["books"] |= books
    status, files = publish(golden)
    assert (status, set(files)) == (0, {".xlsx", ".pptx"} if kind == "board_reporting" else {".xlsx"})
    workbook = load_workbook(files[".xlsx"])
    shown = {row[0].value: row[1] for row in workbook["Decision"].rows}
    assert shown["Locked decision"].value == golden["expected"]
    for label in ("These figures give", *(criterion.name for criterion in KINDS[kind].criteria)):
        assert shown[label].data_type == "f"

    formulas = [
        cell.value for sheet in workbook for row in sheet.rows for cell in row if cell.data_type == "f"
    ]
    operands = {t.value for formula in formulas for t in Tokenizer(formula).items if t.subtype == "RANGE"}
    assert {operand for operand in operands if operand.islower()} == set(workbook.defined_names)
    for name, value in golden["facts"]["books"].items():
        if name not in ("lines", "one_offs"):
            assert named_values(workbook, name) == value


def test_text_that_looks_like_a_formula_stays_text(publish):
    golden = first_golden("budget_variance")
    golden["facts"]["company"] = golden["input"] = "=1+1"
    golden["facts"]["books"]["lines"]["=2+2"] = {"budget": 1000, "actual": 1000}
    _, files = publish(golden, rationale="=3+3\x07", challenge="#REF!")
    cells = [cell for sheet in load_workbook(files[".xlsx"]) for row in sheet.rows for cell in row]
    texts = {cell.value for cell in cells if cell.data_type == "s" and cell.quotePrefix}
    assert texts >= {"=1+1", "=1+1: budget variance", "=2+2", "=3+3\ufffd", "#REF!"}


def test_a_long_record_gets_a_taller_row_and_further_slides(publish):
    _, files = publish(first_golden("board_reporting"), rationale="word " * 700)
    sheet = load_workbook(files[".xlsx"])["Record"]
    assert sheet.row_dimensions[sheet.max_row].height > 20 * sheet.row_dimensions[1].height
    parts = [text for heading, text in deck_record(files[".pptx"]) if heading == "Rationale"]
    assert len(parts) > 1
    assert " ".join(parts).split() == ["word"] * 700


@pytest.mark.parametrize(
    ("changes", "verdict", "status", "said"),
    [
        ({}, {"result": "REJECT"}, 1, "auditor said REJECT"),
        ({"choices": ["amber", "red"]}, {}, 1, "the agents abstain"),
        ({}, {"item": "red"}, 2, "has not agreed to 'red'"),
        ({}, {"validator": "compliance"}, 2, "is a party"),
        ({"facts": {"company": "Acme"}}, {}, 2, "the task has no 'books'"),
    ],
)
def test_only_a_locked_decision_is_written(publish, capsys, changes, verdict, status, said):
    assert publish(first_golden("board_reporting") | changes, **verdict) == (status, {})
    assert said in capsys.readouterr().err


def test_without_the_slide_library_no_workbook_is_left_either(publish, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pptx", None)
    monkeypatch.delitem(sys.modules, "evals.pipeline.documents.deck", raising=False)
    assert publish(first_golden("board_reporting")) == (2, {})
    assert "pptx is not installed: pip install -e '.[office]'" in capsys.readouterr().err


@pytest.mark.parametrize(("text", "said"), [("id: a", "is not a list of tasks"), ("[b]", "has no task 'a'")])
def test_a_file_without_the_task_is_named(tmp_path, capsys, text, said):
    path = tmp_path / "tasks.yaml"
    path.write_text(text)
    assert main([str(path), "a", "validation.yaml", "--out", str(tmp_path / "out")]) == 2
    assert f"{path} {said}" in capsys.readouterr().err
