from pytest_chp.core.results import Branch, Change, Outcome
from pytest_chp.core.traces import Step, ToolCall, Trace
from pytest_chp.report.html.comparison import compare


def run_of(*span_ids):
    return Trace([Step(span_id, f"text of {span_id}") for span_id in span_ids], "yes")


def branch_with(trace, *edited):
    changes = [Change(span_id, "before", "after") for span_id in edited]
    return Branch("logic_flip-1", "logic_flip", changes, Outcome.IGNORED, trace)


def test_runs_that_part_ways_keep_their_own_order_and_end_with_both_answers():
    rows = compare(run_of("a", "b", "c", "d"), branch_with(run_of("a", "c", "b", "e")), set())
    assert [row.span_id for row in rows if row.clean] == ["a", "b", "c", "d", "answer"]
    assert [row.span_id for row in rows if row.branch] == ["a", "c", "b", "e", "answer"]
    assert rows[-1].same


def test_a_long_trace_keeps_its_edit_and_its_fault_and_counts_the_rest():
    trace = run_of(*(f"step-{n}" for n in range(5000)))
    rows = compare(trace, branch_with(trace, "step-2000"), {"step-3000"})
    assert {"step-0", "step-2000", "step-3000", "answer"} <= {row.span_id for row in rows}
    assert len(rows) < 40
    assert len(rows) + sum(row.skipped_before for row in rows) == 5001


def test_a_tool_call_shows_even_what_json_cannot_hold():
    calls = [
        ToolCall("tool-1", "find", {"ids": {7}}, {(1, 2): 3}),
        ToolCall("tool-2", "get", {}, error="Boom"),
    ]
    texts = [row.clean.pieces[0].text for row in compare(Trace(calls, "yes"), None, set())]
    assert texts == ["find(ids={7})\nreturned {(1, 2): 3}", "get()\nraised Boom", "yes"]
