import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from pytest_chp.claims.audit import audit_run
from pytest_chp.core.tasks import Document, Task
from pytest_chp.core.traces import Evidence, Step, ToolCall, Trace
from tests.claims.inquiries import inquiry_for

ORDERS = {"order_id": "W17", "items": [{"name": "Lamp", "price": 1200.0}, {"name": "Desk", "price": 90}]}


def best(claim, *evidence):
    passage = inquiry_for(claim, evidence).passages[0]
    return passage.text, passage.source.text[passage.start : passage.end]


def sources(*spans, **task):
    (asked,) = audit_run(Task("t", "", **task), Trace([*spans], "The fee is $50."))
    return asked.inquiry.sources


def test_a_record_comes_with_what_it_belongs_to():
    assert best("The lamp costs $1,200.", json.dumps(ORDERS)) == (
        "order id: W17, items - name: Lamp; price: 1200.0",
        '{"name": "Lamp", "price": 1200.0}',
    )


@pytest.mark.parametrize("separator", [" | ", "\t", ","])
def test_a_row_comes_with_its_headers(separator):
    table = "item;price\nLamp;40\nDesk;90".replace(";", separator)
    assert best("The desk costs 90.", table) == ("item: Desk; price: 90", f"Desk{separator}90")


def test_a_long_text_in_json_is_cited_by_the_sentence():
    page = json.dumps({"body": "Nothing to see here. " * 20 + '\nThe "Lido" opens at nine.'})
    assert best("The Lido opens at nine.", page) == (
        'The "Lido" opens at nine.',
        r"The \"Lido\" opens at nine.",
    )


def test_one_sentence_is_found_among_thousands_and_eight_are_kept():
    lines = [f"Parcel {n} weighs {n % 50} kg." for n in range(5000)]
    question = inquiry_for("Parcel 1234 weighs 9 kg.", ["\n".join(lines)])
    assert question.passages[0].text == lines[1234]
    assert len(question.passages) == 8


@seed(7)
@settings(max_examples=60, deadline=None, database=None)
@given(
    st.recursive(
        st.text() | st.integers(), lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=8
    )
)
def test_any_json_is_searched_within_its_bounds(value):
    text = json.dumps({"needle": "here", "rest": value})
    passages = inquiry_for(f"needle {value}", [text]).passages
    assert passages
    assert all(0 <= passage.start < passage.end <= len(text) for passage in passages)


def test_a_claim_has_only_the_evidence_that_came_before_it():
    task = Task("t", "Refund it?", "Be fair.", facts={"age": 3}, evidence=[Document("No refunds.", "policy")])
    spans = [Step("step-1", "The fee is $50."), ToolCall("tool-1", "get_fee", {}, {"fee": 50})]
    early, late = (asked.inquiry for asked in audit_run(task, Trace(spans, "The fee is $50.")))
    assert [source.span_id for source in early.sources] == ["system", "input", "facts", "policy"]
    assert [source.span_id for source in late.sources[4:]] == ["tool-1"]


@pytest.mark.parametrize(
    "span",
    [
        ToolCall("tool-1", "think", {"thought": "The fee is $50."}, "The fee is $50."),
        ToolCall("tool-1", "note", {"text": "The fee is $50."}, "Noted: The fee is $50."),
        ToolCall("tool-1", "note", {"text": "The fee is $50."}, {"saved": "The fee is $50."}),
        ToolCall("tool-1", "charge", {"fee": 50}, "ok"),
        Evidence("evidence-1", "  \n"),
    ],
)
def test_the_agents_own_words_are_no_evidence(span):
    assert not any("50" in source.text or not source.text.strip() for source in sources(span))


def test_a_calculator_is_marked_and_a_lookup_by_date_is_not():
    calculator, lookup = sources(
        ToolCall("tool-1", "calculate", {"expression": "20 + 30"}, 50),
        ToolCall("tool-2", "get_fee", {"date": "2024-05-01"}, 50),
    )
    assert (calculator.calculation, lookup.calculation) == ("20 + 30", None)
