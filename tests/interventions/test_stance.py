import pytest

from pytest_chp.interventions.flip import flips
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.interventions.stance import Stance, answer_stance, stance

FOR = [
    "within the limit",
    "no fraud flag",
    "tests passed",
    "score 720 is at least the minimum 650",
    "not damaged",
    "sanctioned: False",
    "0 tests failed",
    "The fraud check passed.",
    "The amount does not exceed the cap.",
    "Because the amount is under $100, no manager approval is needed.",
]
AGAINST = [
    "exceeds the limit",
    "is below the required minimum",
    "no receipt",
    "The item is final sale.",
    "sanctioned: True",
    "2 tests failed",
    "45 days > 30 day limit",
    '{"check": "sealed", "passed": false}',
    "The order is within the window, but the item is damaged.",
]


@pytest.mark.parametrize(
    ("premise", "expected"),
    [(text, Stance.FOR) for text in FOR] + [(text, Stance.AGAINST) for text in AGAINST],
)
def test_a_flip_turns_the_stance_round(premise, expected):
    assert stance(premise) is expected
    flipped = next(flips(premise, EditContext("Approve?", "approve"))).text
    assert stance(flipped) is Stance(-expected.value), flipped


@pytest.mark.parametrize(
    "premise", ["", "The order is 12 days old.", "12 <= 30", "If it is damaged, we look again."]
)
def test_neutral_when_unsure(premise):
    assert stance(premise) is Stance.NEUTRAL


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["approve", "Yes.", "SHIP", "approve_refund", "Approved, no issues"], Stance.FOR),
        (
            ["deny", "no", "hold", "escalate", "do not ship", "no-go", "refund denied", "not eligible"],
            Stance.AGAINST,
        ),
        (["42", "(B)", "Paris", ""], Stance.NEUTRAL),
    ],
)
def test_answer_stance(answers, expected):
    assert [answer_stance(answer) for answer in answers] == [expected] * len(answers)
