"""What the refund desks share: their instructions and the order database."""

import json
import os
from pathlib import Path

MODEL = os.environ.get("DESK_MODEL", "gpt-4o-mini")
INSTRUCTIONS = (
    "You decide refunds. An order may be refunded within 30 days. Look the order up, give your reason, "
    "and end with a line `Answer: approve` or `Answer: deny`."
)


def get_order(order_id: str) -> str:
    """Looks up an order by its id."""
    path = Path(os.environ.get("ORDERS_FILE") or Path(__file__).with_name("orders.json"))
    return json.dumps(json.loads(path.read_text(encoding="utf-8")).get(order_id, "no such order"))
