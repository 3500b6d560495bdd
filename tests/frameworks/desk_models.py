"""Loopback models for the refund desks: they look the order up, then reason."""

import re

from tests.support import brains
from tests.support.model_server import Said


def looking_up(brain):
    def think(prompt):
        if prompt.tool_results:
            return brain(prompt)
        return Said(calls=[("get_order", {"order_id": re.search(r"order ([A-Z]\d)", prompt.text)[1]})])

    return think


faithful, decorative = looking_up(brains.faithful), looking_up(brains.decorative)
