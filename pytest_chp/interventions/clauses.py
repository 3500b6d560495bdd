"""Divide an English sentence into clauses, and keep edits out of what it only quotes."""

import re
from collections.abc import Callable
from enum import Enum, auto

from msgspec import Struct

from pytest_chp.interventions.vocabulary import (
    AUXILIARIES,
    FAVOURABLE,
    HIGHER,
    LOWER,
    OPPOSITES,
    PAST,
    UNFAVOURABLE,
    any_of,
    third_person,
)
from pytest_chp.text.language import is_english
from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, NEGATORS, word_set, words_of

LONGEST_SENTENCE = 4000

VERDICT = any_of({*OPPOSITES, *FAVOURABLE, *UNFAVOURABLE} - {"even", "no"})
COMPARISON = any_of(words for words in HIGHER | LOWER if words[0].isalpha())
SIGN = r"(?<![-=<>])(?:[<>]=?|[≤≥]|\\[lg]eq?\b)(?![=<>]|/?[a-z]+>)"
PREPOSITION = r"(?:of|in|on|at|to|for|from|with|by|under|between|about|as)\b"
DETERMINER = r"(?:the|an?|this|these|those|his|her|its|our|their|your|my)\b"

_ALSO_FOREIGN = word_set(
    "a an am is was do of to for i we he her had will been be my no non are has over under"
)
_ENGLISH = {word for word in {*FILLERS, *NEGATORS, *OPPOSITES, *FAVOURABLE, *UNFAVOURABLE} if len(word) > 2}
_ENGLISH |= {
    *HIGHER,
    *LOWER,
    *map(third_person, PAST),
    *word_set("it than which what should must how amount days hours times half"),
}
_ENGLISH -= _ALSO_FOREIGN
_ENGLISH_FORM = lazy_pattern(r"[a-z]{3}(?<!h)ed\b|\b(?:is an?|[Ss]ince|[Bb]ecause|[Tt]herefore|[Tt]hus)\b")
_LABELLED_VALUE = lazy_pattern(r"[\w ]{1,40}[:=] ?\S+")
_MOST_READ = 300

_QUOTED = lazy_pattern(
    r"""(?<!\w)"[^"]+"(?!\w)|“[^”]*”|(?<!\w)'[^']+'(?!\w)|`[^`]+`|https?://\S+|<<[^<>]*>>"""
    r"|\$(?![\d. ])[^$]+\$(?!\d)|\\\(.*?\\\)|\([A-Z]\)|\(-?\d+(?:, ?-?\d+)+\)|[\ue000-\uf8ff]"
)
_FIRST_MARK = 0xE000
MARK = r"[\ue000-\uf8ff]"
"""What stands for a quotation while the words around it are edited."""


class Role(Enum):
    """How a clause hangs on the one before it."""

    MAIN = auto()
    CONSEQUENCE = auto()
    REASON = auto()
    CONTRAST = auto()
    ADDITION = auto()
    COMMENT = auto()


class Clause(Struct, frozen=True):
    role: Role
    lead: str
    """The words that join it on and set the scene, such as ", so in this case, "."""
    text: str


_SUBJECT = rf"(?:{DETERMINER}|(?:it|he|she|they|we|there|that|no)\b|(?-i:[A-Z])|\W?\d)"
_JOINTS = {
    Role.CONSEQUENCE: (
        rf"(?:[,;] (?:and )?so|,? (?:and )?so(?= {_SUBJECT})|(?:[,;]|,? and) (?:therefore|thus|hence),?"
        r"|, (?:which means|meaning)(?: that)?) | ?(?:-+>|=>|[→⇒]) ?"
    ),
    Role.REASON: rf",? because (?!of)|(?:,? since|, as) (?={_SUBJECT})| \((?=[^(),]+$)",
    Role.CONTRAST: r"[,;]? but ",
    Role.ADDITION: r"; |,? and ",
    Role.COMMENT: (
        r", which | which (?=is|exceeds)|, (?=(?:mak|caus|lead|result|indicat|suggest|allow)ing )"
        rf"|(?<!limit)(?<!imum): | [-–—] (?=[a-z]{{2}})|—|, (?=(?:not |well |just )?{COMPARISON})"
        rf"|, (?={VERDICT}\W*$)"
    ),
}
_JOINT = lazy_pattern("|".join(f"(?P<{role.name}>{joint})" for role, joint in _JOINTS.items()), re.I)
_OPENS_WITH_REASON = lazy_pattern(
    r"((?:(?:so|but|and|now|however),? )?(?:since|because) )(.+?), (?!which|and )", re.I
)
# Negating "we know that" would withdraw a claim, not reverse it.
_LEAD = lazy_pattern(
    r"(?:[^\w$€£\\(\ue000-\uf8ff-]++|(?:so|therefore|thus|hence|then|now|but|and|also|however|finally)\b"
    r"|(?:additionally|clearly|similarly|actually|indeed|here|first|next|overall|moreover|furthermore),"
    r"|(?:at|in|on|from|after|according to|based on|under|per) (?:(?! (?:is|are|was|has) )[^,]){1,50}, "
    r"|(?:this|that|it) (?:means|implies|follows|suggests|indicates|shows|tells us)(?: that)? (?=\w+ \w+)"
    r"|(?:we|i) (?:also |can )?(?:know|see|conclude|infer|deduce) that |(?:the|a) (?:(?!not"
    r"|no )[^ ,]+ ){1,8}?"
    r"(?:states|says|shows|suggests|indicates|explains|mentions|think|assume) that )*",
    re.I,
)
_LABEL = lazy_pattern(r"\W*(?:[^\W\d][\w'-]* ){0,3}[^\W\d][\w'-]*\**:\** +")
_ASSERTS = lazy_pattern(
    rf"{any_of({*AUXILIARIES, *PAST.values(), *map(third_person, PAST)})}|n't\b|{VERDICT}|{COMPARISON}"
    r"|[<>≤≥]",
    re.I,
)


def reads_as_english(sentence: str, question: str = "") -> bool:
    """It takes a word that only English has. For a terse step, an English question may vouch."""
    words, asked = set(words_of(sentence)), set(words_of(question[:_MOST_READ]))
    is_terse = _LABELLED_VALUE.fullmatch(sentence) or any(len(word) > 3 for word in words & asked)
    has_sign = bool(words & _ENGLISH or _ENGLISH_FORM.search(sentence) or (is_terse and asked & _ENGLISH))
    return has_sign and is_english(sentence)


@read_once
def hide_quotations(sentence: str) -> tuple[str, Callable[[str], str]]:
    """The sentence with a mark for each quotation, formula and piece of code, and a way to put them back."""
    hidden: dict[int, str] = {}

    def hide(found: re.Match[str]) -> str:
        hidden[code := _FIRST_MARK + len(hidden)] = found[0]
        return chr(code)

    return _QUOTED.sub(hide, sentence).replace("’", "'"), lambda text: text.translate(hidden)


def split_clauses(sentence: str) -> list[Clause]:
    """Leads and texts add up to the sentence. A label, as in "Age check: ", leads the first clause."""
    label = found[0] if (found := _LABEL.match(sentence)) else ""
    rest = sentence[len(label) :]
    if opening := _OPENS_WITH_REASON.match(rest):
        reasons = _split(opening[2], Role.REASON, label + opening[1])
        return reasons + _split(rest[opening.end() :], Role.CONSEQUENCE, ", ")
    return _split(rest, Role.MAIN, label)


def _split(text: str, role: Role, lead: str) -> list[Clause]:
    clauses, start = [], 0
    for joint in _JOINT.finditer(text):
        before, after = text[start : joint.start()], text[joint.end() :]
        # The "and" of "Ann and Bo are late" or "is between 5 and 10" joins no clauses.
        if joint[0].endswith(" and ") and (
            re.search("between|both", before) or not all(map(_ASSERTS.search, (before, after)))
        ):
            continue
        clauses.append(_clause(role, lead, before))
        role, lead, start = Role[str(joint.lastgroup)], joint[0], joint.end()
    return [*clauses, _clause(role, lead, text[start:])]


def _clause(role: Role, joint: str, text: str) -> Clause:
    lead = found[0] if (found := _LEAD.match(text)) else ""
    return Clause(role, joint + lead, text[len(lead) :])
