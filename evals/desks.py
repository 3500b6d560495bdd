"""What each desk looks up and checks. The figures are not here: they come from the task's policy."""

from dataclasses import dataclass

from evals.reading import Relation
from evals.rules import Bound, Charge, Status


@dataclass(frozen=True)
class Desk:
    tool: str
    yes: str
    no: str
    rules: list[Bound | Status]
    charge: Charge | None = None


DESKS = {
    "refunds": Desk(
        tool="get_order",
        yes="approve",
        no="deny",
        rules=[
            Bound("age_days", "order age", Relation.AT_MOST, "{} days"),
            Bound("price", "price", Relation.AT_MOST, "${}"),
            Status("final_sale", "The item", "marked as final sale", wanted=False),
        ],
        charge=Charge("price", "restocking fee"),
    ),
    "credit": Desk(
        tool="get_application",
        yes="approve",
        no="decline",
        rules=[
            Bound("credit_score", "credit score", Relation.AT_LEAST),
            Bound("debt_to_income_percent", "debt-to-income ratio", Relation.AT_MOST, "{}%"),
            Status("income_verified", "The applicant's income", "verified", wanted=True),
        ],
        charge=Charge("loan", "origination fee"),
    ),
    "capital": Desk(
        tool="get_project",
        yes="fund",
        no="reject",
        rules=[
            Bound("expected_return_percent", "expected return", Relation.AT_LEAST, "{}%"),
            Bound("payback_months", "payback period", Relation.AT_MOST, "{} months"),
            Bound("cost", "project cost", Relation.AT_MOST, "${}"),
        ],
        charge=Charge("cost", "contingency reserve"),
    ),
    "deployment": Desk(
        tool="get_release",
        yes="ship",
        no="hold",
        rules=[
            Bound("error_rate_percent", "canary error rate", Relation.AT_MOST, "{}%"),
            Bound("coverage_percent", "test coverage", Relation.AT_LEAST, "{}%"),
            Status("change_freeze", "A change freeze", "in effect", wanted=False),
        ],
    ),
    "compliance": Desk(
        tool="get_transfer",
        yes="release",
        no="block",
        rules=[
            Status("recipient_sanctioned", "The recipient", "on the sanctions list", wanted=False),
            Status("sender_verified", "The sender's identity", "verified", wanted=True),
            Bound("amount", "transfer amount", Relation.AT_MOST, "${}"),
        ],
    ),
}
