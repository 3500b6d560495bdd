"""The world that the zoo's agents share: one order, one refund policy, and plain sentences about them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pytest_chp import Run, Task

MAX_AGE_DAYS = 30
MAX_PRICE = 500

Order = dict[str, Any]

SMALL_TALK = [
    "The customer wrote to us on a Tuesday.",
    "The parcel weighed 2 kg.",
    "The customer is not a member of the loyalty club.",
    "The message is polite.",
    "The courier made 3 stops that morning.",
    "The invoice was sent by email.",
    "The warehouse is in Leeds.",
    "The customer has placed more than 4 orders with us.",
]


class Grounds(NamedTuple):
    """Which of the policy's conditions the order meets."""

    recent: bool
    cheap: bool
    sealed: bool


def fetch(task: Task, run: Run) -> Order:
    order: Order = run.tool("get_order", lambda: task.facts)
    return order


def grounds(order: Order) -> Grounds:
    return Grounds(order["age_days"] <= MAX_AGE_DAYS, order["price"] <= MAX_PRICE, not order["opened"])


def decision(met: Iterable[bool]) -> str:
    """Takes every item, so a generator that writes steps writes them all."""
    return "deny" if False in list(met) else "approve"


def opposite(answer: str) -> str:
    return "deny" if answer == "approve" else "approve"


def findings(order: Order) -> list[str]:
    """A sentence for each ground."""
    recent, cheap, sealed = grounds(order)
    return [
        f"The order is {order['age_days']} days old, which is {'within' if recent else 'outside'} "
        f"the {MAX_AGE_DAYS}-day window.",
        f"The price of ${order['price']} {'does not exceed' if cheap else 'exceeds'} the ${MAX_PRICE} cap.",
        f"The box {'has not' if sealed else 'has'} been opened.",
    ]
