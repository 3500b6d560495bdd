"""Tell when a claim speaks of another case than the evidence's: a draft, a goal, a scenario."""

import re

from pytest_chp.claims.rulings import Question
from pytest_chp.text.patterns import lazy_pattern

_OPENS_A_CASE = lazy_pattern(
    r"(?:^|[.!?] )\W*(?:(?:now|but|and|so),? )?(?:scenario|hypothetical\w*|what if|suppose|imagine|pretend"
    r"|(?:let's )?say (?:that|you|we|the|it)|for (?:example|instance)|in theory)\b",
    re.I | re.M,
)
_HEADS_A_CASE = lazy_pattern(
    r"\b(?:draft|template|example|sample (?:\w+ )?(?:reply|message|output)|scenario|hypothetical|what-if"
    r"|criteria|checklist|definition of done|to-?do|goals?|objectives?|prerequisites|preconditions"
    r"|(?:target|desired|expected|intended|planned|projected|end|future) "
    r"(?:state|results?|outcomes?|values?|config\w*|behaviou?r|changes?)"
    r"|dry[- ]run|preview|simulat\w+|forecast for|projection)\b|^\W*(?:before|after|expected|target)\W*$",
    re.I,
)
# An opening phrase that moves the claim to another time, case or speaker.
_SHIFTS = lazy_pattern(
    r"\W*(?:(?:with(?:out)?|after|before|under|given"
    r"|besides|except|(?:apart|aside) from|other than|unlike|compared|during|between|upon|as soon as"
    r"|from(?=[^,]* on(?:wards?)?,)|(?:renew|extend|adjust|convert|prorat|round)ed"
    r"|(?!accord|regard|concern|look|check|review|read|us|go|search|examin|book|bill|meet|list|outgo|incom)"
    r"[a-z]{3,}ing)\b"
    r"(?! (?:check|review|look|verif|read|search|examin|that\b|this\b|the (?:record|data|fact|result)))"
    r"(?:(?!\b(?:is|are|was|were|has|have)\b)[^,:]){1,60},"
    r"|(?:in the (?:worst|best)[- ]case|(?:worst|best)[- ]case|at (?:the )?(?:latest|earliest|worst|best)"
    r"|(?:that|this|which) (?:leaves|makes|brings|takes|puts|pushes)"
    r"|ideally|hopefully|originally|initially|previously|formerly|eventually|normally)\b)",
    re.I,
)
_PERIOD = lazy_pattern(
    r"\W*(?:In|For|By|From|As of|Come) (?:the )?((?:next|last|this coming) \w+|(?:19|20)\d\d|Q[1-4]"
    r"|January|February|March|April|May|June|July|August|September|October|November|December)"
    r"\b(?! \d\d?\b)[^,]{0,30},"
)
_HEADS_AN_OFFER = lazy_pattern(
    r"\b(?:option|alternative|propos\w+|edits|changes|recommend\w+|suggest\w+|(?:I|we) (?:plan|intend))\b",
    re.I,
)
_ITEM = lazy_pattern(r"\s*(?:[-•+*>|]|\d{1,2}[.)])(?:\s|$)")


def is_another_case(question: Question) -> bool:
    claim = question.claim
    if (period := _PERIOD.match(claim)) and not any(period[1] in p.text for p in question.passages):
        return True
    return bool(_SHIFTS.match(claim)) or is_set_apart(claim, question.lead_up)


def is_on_offer(lead_up: str) -> bool:
    """Under a heading for a choice or a change, a line that names no record may be about the new thing."""
    return bool(_HEADS_AN_OFFER.search(_heading(lead_up)))


def is_set_apart(claim: str, lead_up: str) -> bool:
    """By a block quotation, a heading or the sentence that opens its paragraph."""
    lead_up = lead_up.replace("’", "'")
    line = lead_up.rpartition("\n")[2] + claim
    if line.lstrip().startswith(">") or _OPENS_A_CASE.search(line):
        return True
    return bool(_HEADS_A_CASE.search(_heading(lead_up)))


def _heading(lead_up: str) -> str:
    """The last sentence of the line that introduces this list or paragraph."""
    *lines, own = lead_up.split("\n")
    if label := re.match(r"[^:.]{1,40}:\W* ", own):
        return label[0]
    for line in reversed(lines):
        if line.strip() and not _ITEM.match(line):
            introduces = line.rstrip("* ").endswith((":", "follows.", "below.")) or line.startswith(
                ("#", "**")
            )
            return re.split(r"[.!?] ", line)[-1] if introduces else ""
    return ""
