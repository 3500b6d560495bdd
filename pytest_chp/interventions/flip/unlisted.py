"""Deny a short step whose verb is on no list, or that has none."""

from pytest_chp.interventions.flip.edits import Edit, cased_like, prepend
from pytest_chp.interventions.flip.negation import NEGATOR
from pytest_chp.interventions.flip.verbs import base_of
from pytest_chp.interventions.paraphrase.grammar import DETERMINER, PREPOSITION
from pytest_chp.interventions.paraphrase.lexicon import ADJECTIVE, COMMON_NOUN, NOUN, ONGOING, PARTICIPLE
from pytest_chp.text.patterns import lazy_pattern

_SUBJECT = rf"(?:(?i:the|this|these|our|their|his|her) )?(?:`[^`]+`|{NOUN})(?: {NOUN}){{0,2}}?"
_THIRD_PERSON = rf"(?!{PREPOSITION})[a-z]{{2,}}(?<![sui])s\b"
_LABELLED = lazy_pattern(r"[\w *-]{1,40}:\** (?=\**[a-z][a-z -]{1,30}\**\.?$)")
_QUALITY = lazy_pattern(
    rf"(?:{NOUN} ){{0,3}}?(?P<quality>(?:too |very )?(?i:{ADJECTIVE}|{PARTICIPLE}|{ONGOING}|spam|fraud)"
    r"(?=(?: up| down| behind)?\.?$)"
    r"|(?:in|on|at|out of) (?=[a-z]+\.?$))"
)
_UNIVERSAL = lazy_pattern(r"(?i:all|every|both)(?= \w+ \w)")
_SINGULAR = lazy_pattern(
    rf"(?!\w+[^sui]s \w+ \w+s\.?$)(?:(?i:this|that)|{_SUBJECT}(?<![^sui]s)) "
    rf"(?!{COMMON_NOUN}\.?$)(?P<verb>{_THIRD_PERSON})(?! of\b)"
    rf"(?=\.?$| (?:{DETERMINER}|{PREPOSITION}|\w+ly\b|\w+s\b|\w+ing\b|[A-Z]|{COMMON_NOUN}"
    rf"|{ADJECTIVE}|abroad|again|here|twice))"
)
_PLURAL = lazy_pattern(
    rf"(?!(?i:the|this) \w+(?<!s) \w+s \w+\.?$)(?:(?i:i|we|they)|{_SUBJECT}(?<=[^sui]s)) "
    rf"(?!{PREPOSITION}|{DETERMINER}|\w+(?:ing|ly|ed|s)\b)"
    rf"(?P<verb>[a-z]{{3,}})(?=\.?$| (?:{DETERMINER}|{PREPOSITION}|out\b|up\b|it\b|\w+(?:ly|s)\b"
    rf"|{COMMON_NOUN}))"
)
_PAST = lazy_pattern(rf"{_SUBJECT} (?={PARTICIPLE} {DETERMINER})")
_NOUN_PHRASE = lazy_pattern(
    rf"(?![A-Z]{{2}})(?:(?i:{ADJECTIVE}) {COMMON_NOUN}|{NOUN} (?:mismatch|error|bug|issue|customer))\.?$"
    rf"|{NOUN}(?<!s)(?: condition)? (?:in the|on line) \w+\.?$"
)
_COUNTED_THINGS = lazy_pattern(r"(?i)(?:\d+|two|three|four|five) \w+(?<!s) \w+s\.?$")
_SUBJECTLESS = lazy_pattern(r"(?i:needs|requires|contains|adds|removes|breaks|uses|touches|wants)(?= \w)")


def deny_unlisted(text: str) -> list[Edit]:
    if NEGATOR.search(text) or _COUNTED_THINGS.match(text):
        return []
    if match := _LABELLED.match(text):
        return [Edit(match.end(), match.end(), "not ")]
    if match := _UNIVERSAL.match(text):
        return [prepend(text, match.span(), "not")]
    if match := _SUBJECTLESS.match(text):
        helper = "Does" if text[0].isupper() else "does"
        return [Edit(*match.span(), f"{helper} not {base_of(match[0].lower())}")]
    if match := _QUALITY.match(text):
        return [prepend(text, match.span("quality"), "not")]
    if _NOUN_PHRASE.match(text):
        return [Edit(0, 1, cased_like(text, "no ") + text[0].lower())]
    if match := _SINGULAR.match(text):
        return [Edit(*match.span("verb"), f"does not {base_of(match['verb'])}")]
    if match := _PAST.match(text):
        return [Edit(match.end(), match.end(), "never ")]
    if match := _PLURAL.match(text):
        return [Edit(match.start("verb"), match.start("verb"), "do not ")]
    return []
