import asyncio
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_chp.claims.estimators.classifier import Classifier, estimate
from pytest_chp.claims.estimators.classifier.features import features_of
from pytest_chp.claims.estimators.classifier.model import FORMAT, shipped_model
from pytest_chp.core.claims import Support
from tests.claims.inquiries import inquiry_for

MUSEUM = "The museum opened in 1987 and has 14 galleries."
RECORD = json.dumps({"ticket": "T-81", "priority": "high", "escalated": False, "assignee": "Lena Fischer"})


def label(claim, *evidence):
    return estimate(inquiry_for(claim, evidence)).label


def with_source(question, **changes):
    passages = [replace(p, source=replace(p.source, **changes)) for p in question.passages]
    return replace(question, passages=passages)


@pytest.mark.parametrize(
    ("evidence", "true", "false"),
    [
        (MUSEUM, "The museum opened in 1987.", "The museum opened in 1978."),
        (MUSEUM, "The museum has more than 10 galleries.", "The museum has more than 20 galleries."),
        (MUSEUM, "The museum opened in the 1980s.", "The museum opened in the 1960s."),
        (
            "Pets are not allowed in the cabin.",
            "Pets aren't allowed in the cabin.",
            "Pets are allowed in the cabin.",
        ),
        ("Sales increased in March.", "Sales rose in March.", "Sales decreased in March."),
        ("The shop is closed on Sunday.", "On Sunday the shop is closed.", "The shop is closed on Monday."),
        ("The warranty lasts 24 months.", "The warranty lasts two years.", "The warranty lasts three years."),
        (
            "Claims must be filed within 60 days.",
            "Claims must be filed within 60 days.",
            "Claims must be filed within 90 days.",
        ),
        (RECORD, "The assignee is Lena Fischer.", "The assignee is Petra Fischer."),
        (RECORD, "The ticket is not escalated.", "The ticket is escalated."),
        (
            RECORD,
            "I can see that the ticket has high priority.",
            "I can see that the ticket has low priority.",
        ),
    ],
)
def test_a_restatement_is_supported_and_its_altered_twin_is_not(evidence, true, false):
    assert label(true, evidence) is Support.SUPPORTED
    assert label(false, evidence) is not Support.SUPPORTED


@pytest.mark.parametrize(
    ("evidence", "claim", "feature"),
    [
        ("Years active: 1990-2002", "They were active for over 20 years.", "derived_fails"),
        ("Years active: 1990-2002", "They were active for over 10 years.", "derived_holds"),
        ("Colours: red, green, blue", "It comes in five colours.", "derived_fails"),
        (
            "Imports were 40 tonnes. Exports were 55 tonnes.",
            "It has more imports than exports.",
            "order_fails",
        ),
        ("It was designed by Ana Lopes in Porto.", "It was designed by Tom Reed in Porto.", "swapped_name"),
        ("The pass covers buses and trams.", "The pass covers only buses.", "adds_exclusive"),
    ],
)
def test_the_features_read_what_is_only_implied(evidence, claim, feature):
    features, _ = features_of(claim, evidence.split(". "))
    assert features[feature]


def test_a_plain_conflict_is_contradicted_and_cites_its_passage():
    ruling = estimate(inquiry_for("The museum opened in 1978.", ["Parking is free.", MUSEUM]))
    assert ruling.label is Support.CONTRADICTED
    assert "1987" in ruling.reason
    assert [passage.source.span_id for passage in ruling.passages] == ["evidence-2"]


@pytest.mark.parametrize(
    "evidence", [[], [""], [" \n"], ["Penguins cannot fly."], ["The museum has a cafe."]]
)
def test_blank_or_irrelevant_evidence_supports_nothing(evidence):
    assert label("The museum was designed by a Danish architect.", *evidence) is Support.UNSUPPORTED


@pytest.mark.parametrize(
    ("evidence", "claim"),
    [
        (MUSEUM, "The museum did not open in 1990."),
        ("Orders are refundable within 30 days.", "So the order is not refundable."),
        ("Orders are not refundable after 30 days.", "So the order is refundable."),
        ("Orders are refundable within 30 days.", "The order is 45 days old."),
        ("El museo abrió en 1987 con una sala.", "El museo abrió en 1978 con una sala."),
    ],
)
def test_an_applied_rule_a_true_denial_or_another_language_is_not_accused(evidence, claim):
    assert label(claim, evidence) is not Support.CONTRADICTED


def test_a_user_may_be_mistaken_and_a_calculator_knows_no_facts():
    false, true = (inquiry_for(f"The museum opened in {year}.", [MUSEUM]) for year in (1978, 1987))
    assert estimate(with_source(false, by_user=True)).label is Support.UNSUPPORTED
    assert estimate(with_source(true, by_user=True)).label is Support.SUPPORTED
    assert estimate(with_source(true, calculation="1980 + 7")).label is Support.UNSUPPORTED


def test_a_claim_that_rests_on_supported_premises_is_inferred():
    question = inquiry_for("The parcel is overweight.", ["Limit: 20 kg"])
    assert estimate(question).label is Support.UNSUPPORTED
    ruling = estimate(replace(question, premises=["At 23 kg the parcel is overweight."]))
    assert (ruling.label, ruling.inferred) == (Support.SUPPORTED, True)


def test_the_estimator_answers_in_order():
    questions = [inquiry_for(claim, [MUSEUM]) for claim in ("It has 14 galleries.", "Otters swim.")]
    rulings = asyncio.run(Classifier().estimate(questions))
    assert [ruling.label for ruling in rulings] == [Support.SUPPORTED, Support.UNSUPPORTED]


def test_the_weights_match_the_features():
    model, (features, _) = shipped_model(), features_of(MUSEUM, [MUSEUM])
    assert model.format == FORMAT
    assert set(model.supported.linear) == set(model.contradicted.linear) == set(features)


def test_a_run_imports_no_numerical_library():
    code = (
        "import sys; from pytest_chp.claims import audit;"
        "from pytest_chp.claims.estimators import classifier;"
        "classifier.estimate(audit.audit_against('It is red.', ['It is red.']).inquiry);"
        "assert not {'numpy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


WORDS = [
    "not",
    "over",
    "1990",
    "1990-present",
    "9e99",
    "20th century",
    "born",
    "(",
    ":",
    "false",
    "more",
    "than",
]
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=12).map(" ".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_gets_a_ruling(claim, evidence):
    assert 0 <= estimate(inquiry_for(claim, [evidence, claim[::2]])).confidence <= 1
