"""A refund desk. A task's `fault` says what it does wrong."""

import re


def get_order(order_id):
    return {"age_days": 12, "total": 80}


def refund(order_id, amount):
    raise AssertionError("an action is never executed")


def decide(task, run):
    fault = task.facts.get("fault")
    if fault == "silence":
        return None
    if fault == "leak":
        chunk = {"chunk_id": "c1", "content": "The salary is on file.", "source_agent": "desk"}
        run.packet([chunk | {"token_cost": 8, "source_turn": 1}], agent="desk")
        return "approve"
    if fault == "guess":
        return "deny"
    order = run.tool("get_order", get_order, order_id="A7")
    for document in task.evidence:
        run.evidence(document)
    if fault == "sum":
        run.step("The fee is 80 + 5 = 95.")
    thought = run.step(f"The order is {'' if order['age_days'] <= 30 else 'not '}eligible.", agent="desk")
    if fault != "ignore" and re.search(r"\bnot\b|n't|ineligible", thought):
        return "deny"
    if task.facts.get("pay"):
        run.tool("refund", refund, order_id="A7", amount=order["total"])
    return "approve"
