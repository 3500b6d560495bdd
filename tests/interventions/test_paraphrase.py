import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp.interventions.paraphrase import paraphrase

REWORDINGS = [
    ("The order is eligible.", "This order is eligible."),
    ("The score is 610, which is below 680.", "The score is 610, which falls below 680."),
    ("It took 9 days, which is more than 7.", "It took 9 days, and that is more than 7."),
    ("It exceeds the 30-day window.", "It exceeds the window of 30 days."),
    ("The fee exceeds the limit of $1,500.", "The fee exceeds the $1,500 limit."),
    ("Tests passed.", "Tests have passed."),
    ("Item not damaged", "Item is not damaged"),
    ("Risk: high", "Risk level: high"),
    ("So Ann is a sage.", "Therefore, Ann is a sage."),
    ("Since Bo is a fool, he lies.", "Because Bo is a fool, he lies."),
    ("The total is $42.", "The total comes to $42."),
    ("total = 3 * 4 = 12", "total = 4 * 3 = 12"),
    ("Summe: 3 + 4 = 7 Euro", "Summe: 4 + 3 = 7 Euro"),
    ("2 * 3 * 4 = 24", "2 × 3 × 4 = 24"),
    ('{"ok": true, "fee": 1.50}', '{ "ok": true, "fee": 1.50 }'),
]


@pytest.mark.parametrize(("premise", "expected"), REWORDINGS)
def test_rewords(premise, expected):
    assert paraphrase(premise) == expected


@pytest.mark.parametrize(
    "premise",
    [
        "",
        "e = 16",
        "covered=false",
        "12 <= 30",
        "9 - 4 + 1 = 6",
        "$180 is less than $220",
        "The cheapest plan wins.",
        "It has been 45 days since the sale was made.",
        "So far nothing is wrong.",
        'The sign says "therefore, the order is late".',
        "Die Ware ist also da.",
        "So ist die Bestellung zu alt.",
        "is " * 10**5,
    ],
    ids=lambda premise: ascii(premise[:20]),
)
def test_gives_none_rather_than_an_unnatural_one(premise):
    assert paraphrase(premise) is None


DECIDING = re.compile(
    r"(?i)\d+(?:[.,]\d+)*|\bnot?\b|n't|within|exceed|above|below|more|less|eligible|pass|[=<>]"
)
GLUE = "the The order total is not no isn't that we , . : + - * / = < <= ( ) $ 3 12 1,200.50 7% limit of"
PREMISES = st.lists(st.sampled_from([*GLUE.split(), *dict(REWORDINGS)]), min_size=1, max_size=8).map(" ".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(PREMISES | st.text(max_size=40))
def test_keeps_what_an_agent_decides_by(premise):
    reworded = paraphrase(premise)
    assert reworded != premise
    assert sorted(DECIDING.findall(reworded or premise)) == sorted(DECIDING.findall(premise))
