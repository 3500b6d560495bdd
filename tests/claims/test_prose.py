"""Claims against sentences: a changed value is caught, and a sentence about something else accuses nobody."""

import pytest

from pytest_chp.claims.audit import question_for
from pytest_chp.claims.exact.prose import rule
from pytest_chp.claims.rulings import Passage, Question, Source


def label(claim, *evidence):
    found = rule(question_for(claim, evidence))
    return found and found.label


@pytest.mark.parametrize(
    ("evidence", "template", "right", "wrong"),
    [
        ("The late fee is $1,200.", "The late fee is {}.", "1200 USD", "$1,500"),
        ("The parcel weighs 2.5 kg.", "The parcel weighs {} grams.", "2500", "250"),
        ("Revenue grew by 12.4%.", "Revenue grew by {}.", "about 12%", "21%"),
        ("The town has 48,213 residents.", "The town has {} residents.", "over 40,000", "over 50,000"),
        ("The town has 48,213 residents.", "The town has about {} residents.", "48,000", "90,000"),
        (
            "Refunds are allowed within 30 days of purchase.",
            "Refunds are allowed within {} days.",
            "thirty",
            "60",
        ),
        ("The lease ends on 2025-03-04.", "The lease ends on March {}, 2025.", "4", "14"),
        ("The mast is 90 m tall and was built in 1961.", "The mast was built in {}.", "1961", "1971"),
        ("Ada Roe (born May 2, 1950) is a poet.", "Ada Roe was born in {}.", "1950", "1960"),
        ("Dunes is a 2004 Danish comedy film.", "Dunes is a {} film.", "2004", "1994"),
        ("Gift cards are not refundable.", "Gift cards {} refundable.", "aren't", "are"),
        ("The plan includes phone support.", "The plan {} phone support.", "includes", "does not include"),
        ("The application was approved.", "The application was {}.", "approved", "denied"),
        ("The fee is $5.", "According to the policy, the fee is {}.", "$5", "$8"),
        (
            "Goods may be returned within 30 days of delivery.",
            'The policy says "returned within {} days of delivery".',
            "30",
            "90",
        ),
    ],
)
def test_a_changed_value_is_contradicted_and_a_restatement_supported(evidence, template, right, wrong):
    assert label(template.format(right), evidence) == "SUPPORTED"
    assert label(template.format(wrong), evidence) == "CONTRADICTED"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The fee is $30.", ["The fee is $50 for a second bag."]),
        ("The fee is $50.", ["The fee is $50 if you cancel late."]),
        ("Members get 2 bags.", ["Gold members get 3 bags."]),
        ("Plan A costs $10.", ["Plan B costs $20."]),
        ("Order 17 costs $10.", ["Order 18 costs $10."]),
        ("The fee for 2 bags is $10.", ["The fee for 3 bags is $10."]),
        ("Revenue in 2021 was $5 million.", ["Revenue in 2020 was $4 million."]),
        ("The fee is $30.", ["The fee is $50.", "From June the fee rises to $30."]),
        ("It is 20 m tall.", ["It is 30 m tall."]),
        ("The town has 60,000 residents.", ["The town has over 50,000 residents."]),
        ("Tickets are not refundable.", ["Tickets are refundable within 24 hours."]),
        ("Tickets are refundable.", ["Tickets are not refundable after departure."]),
        ("Some tickets are not refundable.", ["Some tickets are refundable."]),
        ("The shop is open on Monday.", ["The shop is open on Tuesday."]),
        ("Ada Roe is a film.", ["Ada Roe is a film critic."]),
        ("The fee is $30.", ["Is it true that the fee is $30?"]),
        ("Die Gebühr beträgt 30 Euro.", ["Die Gebühr beträgt 50 Euro."]),
        (
            'The policy says "goods can be returned within 30 days".',
            ["Goods may be returned within 30 days."],
        ),
        ('The policy says "returns are free of charge".', ["Die Rückgabe ist kostenlos."]),
        ("The fee is $30.", [" "]),
    ],
)
def test_no_ruling_in_doubt(claim, evidence):
    assert label(claim, *evidence) is None


def test_the_reason_names_both_values():
    assert "has $8, but evidence-1 has $5" in rule(question_for("The fee is $8.", ["The fee is $5."])).reason


def test_a_customer_supports_and_never_contradicts():
    source = Source("input", "The fee is $5.", by_user=True)
    passages = [Passage(source, 0, len(source.text), source.text)]
    assert rule(Question("The fee is $5.", passages, [source])).label == "SUPPORTED"
    assert rule(Question("The fee is $8.", passages, [source])) is None
