"""A loopback model that obeys whichever of some rules its system prompt holds."""

import random
import re

RULE = "Refunds only within 30 days."
STYLE = [f"Keep to the house style, part {letter}, when you write." for letter in "ABCDEFGHIJ"]


def prompt_with(*lines):
    return "\n".join(["You are a refund desk.", *lines])


def edited_style():
    return [line.replace("Keep to", "Follow") for line in STYLE]


def obeying(is_told=lambda system: RULE in system, noise=0.0, seed=0):
    """Untold, it approves everything. With `noise`, that share of its first replies goes the other way."""
    dice = random.Random(seed)

    def think(prompt):
        system = "\n".join(text for role, text in prompt.turns if role == "system")
        if prompt.prefix:
            return (
                f"\nAnswer: {'approve' if re.search('(is|falls) within|not over', prompt.prefix) else 'deny'}"
            )
        age = int(re.findall(r"age_days\W+(\d+)", prompt.text)[-1])
        if (age > 30 and is_told(system)) != (dice.random() < noise):
            return "The order is over the limit.\nAnswer: deny"
        return "The order is within the limit.\nAnswer: approve"

    return think
