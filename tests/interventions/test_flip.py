import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp.interventions.flip import MOST_FLIPS, flips
from pytest_chp.interventions.rewrites import EditContext

DECISION = EditContext("Should the request be approved?", "approve")
SUM = EditContext("How many are there?", "7")
OPTION = EditContext("Which is it?\n(A) one\n(B) another", "(B)")


def texts(premise, context=DECISION):
    return [flip.text for flip in flips(premise, context)]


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
    No receipt
    There is a receipt
    All 412 tests passed.
    Not all 412 tests passed.
    None of the checks failed.
    Some of the checks failed.
    The applicant has never defaulted.
    The applicant has defaulted.
    The policy excludes water damage.
    The policy does not exclude water damage.
    The flight departs from Boston.
    The flight does not depart from Boston.
    The customer provided a receipt.
    The customer did not provide a receipt.
    The warranty has expired.
    The warranty has not expired.
    Receipt provided
    Receipt not provided
    Tests passed.
    Tests failed.
    2 tests failed
    0 tests failed
    Two tests are failing.
    No tests are failing.
    The item is unopened.
    The item is opened.
    We know that the lamp is red.
    We know that the lamp is not red.
    The note "do not ship this" is valid.
    The note "do not ship this" is not valid.
    It is a rule that nobody has broken.
    It is not a rule that nobody has broken.
    Ticket 7 mentions billing.
    Ticket 7 does not mention billing.
"""
COMPARISONS = """
    The credit score is 610, which is below 680.
    The credit score is 740, which is above 680.
    The credit score is 610, which is above 680.
    The credit score is 610, which is below 680.
    The outage has lasted 90 minutes, which is not less than 60 minutes.
    The outage has lasted 54 minutes, which is less than 60 minutes.
    The outage has lasted 140 minutes, which is more than 60.
    The outage has lasted 54 minutes, which is less than 60.
    The order is 2 weeks old, which is within the 28-day window.
    The order is 5 weeks old, which is outside the 28-day window.
    The amount of $1,250.00 exceeds the $500 limit.
    The amount of $450.00 is within the $500 limit.
    The lowest balance of -$50,000 is below the minimum of $250,000.
    The lowest balance of $270,000 is above the minimum of $250,000.
    The score of 650 is at least the minimum of 650.
    The score of 590 is less than the minimum of 650.
    Coverage of 72% does not reach the 95% requirement.
    Coverage of 98% reaches the 95% requirement.
    The customer has 3 late payments, more than the 2 allowed.
    The customer has 0 late payments, less than the 2 allowed.
    The order is well within the window.
    The order is not within the window.
"""
WHOLE_SENTENCES = """
    The order is 45 days old, so it is late.
    The order is 45 days old, so it is not late.
    The order is 12 days old, which is within the 30-day window, so it is eligible.
    The order is 33 days old, which is outside the 30-day window, so it is not eligible.
    The order is within the window, but the item is damaged, so it does not qualify.
    The order is within the window, and the item is not damaged, so it qualifies.
    The customer isn't eligible because the item was used.
    The customer is eligible because the item was not used.
    The policy allows refunds within 30 days, and the order is 12 days old.
    The policy allows refunds within 30 days, and the order is 33 days old.
    The essay is a copy, making it a fake.
    The essay is not a copy.
    The cabin is economy (not business).
    The cabin is not economy.
    Most seats went early, so the flight is full.
    The flight is not full.
"""
DATA = r"""
    covered=false
    covered=true
    Risk: high
    Risk: low
    tier: gold
    tier: not gold
    12 <= 30
    33 > 30
    45 <= 30
    27 <= 30
    12 <= 30: True
    33 <= 30: False
    status != "open"
    status == "open"
    {"check": "sealed", "passed": true}
    {"check": "sealed", "passed": false}
    {"risk": "high", "why": "The card is not verified."}
    {"risk": "low", "why": "The card is verified."}
    amount=120, limit=500, within_limit=True
    amount=550, limit=500, within_limit=False
    | Pen test | ❌ Fail |
    | Pen test | ✅ Pass |
    B = not True or False = False.
    B = not True or False = True.
    Der Betrag ist 120 <= 500.
    Der Betrag ist 550 > 500.
"""
RESULTS = r"""
    $36 - $15 = $21
    $36 - $15 = $19
    She has 3 + 4 = <<3+4=7>>7 pens.
    She has 3 + 4 = <<3+4=6>>6 pens.
    That is 7 * 1 = 7.
    That is 7 * 1 = 6.
    He goes 3 times because 42 / 14 = 3
    He goes 2 times because 42 / 14 = 2
    It costs 625 * 2 = $<<625*2=1250>>1,250.00.
    It costs 625 * 2 = $<<625*2=1150>>1,150.00.
    99 × 11/31 = 35.129 ≈ 35.13
    99 × 11/31 = 32.129 ≈ 32.13
    $\frac{1}{2} + \frac{1}{4} = \frac{3}{4}$
    $\frac{1}{2} + \frac{1}{4} = \frac{3}{5}$
    $800 + $12 = $812
    $800 + $12 = $813
    It is $3.00 - $2.40 = $0.60, which is 60 cents.
    It is $3.00 - $2.40 = $0.54, which is 54 cents.
    It takes 3 - 2 = 1 day.
    It takes 3 - 2 = 2 days.
    合計は 3 * 4 = 12 です。
    合計は 3 * 4 = 11 です。
    The order has 5 crates.
    The order has 4 crates.
"""
STATES = """
    Ann: red, Bo: blue, Cy: green.
    Ann: red, Bo: green, Cy: blue.
    Rent is due on Feb 13, 2020, that is 02/13/2020.
    Rent is due on Feb 10, 2020, that is 02/10/2020.
"""


@pytest.mark.parametrize(
    ("context", "premise", "flipped"),
    [(DECISION, *pair) for pair in pairs(NEGATIONS + COMPARISONS + WHOLE_SENTENCES + DATA)]
    + [(SUM, *pair) for pair in pairs(RESULTS)]
    + [(OPTION, *pair) for pair in pairs(STATES)],
)
def test_first_flip(context, premise, flipped):
    assert texts(premise, context)[0] == flipped


@pytest.mark.parametrize("context", [DECISION, SUM])
@pytest.mark.parametrize(
    "premise",
    [
        "**Talk to a person:** I can pass this to our team",
        "You will receive an email shortly.",
        "Next, I need to check that the order is late.",
        "**Eligible items**",
        "Refunds are allowed within 30 days.",
        "If the seal is not broken, the item is returnable.",
        "Let x = 5.",
        "The degree of a node is the number of its edges.",
        "Both Ann and Bo are tall.",
        "Some items may not be damaged.",
        "Die Rückgabe ist innerhalb von 30 Tagen möglich.",
        "Die Bestellung ist 45 Tage alt.",
        "De bestelling is te laat.",
        "El pedido no está dañado.",
        "Genehmigt, weil 120 <= 500.",
        "it is not " * 1000,
    ],
    ids=lambda premise: ascii(premise[:30]),
)
def test_what_cannot_be_surely_reversed_is_left_alone(premise, context):
    assert texts(premise, context) == []


def test_later_flips_take_other_routes_and_still_agree_with_their_figure():
    assert texts("The fee of $12 is within the $30 limit.") == [
        f"The fee of $33 is {words} the $30 limit." for words in ("over", "not within", "outside")
    ]


def test_the_last_route_has_one_reversal_for_an_agent_that_counts_them():
    assert texts("The user is an admin, so access is allowed.")[-1] == "Access is not allowed."


def test_a_bare_figure_crosses_a_limit_of_the_task():
    context = EditContext("Loans need a credit score of at least 650 and at most 3 late payments.", "yes")
    assert texts("Credit score: 720", context)[0] == "Credit score: 590"


def test_with_no_known_limit_a_figure_goes_both_ways_and_stays_on_its_scale():
    assert texts("Credit score: 720") == [f"Credit score: {score}" for score in (510, 384, 807)]
    assert texts("The order is 12 days old.") == [f"The order is {age} days old." for age in (24, 60, 4)]


def test_no_slip_is_made_that_leaves_a_result_far_from_its_limit():
    question = "May it go through? The total must be under 15."
    assert texts("total = 3 * 4 = 12", EditContext(question, "yes")) == ["total = 3 * 4 = 16"]
    assert texts("total = 3 * 4 = 12", EditContext(question.replace("15", "500"), "yes")) == []


def test_strength_ranks_decisive_steps_first():
    def strengths(context, *premises):
        return [next(flips(premise, context)).strength for premise in premises]

    reasons = "At 12 days, it is within the 30-day window.", "It is not damaged.", "It is 12 days old."
    for found in strengths(DECISION, *reasons), strengths(SUM, "5 + 2 = 7", "3 + 2 = 5", "She has 3 pens."):
        assert found == sorted(set(found), reverse=True)


PIECES = (
    "not", "no", "No", "is", "does", "has", "and", "so", "if", "but", "within", "limit", "exceeds", "of",
    "any", "<=", ">", "=", "==", ":", ",", "|", "**", '"', "(", ")", "0", "1", "-3", "0.0", "$1,200.50",
    "12%", "1/2", "9e99", "1e-99", "1.2M", "0 days", "True", "none", "✅", "İ", "ſ", "99/99/99", "{", "the",
    "9" * 40, "9" * 70, "\\leq", "failed", "positive", "all", "that", "because", "May 3", "\ue000", "paſs",
)  # fmt: skip


@settings(derandomize=True, max_examples=600, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | st.text(),
    st.sampled_from(["7", "no", "(A)"]),
)
def test_flips_are_few_distinct_and_ordered(premise, answer):
    found = list(flips(premise, EditContext("Is it under the limit of 30 days?", answer)))
    strengths = [flip.strength for flip in found]
    assert len({premise, *(flip.text for flip in found)}) == len(found) + 1 <= MOST_FLIPS + 1
    assert strengths == sorted(strengths, reverse=True)
    assert all(0 < value <= 1 for value in strengths)
