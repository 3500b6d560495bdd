import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.flip import flips
from pytest_chp.text.sentences import split_sentences

DECISION = EditContext("Should the request be approved?", "approve")


def all_flips(premise, context):
    return list(flips(premise, context))


def texts(premise, context=DECISION):
    return [flip.text for flip in all_flips(premise, context)]


def strength(premise, context=DECISION):
    return all_flips(premise, context)[0].strength


def pairs(table):
    lines = [line.strip() for line in table.strip().splitlines() if line.strip()]
    return list(zip(lines[::2], lines[1::2], strict=True))


NEGATIONS = """
    The customer doesn’t have a receipt.
    The customer has a receipt.
    The item is **not** damaged.
    The item is damaged.
    There is no fraud flag on this account.
    There is a fraud flag on this account.
    It does not give any direct evidence about the claim.
    It gives some direct evidence about the claim.
    All 412 tests passed.
    Not all 412 tests passed.
    None of the checks failed.
    Some of the checks failed.
    Neither the buyer nor the seller is sanctioned.
    Either the buyer or the seller is sanctioned.
    The applicant has never defaulted.
    The applicant has defaulted.
    The applicant meets the income requirement.
    The applicant does not meet the income requirement.
    The firm had already undergone an audit.
    The firm had not yet undergone an audit.
    Receipt provided
    Receipt not provided
    2 tests failed
    0 tests failed
    Two tests are failing.
    No tests are failing.
    We know that the lamp is red.
    We know that the lamp is not red.
    If the seal is not broken, the item is returnable.
    If the seal is not broken, the item is not returnable.
    The note "do not ship this" is valid.
    The note "do not ship this" is not valid.
"""
COUNTER_STORIES = """
    The order is 12 days old, which is within the 30-day window, so it is eligible.
    The order is 45 days old, which is not within the 30-day window, so it is not eligible.
    Order A-1042 came 45 days ago, which exceeds the 30-day window.
    Order A-1042 came 24 days ago, which does not exceed the 30-day window.
    The order is 2 weeks old, which is within the 28-day window.
    The order is 6 weeks old, which is not within the 28-day window.
    Payback takes 7 years, longer than the 5 years the board allows.
    Payback takes 4 years, not longer than the 5 years the board allows.
    The claim came on day 41, past the 30-day deadline.
    The claim came on day 24, not past the 30-day deadline.
    It came after 35 days, so it misses the 30-day cutoff.
    It came after 24 days, so it does not miss the 30-day cutoff.
    The amount of $1,250.00 exceeds the $500 limit.
    The amount of $400.00 does not exceed the $500 limit.
    score 650 is at least the minimum 650
    score 520 is less than the minimum 650
    Coverage of 72% does not reach the 80% requirement.
    Coverage of 90% reaches the 80% requirement.
    The order is within the window, but the item is damaged, so it does not qualify.
    The order is within the window, but the item is not damaged, so it qualifies.
    The customer isn't eligible because the item was used.
    The customer is eligible because the item was not used.
    The policy allows refunds within 30 days, and the order is 12 days old.
    The policy allows refunds within 30 days, and the order is 45 days old.
"""
SIGNS_AND_VALUES = r"""
    12 <= 30
    12 > 30
    12 <= 30: True
    45 <= 30: False
    $x \leq 30$
    $x > 30$
    status != "open"
    status == "open"
    {"eligible": true, "amount": 120}
    {"eligible": false, "amount": 120}
    amount=120, limit=500, within_limit=True
    amount=750, limit=500, within_limit=False
    check_sanctions returned False
    check_sanctions returned True
    | Fraud check | Passed |
    | Fraud check | Failed |
    | Pen test | ❌ Fail |
    | Pen test | ✅ Pass |
    | Pen test | Passed ✅ |
    | Pen test | Failed ❌ |
    | Pen test | ❌ Too old |
    | Pen test | ✅ Not too old |
    | Debt ratio | 38% | 40% | ✅ |
    | Debt ratio | 60% | 40% | ❌ |
    B = not True or False = False.
    B = not True or False = True.
    Der Betrag ist 120 <= 500.
    Der Betrag ist 750 > 500.
"""
STATES = """
    The sorted list is: apple, banana, cherry.
    The sorted list is: cherry, banana, apple.
    The final stack is "[ {".
    The final stack is "[ <".
    Ann: red, Bo: blue, Cy: green.
    Ann: green, Bo: red, Cy: blue.
    The parcel left on 2024-03-05.
    The parcel left on 2024-10-05.
"""


@pytest.mark.parametrize(
    ("premise", "flipped"), pairs(NEGATIONS + COUNTER_STORIES + SIGNS_AND_VALUES + STATES)
)
def test_first_flip(premise, flipped):
    assert texts(premise)[0] == flipped


@pytest.mark.parametrize(
    ("premise", "flipped"),
    pairs("""
        She has 3 + 4 = <<3+4=7>>7 pens.
        She has 3 + 4 = <<3+4=14>>14 pens.
        That is 7 * 1 = 7.
        That is 7 * 1 = 14.
        He goes 3 times because 42 / 14 = 3
        He goes 6 times because 42 / 14 = 6
        It costs 625 * 2 = $<<625*2=1250>>1,250.00.
        It costs 625 * 2 = $<<625*2=2500>>2,500.00.
    """),
)
def test_a_result_changes_wherever_it_is_written(premise, flipped):
    assert texts(premise, EditContext("How many?", "7"))[0] == flipped


def test_later_flips_take_other_routes():
    assert texts("At 12 days, the order is within the 30-day window.")[1:] == [
        "At 120 days, the order is outside the 30-day window.",
        "At 12 days, the order is not within the 30-day window.",
    ]


def test_a_bare_fact_crosses_the_threshold_in_the_question():
    context = EditContext("Loans need a credit score of at least 650 and at most 3 late payments.", "yes")
    assert texts("Credit score: 720", context)[0] == "Credit score: 520"


def test_a_bare_fact_goes_far_both_ways_when_no_threshold_is_known():
    assert texts("Credit score: 720") == ["Credit score: 14400", "Credit score: 36", "Credit score: not 720"]


def test_a_step_that_names_the_chosen_option_names_another():
    context = EditContext("Who leads?\n(A) Mira\n(B) Otto", "(B)")
    assert texts("At the end Otto leads.", context)[0] == "At the end Mira leads."


def test_names_made_of_digits_are_left_alone():
    flipped = texts("Step 2: build #881 of version 2.3.1 for order 1042 is ready.")
    assert flipped == ["Step 2: build #881 of version 2.3.1 for order 1042 is not ready."]


def test_no_english_is_written_into_another_language():
    assert texts("El pedido no está dañado.") == []


def test_strength_ranks_decisive_steps_first():
    ranked = [
        "At 12 days, the order is within the 30-day window.",
        "The item is not damaged.",
        "The order is 12 days old.",
        "The policy allows refunds within 30 days.",
    ]
    strengths = [strength(premise) for premise in ranked]
    assert strengths == sorted(set(strengths), reverse=True)
    sums = EditContext("Ann has 3 pens and buys 4, then 2.", "9")
    assert strength("7 + 2 = 9", sums) > strength("3 + 4 = 7", sums) > strength("She has 3 pens.", sums)


PIECES = (
    "not", "no", "No", "is", "does", "has", "and", "so", "if", "but", "within", "limit", "exceeds", "of",
    "any", "<=", ">", "=", "==", ":", ",", "|", "**", '"', "(", ")", "0", "1", "-3", "0.0", "$1,200.50",
    "12%", "1/2", "9e99", "1e-99", "1.2M", "0 days", "True", "none", "✅", "İ", "ſtack:", "99/99/99",
    "9" * 40, "\\leq", "failed", "positive",
)  # fmt: skip


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | st.text(),
    st.sampled_from(["7", "no", "(A)"]),
)
def test_flips_are_few_distinct_and_ordered(premise, answer):
    found = all_flips(premise, EditContext("Is it under the limit of 30 days?", answer))
    strengths = [flip.strength for flip in found]
    assert len({premise, *(flip.text for flip in found)}) == len(found) + 1 <= 4
    assert strengths == sorted(strengths, reverse=True)
    assert all(0 < value <= 1 for value in strengths)


def test_text_too_long_to_be_a_sentence_is_not_flipped():
    assert texts("it is not " * 1_000_000) == []


def test_nearly_every_real_trace_has_a_flip(shared):
    traces = [json.loads(line) for line in (shared / "data/traces.jsonl").read_text("utf-8").splitlines()]

    def has_flip(trace):
        reasoning, context = trace["reasoning"], EditContext(trace["question"], trace["answer"] or "")
        steps = [reasoning[sentence.start : sentence.end] for sentence in split_sentences(reasoning)[:-1]]
        return any(all_flips(step, context) for step in steps if "answer" not in step.lower())

    assert sum(map(has_flip, traces)) >= 0.95 * len(traces)


@pytest.mark.parametrize(
    ("premise", "flipped"),
    [
        ("Now Mia has green.", "Now Mia does not have green."),
        ("Mia has taken it.", "Mia has not taken it."),
        ("It is possible that there is no cure.", "It is not possible that there is no cure."),
    ],
)
def test_negates_the_main_verb(premise, flipped):
    assert all_flips(premise, EditContext("Which?", "(A)"))[0].text == flipped


@pytest.mark.parametrize(
    ("premise", "flipped"),
    [
        ("Rent falls on Feb 3, 2020, or 02/03/2020.", "Rent falls on Oct 3, 2020, or 10/03/2020."),
        ("We get (old) van fire truck cab (new).", "We get (old) cab fire truck van (new)."),
        ("The essay is a copy, making it a fake.", "The essay is not a copy."),
        ("It is arguably a copy.", "It is arguably not a copy."),
        ("Here (i) cats are pets and (ii) so on.", "Here (i) cats are not pets and (ii) so on."),
    ],
)
def test_the_rest_of_the_sentence_follows_the_flip(premise, flipped):
    assert all_flips(premise, EditContext("A van, a cab and a fire truck: which?", "(A)"))[0].text == flipped


@pytest.mark.parametrize(
    ("premise", "expected"),
    [
        ("The flight departs from Boston.", "The flight does not depart from Boston."),
        ("The numbers reconcile.", "The numbers do not reconcile."),
        ("tier: gold", "tier: not gold"),
        ("Disk usage too high", "Disk usage not too high"),
        ("Ticket 7 mentions billing.", "Ticket 7 does not mention billing."),
        ("17 is prime.", "17 is not prime."),
        ("Plan B, 1200 A.D., provides a fit.", "Plan B, 1200 A.D., does not provide a fit."),
    ],
)
def test_the_claim_is_denied_whatever_its_verb_and_its_subject_stays(premise, expected):
    assert texts(premise)[0] == expected


def test_a_conclusion_falls_with_the_reason_that_follows_it():
    flipped = texts("The poem belongs to Ann, as the editor rejected the other names.")[0]
    assert "does not belong" in flipped


def test_no_rival_is_named_where_both_could_hold():
    context = EditContext("Which?\n(A) cats\n(B) dogs", "(A)")
    assert texts("Most cats can swim.", context)[0] == "Most cats cannot swim."


@pytest.mark.parametrize("subject", ["The lowest weekly balance", "Our highest bid", "The unused credit"])
def test_a_comparison_is_reversed_and_its_subject_kept(subject):
    flipped = texts(f"{subject} of $250,000 is at least the minimum of $250,000")
    assert "is less than" in flipped[0]
    assert all(text.startswith(subject) for text in flipped)


@pytest.mark.parametrize(
    ("premise", "answer", "flipped"),
    [
        ("99 × 11/31 = 35.129, or about 35.13.", "40", "99 × 11/31 = 70.258, or about 70.26."),
        ("16 / 5 = 3.2, so we need 4 boxes.", "4", "16 / 5 = 6.4, so we need 8 boxes."),
        ("16 / 5 = 3.2 for each of 4 days.", "9", "16 / 5 = 6.4 for each of 4 days."),
    ],
)
def test_no_later_figure_keeps_the_old_result_alive(premise, answer, flipped):
    assert texts(premise, EditContext("How many?", answer))[0] == flipped
