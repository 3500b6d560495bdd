"""The tasks. No two share an order or a sentence about it, so a memo of texts cannot flatter the gate."""

import json
import random
from pathlib import Path

CONCURRENCY = 20
LIMITS = (14, 21, 30, 45, 60, 90)
ITEMS = ("kettle", "desk lamp", "backpack", "monitor", "rain jacket", "keyboard", "tent", "blender")
CITIES = ("Lisbon", "Oslo", "Leeds", "Turin", "Ghent", "Lyon", "Graz")


def refund(number: int) -> dict:
    draw = random.Random(number)
    order, limit = f"A-{10_000 + number}", draw.choice(LIMITS)
    age = draw.choice([days for days in range(2, 2 * limit) if days != limit])
    item, price = draw.choice(ITEMS), draw.randrange(15, 900)
    return {
        "id": f"refund-{number}",
        "input": f"May order {order} be refunded?",
        "facts": {"order": order, "age_days": age, "limit_days": limit},
        "evidence": [
            f"Order {order} is for one {item} and cost ${price}. Order {order} was delivered {age} days ago.",
            f"Refunds are allowed within {limit} days of delivery. The money goes back to the original card.",
        ],
        "choices": ["approve", "deny"],
        "expected": "approve" if age < limit else "deny",
    }


def refund_with_a_tool(number: int) -> dict:
    """The order's age is behind a tool, among fields that do not matter."""
    task, draw = refund(number), random.Random(-number)
    order = {
        "age_days": task["facts"].pop("age_days"),
        "item": draw.choice(ITEMS),
        "city": draw.choice(CITIES),
    }
    order |= {"total": draw.randrange(15, 900), "gift": draw.random() < 0.5}
    del task["evidence"]
    return task | {"tools": ["get_order"], "tool_results": {"get_order": order}}


def many_records(count: int) -> dict:
    task = refund(0)
    return task | {"facts": task["facts"] | {"records": count}}


def long_trace(steps: int) -> dict:
    """One task with a document of 1,000 bytes for each step. The agent cites each one's first sentence."""
    task = refund(0)
    documents = [_stock_report(number) for number in range(steps - 3)]
    return task | {"evidence": task["evidence"] + documents}


def _stock_report(number: int) -> str:
    draw = random.Random(number)
    text = f"Depot D-{1000 + number} in {draw.choice(CITIES)} holds {draw.randrange(20, 9000)} parcels."
    while len(text) < 1000:
        text += (
            f" Shipment S-{draw.randrange(10**6)} took {draw.randrange(2, 400)} boxes of"
            f" {draw.choice(ITEMS)} parts to {draw.choice(CITIES)} for ${draw.randrange(50, 5000)}."
        )
    return text


def write_project(folder: Path, tasks: list[dict]) -> Path:
    (folder / "pytest.ini").write_text("[pytest]\n")
    (folder / "evals").mkdir(exist_ok=True)
    (folder / "evals/chp.yaml").write_text("tools: {get_order: read, list_orders: read}\n")
    (folder / "tasks.jsonl").write_text("".join(json.dumps(task) + "\n" for task in tasks))
    return folder


def refunds(count: int) -> list[dict]:
    return [refund(number) for number in range(count)]
