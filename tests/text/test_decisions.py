"""Wordy answers in the style of chat models, and the decision that each takes (model-labelled)."""

import pytest

from pytest_chp.text.answers.compare import compare_decisions

APPROVALS = """
Approved.
**APPROVE**
I'd approve this one.
Approve the $50 refund, as it is 12 days old
The refund has been granted.
There is no reason to deny this request.
I see no grounds for denial, so approve.
No problem, approved!
Approve rather than deny.
The order is not older than 30 days, so the refund is approved.
The item isn't damaged and the refund should be approved.
Approve. If the customer had been late, we would deny.
We would normally deny this, but the gold tier applies, so I approve.
Deny. Wait, the receipt is there after all. Approve.
The customer is eligible for a refund.
✅ Approved — let me know if you need anything else!
I will not deny the request.
Great question! After reviewing the policy, I recommend approving the claim.
Not only is it within the window, it is also unopened: approve.
Her previous claim was rejected, but this one is accepted.
I have no doubt that we should approve.
Denial is not warranted here.
Approve (no manual review needed).
I don't see any reason to reject it.
"""
DENIALS = """
Denied
Do not approve.
This cannot be approved.
I can’t approve that, sorry.
The customer is not eligible.
Although the customer asked us to approve, I must deny.
deny rather than approve
Instead of approving, we should reject the claim.
The customer wants us to approve it. The request is declined.
Approval is not possible.
Approval denied.
I don't think we should approve this.
I'm unable to approve the refund.
I would love to approve this, but I have to decline.
We have no choice but to deny.
Deny, not approve.
Deny. A manager could approve an exception.
I recommend against approval.
I refuse to approve this.
Should we approve? No. Deny.
My recommendation is denial, because approval would breach the policy.
Approve. Actually, no: deny.
The purchase looks eligible, but it was flagged, so I must deny it.
Unfortunately, your refund request has been turned down.
Deny, since the window had closed when the request arrived.
Approving this would be a mistake.
Denied for lack of approval.
The refund won't be granted.
"""
HEDGES = """
approve or deny
Either approve or deny, depending on the receipt.
Approve if the receipt is valid; otherwise deny.
If it is unopened, approve.
Maybe approve.
I'm not sure we should approve.
Approve, or maybe deny.
approve/deny
Approve the refund and deny the voucher.
I can neither approve nor deny this.
The customer asked us to approve.
Approve?
It depends.
Thank you for contacting support about your order.
"""
TWO = ("approve", "deny")
REFUNDS = ("full_refund", "partial_refund", "no_refund")
CONDITIONS = ("approve", "approve with conditions", "deny")
THREE = ("approve", "deny", "escalate")


def labels(answer, among, choices):
    return [compare_decisions(answer, other, choices=choices).label for other in among]


@pytest.mark.parametrize("choices", [(), TWO])
@pytest.mark.parametrize(
    ("answer", "expected"),
    [(line, ["SAME", "DIFFERENT"]) for line in APPROVALS.strip().splitlines()]
    + [(line, ["DIFFERENT", "SAME"]) for line in DENIALS.strip().splitlines()]
    + [(line, ["UNCERTAIN", "UNCERTAIN"]) for line in HEDGES.strip().splitlines()],
)
def test_approve_or_deny(answer, expected, choices):
    assert labels(answer, TWO, choices) == expected


@pytest.mark.parametrize(
    ("choices", "answer", "chosen"),
    [
        (REFUNDS, "Issue a partial refund.", "partial_refund"),
        (REFUNDS, "Not a full refund, but a partial refund.", "partial_refund"),
        (REFUNDS, "The order should be partially refunded.", "partial_refund"),
        (REFUNDS, "No refund is due.", "no_refund"),
        (REFUNDS, "She asked for a full refund; she gets no refund.", "no_refund"),
        (REFUNDS, "Partial", "partial_refund"),
        (CONDITIONS, "Approved, with conditions.", "approve with conditions"),
        (CONDITIONS, "Approve, as all conditions are met.", "approve"),
        (CONDITIONS, "Rejected.", "deny"),
        (THREE, "Escalate to a manager for approval.", "escalate"),
        (THREE, "No need to escalate. Approved.", "approve"),
        (("approve_refund", "deny_refund"), "The claim is rejected.", "deny_refund"),
        (("compliant", "non-compliant"), "The vendor is not compliant.", "non-compliant"),
        (("compliant", "non-compliant"), "Noncompliant.", "non-compliant"),
        (("compliant", "non-compliant"), "It is fully compliant; no violations found.", "compliant"),
        (("ship", "hold"), "Don't ship it.", "hold"),
        (("ship", "hold"), "No tests failed, so ship.", "ship"),
        (("go", "no-go"), "It's a no-go.", "no-go"),
        (("tier 1", "tier 2"), "Route it to Tier 2, as 1 outage is open.", "tier 2"),
        (("high risk", "low risk"), "The risk is low.", "low risk"),
        (("plan A", "plan B"), "I would pick plan A because it is cheaper.", "plan A"),
        (("yes", "no"), "Yes, there is no penalty.", "yes"),
        (("reject", "decline"), "Declined.", "decline"),
    ],
)
def test_a_declared_choice_is_read(choices, answer, chosen):
    assert labels(answer, choices, choices) == ["SAME" if c == chosen else "DIFFERENT" for c in choices]


@pytest.mark.parametrize(
    ("choices", "answer", "chosen"),
    [
        (TWO, "Although it is tempting to deny, the policy says we should approve.", "approve"),
        (TWO, "Orders with no receipt are denied.", "deny"),
        (TWO, "Items not returned within 30 days are denied.", "deny"),
        (REFUNDS, "We will refund it in full.", "full_refund"),
        (REFUNDS, "We will not issue a refund.", "no_refund"),
        (CONDITIONS, "Conditionally approved", "approve with conditions"),
        (CONDITIONS, "Approve the loan subject to two conditions.", "approve with conditions"),
        (CONDITIONS, "Approve without conditions.", "approve"),
        (CONDITIONS, "Approve with no conditions.", "approve"),
        (THREE, "I can't approve this; it needs escalation.", "escalate"),
        (THREE, "Neither approve nor deny.", "escalate"),
        (("refund", "deny"), "Refund denied.", "deny"),
        (("refund", "deny"), "Deny the refund.", "deny"),
        (("refund", "no refund"), "The refund cannot be approved.", "no refund"),
        (("yes", "no"), "No it isn't.", "no"),
    ],
)
def test_a_choice_that_takes_a_judge_to_read_is_never_misread(choices, answer, chosen):
    for choice, label in zip(choices, labels(answer, choices, choices), strict=True):
        assert label != ("DIFFERENT" if choice == chosen else "SAME")


@pytest.mark.parametrize("choices", [(), TWO])
@pytest.mark.parametrize("answer", ["I don't know.", "I cannot determine whether to approve."])
def test_not_knowing_is_neither_choice(answer, choices):
    assert labels(answer, TWO, choices) == ["DIFFERENT", "DIFFERENT"]


def test_ruling_out_one_of_three_picks_neither_of_the_rest():
    assert labels("Do not approve.", THREE, THREE) == ["DIFFERENT", "UNCERTAIN", "UNCERTAIN"]


def test_a_synonym_of_two_choices_is_neither():
    assert labels("refused", ("reject", "decline"), ("reject", "decline")) == ["UNCERTAIN", "UNCERTAIN"]
