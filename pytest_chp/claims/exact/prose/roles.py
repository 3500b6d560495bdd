"""A post that has one holder, given to another: "The CEO of Acme is Tom Baker"."""

import re

from pytest_chp.claims.rulings import Question, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.patterns import lazy_pattern

_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}"
_POST = rf"(?P<post>(?:CEO|CFO|CTO|president|chair|mayor|capital|headquarters) of {_NAME})"
_HOLDINGS = (
    lazy_pattern(rf"The {_POST} is (?P<holder>{_NAME})\.?"),
    lazy_pattern(rf"(?P<holder>{_NAME}) is the {_POST}\.?"),
)
_PRONOUNS = {"He", "She", "It", "This", "That", "Who"}


def rule_on_role(question: Question) -> Ruling | None:
    if not (claimed := _holding(question.claim)):
        return None
    words = set(claimed["holder"].split())
    for passage in question.passages:
        stated = None if passage.source.by_user else _holding(passage.text)
        if not stated or stated["post"] != claimed["post"]:
            continue
        where = passage.source.span_id
        if stated["holder"] == claimed["holder"]:
            return Ruling(Support.SUPPORTED, f'{where} says "{passage.text}"', [passage])
        # A name that the evidence has anywhere may be a successor's, or another name for the holder.
        if not any(word in source.text for word in words for source in question.sources):
            reason = f"the claim has {claimed['holder']}, but {where} has {stated['holder']}"
            return Ruling(Support.CONTRADICTED, reason, [passage])
    return None


def _holding(sentence: str) -> re.Match[str] | None:
    found = (pattern.fullmatch(sentence.strip()) for pattern in _HOLDINGS)
    return next((match for match in found if match and match["holder"] not in _PRONOUNS), None)
