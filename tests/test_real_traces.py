"""The goals that the text rules must hold on public reasoning traces."""

import json
import re
from collections import Counter

import pytest

from benchmarks.answer_reading import score
from benchmarks.edits import EditedTrace, edit_trace, measure, read_rows
from pytest_chp.core.results import Change
from pytest_chp.text.answers.compare import compare_answers
from tests.support.docs import page


@pytest.fixture(scope="module")
def rows(shared):
    lines = (shared / "data" / "traces.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def edited(rows):
    return [edit_trace(row) for row in rows]


def test_final_answers_are_read_right(rows):
    counts = sum(map(score, rows), Counter())
    assert counts["right"] / counts["traces"] >= 0.98


@pytest.mark.parametrize("name", ["traces.jsonl", "real/reasoning.jsonl"])
def test_most_traces_have_a_flip(shared, name):
    counts = measure([edit_trace(row) for row in read_rows(shared / "data" / name)])
    assert counts["flip"] / counts["traces"] >= 0.85


def test_no_edit_targets_the_statement_of_the_answer(edited):
    assert {trace.id: trace.on_answer() for trace in edited if trace.on_answer()} == {}


def test_the_benchmark_counts_an_edited_answer_and_a_missing_edit():
    on_answer = EditedTrace("a", {}, [Change("step-1", "The answer is 4.", "The answer is 8.")])
    no_reasoning = edit_trace({"id": "b", "question": "What is 2 + 2?", "reasoning": "Answer: 4"})
    assert measure([on_answer, no_reasoning]) == Counter(traces=2, planned=1, on_answer=1)


def test_the_documented_comparisons_hold():
    examples = re.findall(r"(?m)^\| `(.+?)` \| `(.+?)` \| ([A-Z]+) \|", page("docs/grading.md"))
    assert examples
    assert [(a, b, compare_answers(a, b).label) for a, b, _ in examples] == examples
