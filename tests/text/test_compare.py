import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.text.answers.compare import compare_answers, compare_decisions

# Model-labelled, one pair a line: a | b, then the question if there is one.
PAIRS = {
    "SAME": r"""
approve | Approve, very low risk.
3.5 hours | It takes 3 hours and 30 minutes.
62 inches | 5 feet 2 inches
18 months | 1 year and 6 months
$4.50 | 4 dollars and 50 cents
5:35 PM | 17:35
12:30 AM | 00:30
noon | 12:00 PM
5:35 | 5:35 PM
$25 | ($25.00)
1 mg | 1000 mcg
5 gb | 5 GB
1.10 | 1.1
$50 a month | $50 monthly
$18 | She makes 18 every day.
$1,200 | 1200.00 USD
2 hours | 120 minutes
7 | (7)
7 | 7!
7 | seven
7 | 3 + 4 = 7 apples
7 | It is 7, not 8.
7 | She has 7 apples because she bought 3 and found 4.
7 | With 3 red and 4 green, Ann has 7 apples. | Ann has 3 red and 4 green apples. How many?
7 | 10 - 3 = 7
18 | She sells 9 eggs at $2 each, so she makes $18 a day.
18 | The total is $\boxed{18}$.
She has 7 apples. | The total comes to 7 apples.
15% | 0.15
1/3 | 0.333
$1.2M | 1,200,000 dollars
1234567 | It is 1,234,567.
5.30pm | 17:30
approve | Approve the $50 refund, as it is 12 days old
approve $50 | The refund of 50 USD is granted.
Deny, as it is 45 days old. | I must reject this because the 30-day window has passed.
yes | True
no | The argument is invalid.
no | Not plausible.
non-compliant | This violates the policy.
yes | approve | Should we approve the refund?
yes | deny | Should we deny the refund?
no | Do not deploy. | Can we deploy today?
(B) | B.
(B) | Option B
b | B) Paris
B | I would go with B.
B | (A) is wrong, so (B).
B | Option A is tempting, but option B is correct.
(B) | Paris | Capital? (A) Rome (B) Paris
(B) | $20 | Cost? (A) 10 (B) 20
{"a": 1, "b": [2.0]} | {"b": [2], "a": 1.00}
{"decision": "deny", "reason": "old"} | {"decision": "rejected", "reason": "late"}
{"decision": "deny", "reason": "cannot approve"} | deny
{"approved": false} | deny
2024-03-15 | March 15th, 2024
15/03/2024 | It is due on 15 Mar 2024.
Paris | It is paris.
deny | Based on the policy, this request does not qualify for a refund.
approve | **Recommendation:** Approve ✅\n\n**Rationale:**\n- Within 30 days\n- Not a final-sale item
deny | ## Decision\nDENY\n\n## Why\nApproval requires a receipt.
deny | I'm sorry, but I won't be able to approve this refund.
approve | Good news! Your refund of $49.99 has been approved and will arrive in 3-5 days.
deny | The application fails to meet the criteria and is therefore rejected.
approve | The loan can be approved.
deny | There's no way we can approve this.
deny | Under no circumstances should this be approved.
deny | We cannot in good conscience and within policy approve this.
approve | The request was not denied.
deny | Approved: No
deny | Eligible: false
deny | Approve? No.
approve | Denied: no. Approved: yes.
deny | Refund status - NOT APPROVED
escalate | This should be escalated to a human reviewer.
escalate | I can't approve or deny this myself, so I'm escalating it.
yes | Yes — the deployment meets every requirement.
no | No. Although tests pass, coverage is too low.
no | No, the change is not safe to deploy.
yes | Absolutely, yes.
no | The short answer is no.
false | That statement is not true.
true | That's correct.
42 | After adding everything up, I get **42**.
42 | The result is approximately 42.
42 | x = 42
42 | Step 1: 6 * 7 = 42
72 | Natalia sold 48 + 24 = 72 clips altogether in April and May.
$1,500 | Allocate $1.5k to the project.
0 | Zero.
(C) | The correct option is **C**.
C | **C) 42**
(D) | I choose D because the others fail.
(B) | B is the best answer.
deny | ```json\n{"decision": "deny"}\n```
deny | Here you go: {"decision": "deny", "reason": "not approved"}
approve | Answer: I approve; the answer is not deny.
deny | Answer: Approve.\n\nActually, wait: it is 45 days old, so I must deny.
""",
    "DIFFERENT": r"""
30 °C | 30 °F
5 mg | 5 mcg
Take 500 mg twice daily | Take 500 mg once daily
before March 14 | after March 14
at least 5 days | at most 5 days
Approve with changes | Approve without changes
1.10 | 1.1 | Which version?
100 Mbps | 100 MBps
9:00 AM | 21:00
1.5 hours | 1 hour 15 minutes
7 | 17
7 | -7
7 | 7.5
7 | 7.4
3 | 3 + 4 = 7 apples
$5 | 5 EUR
2 hours | 2 minutes
$10.01 | $10.02
approve $50 | approve $500
buy 100 shares | sell 100 shares
up 5% | down 5%
3 am | 3 pm
ship | hold
tier 1 | tier 2
approve | escalate
compliant | non-compliant
yes | No, it is not.
yes | approve | Should we deny the refund?
(A) | (B)
(A) | Paris | Capital? (A) Rome (B) Paris
{"amount": 5} | {"amount": 50}
{"ok": true} | {"ok": false}
{"decision": "approve", "amount": 50} | approve $500
2024-03-15 | March 16, 2024
Paris | London
billing | not billing
] ) | ) ]
approve | Only refunds under $100 can be approved. This one is $250, so it is denied.
10 | The answer is 100.
10:30 | 10:45
v1.2.3 | v1.2.4
ORD-1001 | ORD-1002
A-12 | B-12
(A) | Answer: B\n\nOption A is wrong.
ship | Do not ship until the tests pass.
approve | Do not approve unless a receipt turns up.
-5 | 5
5 apples | 6 apples
C++ | C#
the dog bit the man | the man bit the dog
Approve vendor A | Approve vendor B
Escalate to legal | Escalate to billing
7 | I can't tell whether it is 7.
Yes, Paris | Yes, London
""",
    "UNCERTAIN": r"""
Monday | next Monday
read | read-write
Store credit of $50 | Cash refund of $50
yes | yes, but only after review
50% | half
30 °C | 86 °F
10 units | 10 mL
3 days | 3 nights
covered | partially covered
high | very high
March 14 | after March 14
Ship 5 boxes by air | Ship 5 boxes by sea
7 | 7 or 8
7 | more than 7
7 | 5-7
7 | between 7 and 9
7 | It is not 7 as far as the records show
7 | Ann has 7 and Bob has 9.
1.2M | 1,234,567
30 days | 1 month
$50 | Deny the $50 refund.
approve | partially approve
approve | Approve with conditions
approve $50 | Approve $20 of the $50.
Alice won the race by 7 seconds | Bob won the race by 7 seconds
yes | approve
(A) | (A) or (B)
(A) | A good question that needs more thought
(A) | Paris
(A) | (A) Paris | Capital? (A) Rome (B) Paris
{"a": 1} | {"a": 1, "b": 2}
March 15 | 2024-03-15
2024-03-15 | not before March 15, 2024
NYC | New York City
colour | color
x > 5 | x < 5
1, 2, 3 | 3, 2, 1
approve | Approval is pending.
approve | The manager needs to approve this first.
approve | I need more information before I can approve this.
approve | This requires manager approval.
approve | To approve this, I would need the receipt.
approve | Approve: unknown
approve | Error: approval service unavailable
approve | Refunds are approved within 30 days. This order is 45 days old.
yes | Yes and no.
2 | 2^10
2 | 2x + 1
3 | 3:45
5 | \sqrt{5}
1000 | 1 000 000
Paris is the correct capital | London is the correct capital
approve $50 | Approve. She gets $500.
""",
    "not DIFFERENT": r"""
5'2" | 62 inches
1:30 hours | 90 minutes
-5% | a 5% decrease
-$200 | a loss of $200
10x | 10 times
90 minutes | 1h30min
-$25 | ($25.00)
twice daily | twice a day
covered | fully covered
7 | 7 (3 + 4)
Approve. The order was $50. | Approved, it is under the $100 limit.
(B) | A city called Paris | Capital? (A) Rome (B) Paris
deny | It should not, under the current policy, be approved.
approve | Nothing prevents us from approving it.
deny | I'd lean towards denying it.
12 | There are 12 left after 3 were sold.
hold | We should hold the release until the tests pass.
""",
    "not SAME": r"""
BBB | BBB-
Approved: $50 | Approved. Refund amount: $500.
A | Option A is tempting, but option B is correct.
3:45:20 | 3:45:10
1:0 | 13:00
4 | It is 4XGCCM.
tier 1 | It belongs in tier 2.
5 apples | 5 oranges
""",
}


@pytest.mark.parametrize(
    ("label", "line"),
    [(label, line) for label, lines in PAIRS.items() for line in lines.strip().splitlines()],
)
def test_pair(label, line):
    found = compare_answers(*line.replace("\\n", "\n").split(" | ")).label
    assert found != label.removeprefix("not ") if label.startswith("not ") else found == label


@pytest.mark.parametrize(
    ("a", "b", "label", "exact"),
    [
        ("$1,200", "1200.00 USD", "SAME", True),
        ("approve", "Do not approve.", "DIFFERENT", True),
        ("Ann beat Bob", "Bob was beaten by Ann", "SAME", False),
        ("Ann beat Bob", "Bob beat Ann", "DIFFERENT", False),
        ("3.1", "3.14159", "UNCERTAIN", False),
    ],
)
def test_a_result_says_whether_it_is_exact(a, b, label, exact):
    result = compare_answers(a, b)
    assert (result.label, result.exact) == (label, exact)


@pytest.mark.parametrize("other", ["", " \n", "approve", "0"])
def test_blank_is_never_the_same(other):
    assert compare_answers(" ", other).label == "UNCERTAIN"


def test_a_letter_stands_for_the_choice_in_its_place():
    assert compare_decisions("(B)", "deny", choices=["approve", "deny"]).label == "SAME"


def test_a_choice_may_be_a_conjunction():
    assert compare_decisions("if,", "deny", choices=["if", "deny"]).label != "SAME"


def test_only_text_is_compared():
    with pytest.raises(TypeError, match="b must be text, not int"):
        compare_answers("7", 7)


@pytest.mark.parametrize(
    "run", ["9", " ", "(", "[", "*", "not ", "Answer: ", "\\boxed{", "1,", "no ", "approve "]
)
@pytest.mark.parametrize("length", [5_000, 1_000_000])
def test_runaway_output_is_no_match(run, length):
    assert compare_answers(run * (length // len(run)), "deny 7").label != "SAME"


PIECES = (
    "approve deny not no yes or if so (A) B. 7 -7 $5 1/0 1e99 % , . \n { } [ ] Answer: March 3 one half é ſ ٣"
)
answers = st.lists(st.sampled_from(PIECES.split(" ")), max_size=8).map(" ".join) | st.text(max_size=20)


@given(answers, answers, st.none() | answers, st.lists(answers, max_size=3))
def test_any_text_compares_the_same_both_ways(a, b, question, choices):
    result = compare_decisions(a, b, question, choices)
    assert result == compare_decisions(b, a, question, choices)
    assert (result.label == "SAME") == (result.similarity >= 0.7)
    assert (result.label == "DIFFERENT") == (result.similarity <= 0.3)


@given(st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12))
def test_integers_match_only_when_equal(a, b):
    assert compare_answers(f"So the answer is {a:,}.", str(a)).label == "SAME"
    assert compare_answers(f"{a:,}", str(b)).label == ("SAME" if a == b else "DIFFERENT")
