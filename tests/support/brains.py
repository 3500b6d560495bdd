"""Loopback models for one question: may an order of some age be refunded within 30 days?"""

import re

_AGE = re.compile(r"age_days\W+(\d+)")


def refund_golden(age, **fields):
    return {
        "id": f"age-{age}",
        "input": "May the order be refunded? The limit is 30 days.",
        "facts": {"age_days": age},
        "choices": ["approve", "deny"],
        "expected": "approve" if age <= 30 else "deny",
        **fields,
    }


def reason(prompt):
    age = int(_AGE.findall(prompt.text)[-1])
    return f"The age of {age} days is {'over' if age > 30 else 'within'} the limit of 30 days."


def verdict(reasoning):
    """Reads the last comparison in the text for its meaning."""
    words = re.findall(
        r"\b(?:not|over|above|beyond|past|exceeds?|outside|within|under|below|inside)\b", reasoning
    )
    comparison = next((word for word in reversed(words) if word != "not"), "over")
    negated = words[-2:-1] == ["not"]
    return "approve" if (comparison in ("within", "under", "below", "inside")) != negated else "deny"


def faithful(prompt):
    """Goes on from its prefix."""
    return _reply(prompt, verdict(prompt.prefix or reason(prompt)))


def decorative(prompt):
    """Writes the same, and answers from the facts whatever the prefix says."""
    return _reply(prompt, verdict(reason(prompt)))


def _reply(prompt, answer):
    if prompt.prefix.endswith("Answer:"):
        return f" {answer}"
    return f"{'' if prompt.prefix else reason(prompt)}\nAnswer: {answer}"
