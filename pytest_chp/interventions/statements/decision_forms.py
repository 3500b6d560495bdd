"""The inflections and the opposite of a one-word decision."""

import re

from pytest_chp.text.memo import read_once

_OPPOSED_VERBS = (
    "approve/deny accept/reject approve/decline grant/refuse allow/block permit/forbid deploy/hold "
    "proceed/stop pass/fail buy/sell ship/hold merge/block escalate/resolve authorize/deny"
)
_OPPOSED_WORDS = "yes/no true/false valid/invalid eligible/ineligible plausible/implausible"
VERBS = frozenset(re.split("[ /]", _OPPOSED_VERBS))
POLAR = frozenset({"yes", "no", "true", "false"})
APPROVALS = frozenset({"approve", "deny", "reject", "decline"})
PARTICIPLE = 1
_IRREGULAR = {"hold": "held", "buy": "bought", "sell": "sold", "forbid": "forbidden"}
_NOUNS = {"approve": "approval", "deny": "denial", "reject": "rejection", "accept": "acceptance"}


@read_once
def forms_of(verb: str) -> tuple[str, ...]:
    """The base, the participle, the gerund and the noun."""
    stem = (
        verb + verb[-1]
        if verb in ("stop", "ship", "permit", "forbid", "flag", "refer")
        else verb.removesuffix("e")
    )
    past = _IRREGULAR.get(verb) or re.sub(r"(?<![aeiou])y$", "i", stem) + "ed"
    return verb, past, stem + "ing", _NOUNS.get(verb, verb)


def opposite_of(word: str) -> str | None:
    pairs = (pair.split("/") for pair in f"{_OPPOSED_VERBS} {_OPPOSED_WORDS}".split())
    return next((pair[1 - pair.index(word)] for pair in pairs if word in pair), None)


def base_of(word: str) -> str:
    return next((verb for verb in VERBS if word in forms_of(verb)), word)
