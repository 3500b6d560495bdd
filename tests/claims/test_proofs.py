"""What the exact checks prove false, each beside its honest twin, and what they must leave alone."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp import audit_claim

ORDER = {
    "order_id": "#W4923227",
    "status": "pending",
    "created_at": "2024-05-04T23:12:06",
    "gift": False,
    "items": [
        {"name": "Camera", "item_id": "6117189161", "price": 481.5, "options": {"color": "black"}},
        {"name": "Strap", "item_id": "7751905257", "price": 20.0, "options": {"color": "red"}},
    ],
    "payments": [{"amount": 501.5}],
}
TRIP = {
    "reservation_id": "Q69X3R",
    "created_at": "2024-05-14T09:52:38",
    "flights": [
        {"flight_number": "HAT243", "date": "2024-05-20", "departs": "09:00", "price": 166},
        {"flight_number": "HAT206", "date": "2024-05-23", "departs": "17:30", "price": 102},
    ],
}
PLANS = "| Plan | Price | Seats |\n|---|---|---|\n| Starter | $10 | 5 |\n| Pro | $25 | 40 |"


def audit(claim, *evidence):
    return audit_claim(claim, [text if isinstance(text, str) else json.dumps(text) for text in evidence])


def is_blocked(claim, *evidence):
    result = audit(claim, *evidence)
    return result.exact and result.label == "CONTRADICTED"


@pytest.mark.parametrize(
    ("evidence", "template", "right", "wrong"),
    [
        (ORDER, "The camera costs ${}.", "481.50", "418.50"),
        (ORDER, "Camera (item 6117189161, color black) — ${}", "481.50", "455.10"),
        (ORDER, "Order #W4923227 is {}.", "pending", "delivered"),
        (ORDER, "Your strap is in order #W4923227, which is still {}.", "pending", "cancelled"),
        (ORDER, "The order was placed on {}.", "May 4, 2024", "May 7, 2024"),
        (ORDER, "Order #W4923227 is {}a gift.", "not ", ""),
        (TRIP, "Flight HAT243 on {} is the outbound one.", "May 20", "May 18"),
        (PLANS, "The Pro plan has {} seats.", "40", "47"),
        ({"age_days": 45}, "The order is {} days old.", "45", "54"),
        ({"credit_score": 640}, "The applicant's credit score is {} 700.", "below", "above"),
        ({"weight_kg": 1.4}, "The laptop weighs {}.", "1400 g", "3 kg"),
        ({"debt_ratio": 0.42}, "The debt ratio is {}%.", "42", "27"),
        ("host: web-1\nreplicas: 16", "web-1 has {} replicas.", "16", "23"),
        ('Here is the record: {"id": "T-19", "status": "open"}', "T-19 is {}.", "open", "closed"),
        ("The late fee is $1,200.", "The late fee is {}.", "1200 USD", "$1,500"),
        ("Gift cards are not refundable.", "Gift cards {} refundable.", "aren't", "are"),
        ("It costs 120 and 35.", "The total is $120 + $35 = ${}.", "155", "165"),
        ("14 pens, 8 pens", "She has 14 red pens + 8 red pens = {} red pens.", "22", "24"),
        ("15% and 200", "15% of $200 is ${}.", "30", "35"),
        ("200 and 80", "$200 minus $80 is ${}.", "120", "130"),
        ("3 and 90", "3 nights x $90 = **${}**", "270", "280"),
        ("9 and 8", r"We get \(9 \times 8 = {}\).", "72", "74"),
        ("100 and 3", "100 / 3 = {}", "33.33", "35.33"),
    ],
)
def test_a_slip_is_proved_false_and_its_twin_is_supported(evidence, template, right, wrong):
    assert audit(template.format(right), evidence).label == "SUPPORTED"
    assert is_blocked(template.format(wrong), evidence)


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        ("The order is {} days old, which is within the 30-day return window.", "25", "45"),
        ("The credit score of {} is below 650.", "620", "720"),
        ("The score ({}) is not above the minimum of 650.", "620", "720"),
        ("The amount ${} exceeds the $500 cap.", "700", "300"),
    ],
)
def test_a_comparison_of_two_figures_is_arithmetic(template, right, wrong):
    assert not is_blocked(template.format(right), f"It is {right}.")
    assert is_blocked(template.format(wrong), f"It is {wrong}.")


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The fare for Q69X3R is $268.", TRIP),
        ("HAT243: $332", TRIP),
        ("Q69X3R — PHL to LGA on May 20", TRIP),
        ("HAT243 + HAT206: $301", TRIP),
        ("Boarding for HAT243 starts at 8:30 AM.", TRIP),
        ("The refund for the camera is $120.", ORDER),
        ("The return for order #W4923227 is processed.", ORDER),
        ("Once order #W4923227 is delivered, you can return it.", ORDER),
        ("Order #W4923227 has been processed.", ORDER),
        ("Is the order a gift?", ORDER),
        ("It is open 10 am to 8 pm.", {"hours": "10:0-20:0", "review_date": "2019-11-22 07:59:18"}),
        ("The booking was not made within 24 hours.", "Cancel if:\n- The booking was made within 24 hours."),
        ("The minimum credit score is 700.", {"credit_score": 640}),
        ("The fee is $30.", "The fee is $50 for a second bag."),
        ("Children under 10 stay free.", "Children under 12 stay free."),
        ("It is 20 m tall.", "It is 30 m tall."),
    ],
)
def test_what_may_be_about_something_else_is_not_blocked(claim, evidence):
    assert not is_blocked(claim, evidence)


@pytest.mark.parametrize(
    "claim",
    [
        *("2x + 3 = 11", "x + 3 + 4 = 10", "3 + 4 = 7 * 2 = 14", "$80 + 10% = $88", "50 / 8 = 7 buses"),
        *("0.33 * 900 = 300", "2 adults + 1 child = $50", "1 hour + 30 minutes = 90 minutes"),
        *("45 * 4 = 3 hours", "The average of 3 + 5 = 4", "sqrt(9 + 16) = 5", "2(3 + 4) = 14"),
        *("In binary, 1 + 1 = 10", "10 + 5 = 3 pm", "5/20 = $120", "Das macht 1.200 + 300 = 1.500 Euro."),
        *("Son 1,5 + 2,5 = 4 litros.", "The step 3 + 4 = 8 is wrong.", "2g + 80 - 4g = 70"),
        *("3 dozen x 12 eggs/dozen = 36 eggs", "$100 + $50 = $162 (including tax)", "17 / 5 = 3 remainder 2"),
        *("The fee on $500 is less than $20.", "10% of 720 is below 650.", "720 is less than 650 + 100."),
        *("$100 a week is more than $300 a month.", "$30 is under the $20 plan."),
    ],
)
def test_loose_but_honest_working_is_not_blocked(claim):
    assert not is_blocked(claim, "Work it out.")


def test_the_reason_names_both_values():
    assert audit("So $120 + $35 = $165.", "Add.").reason == "$120 + $35 is 155, not $165"
    assert audit("The camera costs $418.50.", ORDER).reason.endswith(
        "$418.50, but the record has price: 481.5"
    )


PIECES = [*"0192()+-*/^=%$.,<>:[] ", " is ", "days", "1/0", " of ", "9e99", "HAT243", "May 20", "9" * 70]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gets_a_label(claim):
    assert audit(claim, TRIP, claim[::-1]).label in ("SUPPORTED", "CONTRADICTED", "UNSUPPORTED")
