import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp.interventions.paraphrase import paraphrase
from pytest_chp.interventions.paraphrase.synonyms import SWAPS

REWORDINGS = [
    ("The order is eligible.", "This order is eligible."),
    ("the item is not damaged", "this item is not damaged"),
    ("Tests passed.", "Tests have passed."),
    (
        "The weekly cash trough of $250,000 is at least the minimum of $250,000.",
        "It is the weekly cash trough of $250,000 that is at least the minimum of $250,000.",
    ),
    ("Receipt present", "Receipt is present"),
    ("Documents not verified.", "Documents are not verified."),
    ("On Friday, releases are frozen.", "Releases are frozen on Friday."),
    ("The buyer's risk score is 61.", "The risk score of the buyer stands at 61."),
    ("She bought 3 + 4 = 7 pens.", "She purchased 3 plus 4 = 7 pens."),
    ("It costs 2*8=$<<2*8=16>>16.", "It costs 2 times 8=$<<2*8=16>>16."),
    ("4+11=15 flowers", "4 plus 11=15 flowers"),
    ("No open tickets.", "No tickets are open."),
    ("9-4=5", "9 minus 4=5"),
    ("12 <= 30", "12 is <= 30"),
    ('"ant" < "bee" < "cow"', '"ant" is < "bee", which is < "cow"'),
    ("eligible=True", "eligible is = True"),
    ("Is the box sealed? Yes.", "Is this box sealed? Yes."),
    ("days=12, eligible=True", "days=12, eligible is True"),
    ("lookup(id=7) returned status=sent", "lookup(id=7) returned status equal to sent"),
    ("**Risk level:** low", "**Risk level** is low"),
    ("✅ Smoke tests: **passed**", "✅ Smoke tests are as follows: **passed**"),
    ("| Uptime | 99.9% | Pass |", "| Entry for Uptime | 99.9% | Pass |"),
    ("[ { (", "[ followed by { ("),
    ("ant, bee, cow", "ant, bee, and cow"),
    (r"$\frac{1}{4} = 0.25$", r"$\frac{1}{4} \text{ is } = 0.25$"),
    ("We saw an obviously late parcel.", "We saw an evidently late parcel."),
    ("It is a usually quiet road.", "It is a typically quiet road."),
    ("It is an often cited rule.", "It is a frequently cited rule."),
    ("The size of the box is small.", "The box's size is small."),
    ("Since (1, 2) is not (0, 0), we go on.", "(1, 2) is not (0, 0), so we go on."),
    ("Two tests fail.", "There are two tests that fail."),
    ("No receipt was provided.", "There is no receipt that was provided."),
    ("Income is too low.", "It is income that is too low."),
    ("This exceeds the cap.", "This is what exceeds the cap."),
    ("She ate 3 plums.", "What she ate was 3 plums."),
    ("The fee of $9.50 exceeds the cap.", "It is the fee of $9.50 that exceeds the cap."),
    ("That rule is famous.", "That rule is well-known."),
    ("It was delivered late.", "It got delivered late."),
    ("Eligible.", "It is eligible."),
    ("The flight departs from Boston.", "The flight leaves from Boston."),
    ("The claim looks fraudulent.", "The claim appears to be fraudulent."),
    ("This is spam.", "This one is spam."),
    ("x is even", "x is an even number"),
    ("Order 5 was shipped.", "Order 5 got shipped."),
    ("Risk: high", "Risk is high"),
    ("High risk.", "The risk is high."),
    ("Safe to deploy.", "It is safe to deploy."),
    ("Disk usage too high", "Disk usage is too high"),
    ("Transfer flagged by compliance.", "Transfer was flagged by compliance."),
    ("Two late payments.", "There are two late payments."),
    ("It crashed twice.", "It has crashed twice."),
    ("The series converges.", "This series converges."),
    ("user_id can be null.", "it is user_id that can be null."),
    ("There is no lid.", "There's no lid."),
    ("  Tests passed.\n", "  Tests have passed.\n"),
]


@pytest.mark.parametrize(("premise", "expected"), REWORDINGS)
def test_rewords(premise, expected):
    assert paraphrase(premise) == expected


@pytest.mark.parametrize(
    ("premise", "kept"),
    [
        ("It has been 45 days since the sale.", "since the sale"),
        ("Since the parcel was sent, 9 days have passed.", "Since the parcel"),
        ("The queue is so long that we wait.", "so long that"),
        ("The sum due to the vendor is $40.", "due to the vendor"),
        ("The order of operations is fixed.", "order of operations"),
        ("Under the plan, members get credit only.", "Under the plan,"),
        ("After 30 days, the fee is $5.", "After 30 days,"),
        ("The sale ran from 2024-01-05 to 2024-02-04.", "2024-01-05 to 2024-02-04"),
        ("It takes 3 - 5 days.", "3 - 5 days"),
        ("She ate 1/2 of it.", "1/2"),
        ('The sign says "therefore, calculate 1 + 1 = 2".', '"therefore, calculate 1 + 1 = 2"'),
        ("The call `calculate(a + 1)` is slow.", "`calculate(a + 1)`"),
        ("The tool calculate_total is slow.", "calculate_total"),
        ("The film As Usually Seen is long.", "As Usually Seen"),
        ("The fee is $r = 2 * 3$ today.", "$r = 2 * 3$"),
        ("Kim is not eligible.", "is not eligible"),
    ],
)
def test_leaves_alone_what_would_change_the_meaning(premise, kept):
    assert kept in paraphrase(premise)


@pytest.mark.parametrize(
    "premise",
    [
        "",
        "  ",
        "42",
        'Now, check Q: "Q ran."',
        "Die Ware ist also da.",
        "El pedido es de 3 + 4 = 7.",
        "订单在30天内。",
        "is " * 10**5,
    ],
    ids=lambda premise: ascii(premise[:20]),
)
def test_gives_none_rather_than_a_tag_or_a_mix_of_languages(premise):
    assert paraphrase(premise) is None


def test_json_keeps_keys_and_labels_and_rewords_prose():
    step = '{"the order is": "in total", "why": "The order is \\"late\\".", "fee": 1.50}'
    assert paraphrase(step) == step.replace("The order", "This order")


def test_json_without_prose_is_written_another_way():
    step = '{"ok": true, "fee": 1.50}'
    reworded = paraphrase(step)
    assert step not in reworded
    assert "1.50" in reworded
    assert json.loads(reworded) == json.loads(step)


NUMBER = re.compile(r"\d+(?:[.,]\d+)*%?")
NEGATION_OR_LOOKALIKE = re.compile(r"(?i)\bno|not|n't|never|neither|without")
PHRASES = [phrase for swap in SWAPS for phrase in swap.old.split("|")]
GLUE = "the The order total is are was has not no never isn't that we Ann , . : + - * / = < <= ( ) | $ On"
premises = st.lists(
    st.sampled_from(PHRASES)
    | st.sampled_from(GLUE.split())
    | st.sampled_from([premise for premise, _ in REWORDINGS])
    | st.sampled_from(["3", "12", "1,200.50", "7%", "On day 2,"]),
    min_size=1,
    max_size=10,
).map(" ".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(premises | st.text(max_size=40))
def test_keeps_numbers_and_negations_and_changes_the_sentence_itself(premise):
    reworded = paraphrase(premise)
    if reworded is not None:
        assert NUMBER.findall(reworded) == NUMBER.findall(premise)
        assert len(NEGATION_OR_LOOKALIKE.findall(reworded)) == len(NEGATION_OR_LOOKALIKE.findall(premise))
        # Only a note with no subject may stand whole in its paraphrase, which supplies one.
        assert premise.strip() not in reworded or re.match(r"(?i)\s*(?:it|i|there) ", reworded)


def test_no_swap_adds_or_removes_a_word_that_readers_decide_by():
    deciding = re.compile(
        rf"{NEGATION_OR_LOOKALIKE.pattern}|within|exceed|above|below|under|over|more|less|eligible|pass|fail|true|false"
    )
    for swap in SWAPS:
        for phrase in swap.old.split("|"):
            assert deciding.findall(phrase) == deciding.findall(swap.new), swap


def test_a_chain_of_arrows_is_read_as_an_order():
    assert paraphrase("Oslo -> Bern -> Rome") == "Oslo, then Bern, then Rome"
