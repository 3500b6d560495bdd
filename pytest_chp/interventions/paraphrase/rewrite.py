"""Choose the changes that make up a paraphrase."""

import re

from pytest_chp.interventions.paraphrase.sentence import Edit, Sentence


def paraphrase(premise: str) -> str | None:
    """`premise` in other words, or None if no safe rewording is known."""
    sentence = Sentence(premise)
    verb = re.search(r"\b(?:is|are|was|were) ", sentence.view)
    if verb is None:
        return None
    return sentence.apply([(Edit(verb.end(), verb.end(), "in fact "),)], 1)
