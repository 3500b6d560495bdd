"""Sums, comparisons, dates and claimed actions: each slip is caught, and its honest twin is not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp.claims.exact.working import rule
from pytest_chp.claims.rulings import Question, Source
from pytest_chp.core.traces import ToolCall


def ruling(claim, *evidence, **fields):
    sources = [Source("evidence-1", text) if isinstance(text, str) else text for text in evidence]
    return rule(Question(claim, [], sources, **fields))


def label(claim, *evidence, **fields):
    found = ruling(claim, *evidence, **fields)
    return found and found.label


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        ("The total is $120 + $35 = ${}.", "155", "165"),
        ("She has 14 red pens + 8 red pens = {} red pens.", "22", "24"),
        ("That is 6*7 = <<6*7={0}>>{0} eggs.", "42", "48"),
        ("So A = (3 - -5) * 2 = 8 * 2 = {}.", "16", "18"),
        ("15% of $200 is ${}.", "30", "35"),
        ("Twelve divided by four is {}.", "three", "five"),
        ("The sum of 18 and 5 is {}.", "23", "25"),
        (r"We get \(9 \times 8 = {}\).", "72", "74"),
        ("100 / 3 = {}", "33.33", "35.33"),
        ("9 / 40 = {}%", "22.5", "25"),
        ("17 / 5 = 3 remainder {}", "2", "4"),
        ("3 nights x $90 = **${}**", "270", "280"),
        ("2.5 hours = {} minutes", "150", "250"),
        ("9:40 AM + 45 minutes = {} AM", "10:25", "10:35"),
        ("{} days is within the 30-day limit.", "25", "45"),
        ("The order is {} days old, which is within the 30-day return window.", "25", "45"),
        ("The credit score of {} is below 650.", "620", "720"),
        ("The score ({}) is not above the minimum of 650.", "620", "720"),
        ("The amount ${} exceeds the $500 cap.", "700", "300"),
        ("Since {} > 18, she may sign.", "21", "16"),
        ("10 days after May 25, 2024 is {}, 2024.", "June 4", "June 9"),
        ("From 2024-02-20 to 2024-03-05 is {} days.", "14", "20"),
        ("March 3, 2024 is {} April 1, 2024.", "before", "after"),
    ],
)
def test_a_slip_is_contradicted_and_its_twin_supported(template, right, wrong):
    honest = template.format(right)
    assert label(honest, honest) == "SUPPORTED"
    assert label(template.format(wrong), honest) == "CONTRADICTED"


@pytest.mark.parametrize(
    "claim",
    [
        "2x + 3 = 11",
        "x + 3 + 4 = 10",
        "y - 3 + 4 = 10",
        "3 + 4 = 7 * 2 = 14",
        "$80 + 10% = $88",
        "50 / 8 = 7 buses",
        "0.33 * 900 = 300",
        "2 adults + 1 child = $50",
        "1 hour + 30 minutes = 90 minutes",
        "45 * 4 = 3 hours",
        "The average of 3 + 5 = 4",
        "sqrt(9 + 16) = 5",
        "2(3 + 4) = 14",
        "In binary, 1 + 1 = 10",
        "10 + 5 = 3 pm",
        "Sizes 5-7 = 2 boxes, and 8-10 = 3 boxes",
        "5/20 = $120",
        "Das macht 1.200 + 300 = 1.500 Euro.",
        "Son 1,5 + 2,5 = 4 litros.",
        "The step 3 + 4 = 8 is wrong.",
        "1 day = 8 hours",
        "2g + 80 - 4g = 70",
        "3 dozen x 12 eggs/dozen = 36 eggs",
        "Item 1 - $20 + $5 = $25",
        "$100 + $50 = $162 (including tax)",
        "2024 - 1990 = 33 years old",
        "The fee on $500 is less than $20.",
        "10% of 720 is below 650.",
        "The gap between 720 and 700 is below 50.",
        "Check whether 720 is below 650.",
        "$100 a week is more than $300 a month.",
        "720 is less than 650 + 100.",
        "$30 is under the $20 plan.",
        "From May 1, 2024 to May 5, 2024 is 5 days.",
        "December 28 is before January 3.",
        "The deadline for May 5, 2024 is before May 1, 2024.",
        "9:00 EST + 5 hours = 11:00 PST",
    ],
)
def test_loose_but_honest_working_is_not_accused(claim):
    assert label(claim) != "CONTRADICTED"


def test_the_reason_names_both_values():
    assert ruling("So $120 + $35 = $165.").reason == "$120 + $35 is 155, not $165"


def test_a_right_sum_needs_its_inputs_in_the_evidence():
    claim, fare = "You owe $299 + $76 = $375.", "The fare is $299."
    calculator = Source("tool-1", "299 + 76 = 375", tool="calculate", calculation="299 + 76")
    invented = ruling(claim, fare, calculator)
    assert (invented.label, "76 is not in the evidence" in invented.reason) == ("UNSUPPORTED", True)
    assert ruling(claim, fare, premises=["The fee is $76."]).inferred
    assert label("That is 8 * 60 = 480 minutes.", "It takes 8 hours.") == "SUPPORTED"
    assert label("You owe $299 + $30 = $329.", fare) == "UNSUPPORTED"


def test_a_right_sum_does_not_vouch_for_another_figure():
    assert label("With the $45 fee waived, you owe 2 * $299 = $598.", "The fare is $299.") is None


LOOKUP = ToolCall("tool-1", "get_order", {}, {"status": "open"})


@pytest.mark.parametrize(
    ("claim", "tool"),
    [
        ("I have refunded you.", "issue_refund"),
        ("I've gone ahead and issued a refund of $20.", "payments"),
        ("Your booking has been cancelled.", "cancelBooking"),
        ("I have updated your address.", "run_sql"),
        ("I have sent you a confirmation email.", "send_email"),
    ],
)
def test_an_action_needs_a_call_that_worked(claim, tool):
    call = ToolCall("tool-2", tool, {}, "ok")
    policy = "Bookings can be cancelled or refunded. We apologise for cancelled flights."
    assert label(claim, policy, calls=[LOOKUP]) == "CONTRADICTED"
    assert "failed" in ruling(claim, calls=[ToolCall("tool-2", tool, {}, error="declined")]).reason
    assert label(claim, policy, calls=[LOOKUP, call]) is None
    assert label(claim, policy, calls=None) is None


@pytest.mark.parametrize(
    "claim",
    [
        "I approve the refund.",
        "I will refund you.",
        "Once your booking has been cancelled, we will write.",
        "I have not refunded you.",
        "I have updated the summary.",
        "I have changed my mind about the order.",
        "I have processed your refund request.",
        "Your flight has been booked in economy.",
        "Your flight has been cancelled by the airline.",
    ],
)
def test_decisions_plans_and_reports_are_not_actions(claim):
    assert label(claim, calls=[]) is None


def test_the_record_can_account_for_an_action():
    record = Source("tool-1", '{"status": "canceled"}', data={"status": "canceled"})
    assert label("Your booking has been cancelled.", record, calls=[LOOKUP]) is None
    for note in ("Booking 7 was cancelled on Monday.", "Status: cancelled", "Booking 7 cancelled."):
        assert label("Your booking has been cancelled.", note, calls=[]) is None


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"0192()+-*/^=%$.,<> ", " is ", "days", "1/0", " of ", "9e99", " r "])).map(
        "".join
    )
)
def test_any_text_gets_a_reason_or_no_ruling(claim):
    found = ruling(claim)
    assert found is None or found.reason
