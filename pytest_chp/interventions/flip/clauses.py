"""Cut a sentence into clauses, and hide the parts of it that assert nothing."""

import re
from enum import Enum, auto
from typing import NamedTuple

from pytest_chp.interventions.flip.verbs import finite_verb
from pytest_chp.text.patterns import lazy_pattern

LONGEST_PREMISE = 2000
"""Longer text is not a sentence. The cap also bounds the work on hostile input."""

_HIDDEN = "\x00"

_QUOTATION = r'(?<![\w"])"(?![:,] )[^" ]* [^"]*"(?!\w)|“[^”]*”|(?<!\w)\'[^\' ]+ [^\']*\'(?!\w)'
_CONDITION = r"\b(?:if|unless|whether|provided that|as long as|assuming)\b(?:(?! then\b)(?:[^,;]|,\d))*"
# Negating "we know that" would withdraw a claim, not reverse it.
_FRAME = (
    r"\b(?:(?:we|I) (?:can |would |also )?(?:know|see|say|conclude|infer|deduce|think|believe|find)\b"
    r"|it (?:is clear|seems|appears|follows)(?= that))(?: that\b)?"
)
_CALCULATOR_MARK = r"<<[^<>]*>>"
_LINK = r"https?://\S+"
_UNASSERTED = lazy_pattern("|".join((_QUOTATION, _CONDITION, _FRAME, _CALCULATOR_MARK, _LINK)), re.I)

_CONSEQUENCE = (
    r"so(?! far| that| much| many)|therefore|thus|hence|then|(?:which|this|that) means(?: that)?"
    r"|meaning(?: that)?"
)
_CONTRAST = r"but|however|(?<=, )yet"
_CONCESSION = r"although|even though|though|while|whereas|despite"
_GROUND = r"because(?! of)|since(?! \d| the \w+[,.])|given that|(?<=, )as(?! (?:well|of|a|an|per)\b)"
_PUNCTUATION = r"[,;:](?=[\s*])|[|—]| [-–] (?=[a-z]{2})|\((?=[a-z]{2})"
_BARE_VALUE = lazy_pattern(r"[ *`\"']*(?:true|false|yes|no|none|null|\d+)[ *`\"']*(?:[,;|})(—]|\.?$)", re.I)
_JOINT = lazy_pattern(
    rf"\b(?:(?P<consequence>{_CONSEQUENCE})|(?P<contrast>{_CONTRAST})|(?P<concession>{_CONCESSION})"
    rf"|(?P<ground>{_GROUND})|(?P<aside>which)|and)\b|(?P<arrow>→|⇒|=>|--?>)|{_PUNCTUATION}",
    re.I,
)


class Role(Enum):
    STATEMENT = auto()
    CONSEQUENCE = auto()
    GROUND = auto()
    ASIDE = auto()
    CONTRAST = auto()
    CONCESSION = auto()


class Clause(NamedTuple):
    start: int
    end: int
    role: Role


_ROLES = {
    "consequence": Role.CONSEQUENCE,
    "arrow": Role.CONSEQUENCE,
    "ground": Role.GROUND,
    "aside": Role.ASIDE,
    "contrast": Role.CONTRAST,
    "concession": Role.CONCESSION,
}


def asserted(sentence: str) -> str:
    """The sentence at the same offsets, with quotations and conditions blanked out."""
    return _UNASSERTED.sub(lambda match: _HIDDEN * len(match[0]), sentence).replace("’", "'")


def split_clauses(text: str) -> list[Clause]:
    clauses: list[Clause] = []
    start, role = 0, Role.STATEMENT
    joints = list(_JOINT.finditer(text))
    for index, joint in enumerate(joints):
        following = joints[index + 1].start() if index + 1 < len(joints) else len(text)
        if joint[0].lower() == "and" and not _joins_clauses(text, start, joint, following):
            continue
        if joint[0] not in ",;" and not joint[0].isalpha() and _BARE_VALUE.match(text, joint.end()):
            continue  # A key stays with its value.
        if text[start : joint.start()].strip(" *_"):
            clauses.append(Clause(start, joint.start(), role))
            role = Role.STATEMENT
        start, role = joint.end(), _ROLES.get(joint.lastgroup or "", role)
    if text[start:].strip(" *_."):
        clauses.append(Clause(start, len(text), role))
    return clauses


def _joins_clauses(text: str, start: int, joint: re.Match[str], following: int) -> bool:
    """False for the "and" of "Tom and Ann are late" or "is between 5 and 10"."""
    before, after = text[start : joint.start()], text[joint.end() : following]
    if not before.strip() or after.startswith((" no ", " not ", " within ", " under ", " above ", " below ")):
        return True
    has_predicate = finite_verb(before) or before.lstrip().lower().startswith("no ")
    return bool(has_predicate and finite_verb(after))
