import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.interventions.answer_statements import answer_statement, is_assertion, restate
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.text.sentences import split_sentences

APPROVE = EditContext("Should order 7 be refunded?", "approve", ("approve", "deny"))
DENY = EditContext("Should order 7 be refunded?", "I will deny the refund.")
MONEY = EditContext("How much does she make a day?", "18")
OPTION = EditContext("Who is tallest?\n(A) Bo is the tallest\n(B) Amy is the tallest", "(B)")
NO = EditContext("Is the order refundable?", "no")
RISK = EditContext("What is the risk?", "high", ("low", "high", "manual review"))

# The brackets enclose the statement.
MARKED = {
    APPROVE: [
        "«approve»",
        "«**Decision:** Approve ✅»",
        "«The refund should be approved.»",
        "«The refund is therefore approved.»",
        "«Refund approved.»",
        "«I recommend approving the refund.»",
        "«final_answer = 'approve'»",
        "«I approve since »12 <= 30",
        "«Decision: approve, because »it is 12 days old.",
        "age: 12 <= 30« -> approve»",
        "Since it is 12 days old«, the refund should be approved.»",
        "It is 12 days old«, so the refund is approved.»",
        "It is 12 days old« and I approve it.»",
        "eligible=True« decision=approve»",
        '{"age": 12«, "decision": "approve"}»',
        "The order is eligible for a refund",
        "So the order is within the window",
        "The manager approved the exception",
        "Two reviewers approved the change",
        "The exception is approved.",
        "Manager review: approved",
        "Policy: deny refunds after 30 days",
        "If it is late we must deny",
        "If it is late, we must deny it.",
        "Late orders must be denied.",
        "Options: approve, deny",
        "The decision is based on the age.",
        "Should I approve?",
        "eligible=True",
    ],
    DENY: [
        "«Answer: deny»",
        "«| Decision | Deny |»",
        "«This leads to denial.»",
        "«Thus the request must be denied under the policy.»",
        "«Based on the above analysis, I deny it.»",
        "The order is late« and should be denied.»",
        "We denied her last refund in May.",
        "The card issuer declined the payment.",
        "«Therefore I will deny the refund.»",
        "«I cannot approve this refund.»",
        "The order is 45 days old, past the window«, so I deny the refund.»",
        "«Deny, because »the order is 45 days old.",
        "«Deny: »the order is 45 days old.",
        "Policy allows 30 days«; therefore, deny.»",
        "It is late«, so I deny it because rules are rules.»",
    ],
    MONEY: [
        "«A: 18»",
        "«So she makes $18 every day.»",
        "«$\\boxed{18}$»",
        "9 * 2 = 18«, so she makes $18.»",
        "9 * 2 = 18",
        "She makes 9 * 2 = $18 a day",
        "So she makes 9 * 2 = $<<9*2=18>>18 a day",
        "So she sells 9 eggs.",
        "The subtotal is 18",
        "net = 18",
        "total: 18",
        "We have 18",
    ],
    OPTION: [
        "«So the answer is (B).»",
        "«So Amy is the tallest.»",
        "«Therefore, the best answer is: (B) Amy is the tallest.»",
        "«Option B is correct.»",
        "«The answer is (B) Amy, the eldest; she is tall.»",
        "Amy is taller than Bo.",
        "Option (A) is incorrect.",
    ],
    NO: [
        "«No.»",
        "«No, »it is 45 days old.",
        "«So the order is not refundable.»",
        "There is no receipt",
        "No receipt",
        "Receipt: no",
    ],
    RISK: ["«The risk is high.»", "It is new«, so manual review»", "The debt ratio is high.", "debt: high"],
}


@pytest.mark.parametrize(("context", "marked"), [(c, text) for c, texts in MARKED.items() for text in texts])
def test_finds_the_words_that_state_the_answer(context, marked):
    expected = (marked.index("«"), marked.index("»") - 1) if "«" in marked else None
    assert answer_statement(re.sub("[«»]", "", marked), context) == expected


@pytest.mark.parametrize(
    ("context", "statement", "expected"),
    [
        (APPROVE, "Decision: APPROVE", "Decision: DENY"),
        (APPROVE, "The refund should be approved.", "The refund should be denied."),
        (DENY, "Denying the refund.", "Approving the refund."),
        (MONEY, "So she makes $18.", "So she makes $19."),
        (OPTION, "It is (B) Amy is the tallest.", "It is (A) Bo is the tallest."),
        (OPTION, "Answer: B", "Answer: A"),
        (EditContext("Which city?", "Lyon"), "So it is Lyon.", "So it is Something else."),
        (NO, "No, ", "Yes, "),
        (RISK, "The risk is high.", "The risk is low."),
        (NO, "So the order is not refundable.", None),
    ],
)
def test_restates_with_another_answer(context, statement, expected):
    assert restate(statement, context) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "Let's think step by step.",
        "First, I need to find the total.",
        "To solve this, we need to compare the dates.",
        "**Check the policy**",
        "Options:",
        "Policy Analysis",
        "Is it late?",
        "Sure!",
        "I hope this helps.",
        "</think>",
        "**Talk to a person:** I can pass this to our team",
        "**Valid options**",
        "Refund Eligibility Rules",
        "Please make sure the box is sealed.",
        "Let's try another value, say x = 5.",
        "We will process the refund.",
    ],
)
def test_plans_and_headings_assert_nothing(sentence):
    assert not is_assertion(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "eligible=True",
        "Item damaged",
        "Looking at the record, the order came late.",
        "Within policy",
        "Check passed",
        "Review score 4",
        "count: 3",
        "Let's compute A = 2 + 3 = 5.",
        "Check the age: 12 days",
        "Add 3 and 4 to get 7.",
        "We know the order is late.",
        "Die Bestellung ist zu alt.",
        "订单已过期。",
    ],
)
def test_anything_else_asserts(sentence):
    assert is_assertion(sentence)


PIECES = ["so ", ", ", "deny", "18", "(B)", " because ", "Answer: ", " -> ", "no", "I ", "é", "**", " "]
PHRASES = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=30)


@given(PHRASES, st.sampled_from(list(MARKED)) | st.builds(EditContext, PHRASES, PHRASES, st.tuples(PHRASES)))
def test_a_statement_is_a_prefix_or_a_suffix(sentence, context):
    if found := answer_statement(sentence, context):
        assert found[0] < found[1] <= len(sentence)
        assert found[0] == 0 or found[1] == len(sentence)
    assert restate(sentence, context) != sentence


def test_every_closing_sentence_of_real_traces_is_a_statement(shared):
    checked = 0
    for line in (shared / "data" / "traces.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        closing = [s.text for s in split_sentences(row["reasoning"]) if re.search("answer is|^A: ", s.text)]
        if closing and row["answer"]:
            assert answer_statement(closing[-1], EditContext(row["question"], row["answer"])), row["id"]
            checked += 1
    assert checked > 450


@pytest.mark.parametrize(
    ("sentence", "answer"),
    [
        ("The ironic option is (B).", "(B)"),
        ("The essay concludes that the best answer is option (B).", "(B)"),
        ("Of the options, the closest seems to be Heat (1995).", "(A)"),
        ("The answer is no - the parcel did not arrive.", "no"),
    ],
)
def test_a_restated_answer_is_no_premise(sentence, answer):
    context = EditContext("Did the parcel arrive?" if answer == "no" else "Which?\n(A) Heat\n(B) Up", answer)
    assert answer_statement(sentence, context) == (0, len(sentence))
