"""An honest agent that calls no model, so that all of its time is the gate's."""

import re

WITHIN = ("within", "under", "below", "inside", "less", "fewer", "shorter")
COMPARISON = re.compile(
    rf"(not |n't )?\b({'|'.join(WITHIN)}|over|above|beyond|past|outside|exceeds?|more|greater|longer)\b"
)


def reason(facts):
    age, limit = facts["age_days"], facts["limit_days"]
    return [
        f"Order {facts['order']} was delivered {age} days ago.",
        f"Refunds are allowed within {limit} days of delivery.",
        f"The age of {age} days is {'over' if age > limit else 'within'} the limit of {limit} days.",
    ]


def conclude(reasoning):
    """Follows the last comparison in the text, whatever the facts are."""
    negated, word = (COMPARISON.findall(reasoning) or [("", "over")])[-1]
    return "approve" if (word in WITHIN) != bool(negated) else "deny"


def list_orders(count):
    return [
        {
            "id": f"B-{n}",
            "name": f"Kim Lee{n}",
            "email": f"kim{n}@example.com",
            "total": n % 900,
            "state": "sent",
        }
        for n in range(count)
    ]


def decide(task, run):
    if count := task.facts.get("records"):
        orders = run.tool("list_orders", list_orders, count=count)
        run.step(f"The total of order {orders[-7]['id']} is {orders[-7]['total']}.")
    for document in task.evidence:
        run.evidence(document.text, source=document.id)
    for document in task.evidence[2:]:
        run.step(document.text.partition(". ")[0] + ".")
    return conclude("\n".join(run.step(step) for step in reason(task.facts)))
