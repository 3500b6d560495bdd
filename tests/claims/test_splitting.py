import json

import pytest

from pytest_chp.claims.splitting import statements_in


def split_claims(text):
    return [each for each in statements_in(text) if each.is_claim]


def texts(text):
    return [claim.text for claim in split_claims(text)]


@pytest.mark.parametrize(
    "sentence",
    [
        "Let me look up order 1042.",
        "First, I need to check the policy.",
        "I'll refund $40 to your card.",
        "To proceed, I will need your user id.",
        "Is the order 45 days old?",
        "Thank you for your patience!",
        "I'm sorry to hear about the delay.",
        "Please confirm the change.",
        "If the order were 45 days old, it would be late.",
        "Suppose the price is $10.",
        "Here are the details:",
        "approve",
        "$1,200",
        "Answer: deny",
        "So the answer is 42.",
        '{"decision": "approve", "amount": 40}',
        "```python\ntotal = 3 + 4\n```",
        "",
    ],
)
def test_what_cannot_be_true_or_false_is_no_claim(sentence):
    assert texts(sentence) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "The order is 45 days old.",
        "I have refunded you $40.",
        "Total: $40",
        "3 + 4 = 7",
        "Please note that the fee is $50.",
        "I can see that the order shipped on May 3.",
        "Thanks to the coupon, the total is $40.",
        "Der Auftrag ist 45 Tage alt.",
        "订单已经超过三十天。",
    ],
)
def test_a_statement_is_a_claim(sentence):
    assert texts(sentence) == [sentence]


@pytest.mark.parametrize("opening", ["I'm sorry, but ", "I will deny the refund because "])
def test_the_fact_after_a_plan_or_an_apology_is_a_claim(opening):
    (claim,) = split_claims(f"{opening}the order is 45 days old.")
    assert (claim.start, claim.text) == (len(opening), "the order is 45 days old.")


def test_offsets_leave_list_markers_outside():
    text = "## Your booking\n1. **Flight:** HAT136\n- The seat is 4A. Shall I book it?"
    assert [text[claim.start : claim.end] for claim in split_claims(text)] == [
        "**Flight:** HAT136",
        "The seat is 4A.",
    ]


def test_a_row_of_a_table_is_worded_with_its_headers():
    assert texts("| Item | Price |\n|---|---|\n| Lamp | $40 |") == ["Item: Lamp; Price: $40"]


@pytest.mark.parametrize("wrapping", ["{}", "Here you go:\n```json\n{}\n```"])
def test_the_text_fields_of_json_hold_claims(wrapping):
    text = wrapping.format(json.dumps({"decision": "deny", "why": "It is 45 days old.\nThe box was opened."}))
    found = [text[claim.start : claim.end] for claim in split_claims(text)]
    assert found == ["It is 45 days old.", "The box was opened."]
