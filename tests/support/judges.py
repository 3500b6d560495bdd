"""Scripted judges, as brains for the loopback model."""

import json
import re


def marker_of(prompt):
    return re.search(r"VERDICT-\w+", prompt.turns[0][1])[0]


def document_of(prompt):
    return json.loads(prompt.turns[-1][1])


def judge(grade=None, rule=lambda item: "SUPPORTED"):
    """`grade` gives the verdict on a rubric's document, and `rule` the one on a claim's item."""

    def brain(prompt):
        document = document_of(prompt)
        words = [grade(document)] if "rubric" in document else map(rule, document["items"])
        return "\n".join(
            f"{marker_of(prompt)} {n} | {word} | So I read it." for n, word in enumerate(words, 1)
        )

    return brain
