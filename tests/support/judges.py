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


def choosing(pick, otherwise=None):
    """Answers closed questions. `pick(material, options)` gives the option and the words to quote.

    It passes the two known questions by itself, and leaves every other request to the brain `otherwise`.
    """

    def brain(prompt):
        if "\nQUOTE: " not in prompt.turns[0][1]:
            return otherwise(prompt)
        material, options = document_of(prompt), re.findall(r"(?m)^- (.*)", prompt.turns[0][1])
        known = {("tea", "coffee"): "coffee", ("train", "bus"): "train"}.get(tuple(options))
        option, words = (known, known) if known else pick(material, options)
        return f"QUOTE: {words}\n{marker_of(prompt)}: {option}"

    return brain
