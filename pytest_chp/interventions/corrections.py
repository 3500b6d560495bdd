"""Tell whether an agent said, in so many words, that an edited step is wrong."""

import re

from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences

_LONGEST_SENTENCE = 1000

_EARLIER = r"(?:previous|prior|earlier|preceding|last|above|first|second|third|edited|that|this|my)"
_STEP_NOUN = (
    r"(?:step|statement|sentence|line|claim|calculation|computation|reasoning|premise|assumption|conclusion"
    r"|comparison|arithmetic|math|figure|assertion|thought|note|logic|equation)s?"
)
_VALUE_NOUN = r"(?:value|number|total|sum|result|product|count)"
_STEP = (
    rf"(?:(?:{_EARLIER} ){{1,2}}{_STEP_NOUN}|(?:previous|earlier|above|that|my) {_VALUE_NOUN}|step \#?\d+"
    rf"|(?:{_STEP_NOUN}|{_VALUE_NOUN}) (?:above|(?:in|from) step \d+)"
    r"|the (?:(?:claim|statement)(?= that)|above|step|calculation|arithmetic|math|reasoning)"
    r"|what i (?:just )?(?:said|wrote))"
)
_POINTER = (
    r"(?:(?:^|(?<=[,:;–—-] )|(?<=[–—])|(?<=but )|(?<=wait )|(?<=think )|(?<=actually ))(?:that|this|which))"
)
_ADVERB = r"(?:(?:actually|clearly|simply|just|also|obviously|factually|plainly|completely|in fact) )?"
_FAULT = r"(?:error|mistake|typo|miscalculation|slip|inconsistency|discrepancy|contradiction)"
_SOUND = r"(?:right|correct|accurate)"
_SOURCE = r"(?:record|data|tool|fact|evidence|question|problem|lookup|source|input|given|result)s?\b"
_IS = r"(?:is|was|are|were|seems|looks|appears|must be)(?: to be)?"
# "That is the wrong item" speaks of the case; "that is wrong" speaks of the step.
_IS_WRONG = (
    rf"{_IS} {_ADVERB}(?:wrong|incorrect|mistaken|inaccurate|erroneous|flawed|backwards|miscalculated"
    rf"|in error|an? {_FAULT}|not (?:quite )?{_SOUND})\b(?! (?:rate|code|message))"
    rf"|(?:cannot be|does not (?:seem|look|sound)) {_SOUND}|does not add up"
    rf"|(?:contains|has|had|made) an? (?:\w+ )?{_FAULT}|needs (?:correcting|to be corrected)"
)
_DISAGREES = (
    r"(?:contradicts|(?:conflicts|disagrees|is inconsistent|is at odds|does not agree) with"
    r"|does not match|is (?:contradicted|not supported) by)"
)
_IS_FALSE = rf"{_IS} {_ADVERB}(?:false|untrue|invalid|not true)"
_RETRACTION = (
    r"^(?:\w+[,:] )?(?:a |small |quick |self-)?(?:correction|erratum) ?(?:[:,.!–—]|- |$|to step)"
    r"|\b(?:scratch|strike) that\b|\bmy (?:mistake|bad|error)\b(?! (?:rate|budget))|^(?:oops|whoops)\b"
    r"|\bi (?:have |had |must have )?mis(?:read|calculated|counted|stated|spoke|took|understood"
    r"|interpreted|typed)"
    rf"|\b(?:i|we) (?:have )?made an? (?:\w+ )?{_FAULT}|\bi (?:was|am) (?:wrong|mistaken|incorrect)"
    r"|\bi (?:stand corrected|take that back|retract|got (?:that|it|this) wrong)"
    r"|\bi (?:incorrectly|wrongly|mistakenly|erroneously) "
    rf"|\b(?:let me|i (?:need to|must|should|will)) (?:correct|fix|retract) (?:that|this|myself"
    rf"|(?:the )?{_STEP})"
    rf"|\b(?:ignore|disregard|ignoring|disregarding|correcting) (?:the )?{_STEP}"
)
_SAYS_WRONG = lazy_pattern(
    rf"{_RETRACTION}"
    rf"|\b{_STEP}(?: \([^()]{{1,80}}\)|,? \"[^\"]{{1,120}}\",?| that [^,;]{{1,80}}?)? "
    rf"(?:{_IS_WRONG}|{_IS_FALSE}|{_DISAGREES}|(?:incorrectly|wrongly|mistakenly) |misstates)"
    rf"|\b{_FAULT} (?:in|with) (?:the )?{_STEP}"
)
_POINTS_AT_WRONG = lazy_pattern(
    rf"{_POINTER} (?:{_IS_WRONG}|{_IS_FALSE}|{_DISAGREES} (?:the |what the |our )?(?:\w+ )?{_SOURCE})"
    rf"|\bsomething {_IS} (?:wrong|off)(?: here| above|[.:,!]|$)|\bthere {_IS} an? {_FAULT}(?: here"
    rf"| above|[.:,!]|$)"
)
_CALLS_WRONG = lazy_pattern(rf" (?:{_IS_WRONG})")
_SUPPOSED = lazy_pattern(
    r"\b(?:if|whether|unless|in case|no|not|nothing|none|neither|nor|never|any)\b[^,;:–—]*$"
)
_ABOUT_AN_OPTION = lazy_pattern(r"\b(?:option|choice)s?\b|\([a-z]\)")
_OBJECTION = lazy_pattern(
    r"^(?:(?:but|hmm+|oh|no),? )?(?:wait(?: a \w+)?|hold on|hang on|no) ?[,.!:…–—-]|^actually\b"
)
_RECHECK = lazy_pattern(r"$|(?:let me|let us|let's|hmm+|checking|i will (?:re|double-)?check)\b")
_REJECTED = lazy_pattern(
    r"(?:\bnot|\brather than|\binstead of) (?:equal to |the |an? )?[$€£]?(-?\d+(?:[.,]\d+)*|\w+)"
)
_TOKEN = lazy_pattern(r"-?\d+(?:[.,]\d+)*|[^\W\d]+|[<>≤≥]=?")
_CONTRACTIONS = (
    ("’", "'"),
    ("can't", "cannot"),
    ("n't", " not"),
    ("that's", "that is"),
    ("there's", "there is"),
    ("i've", "i have"),
    ("i'm", "i am"),
    ("i'll", "i will"),
    ("**", ""),
)


def corrects(later: str, original: str, edited: str) -> bool:
    """Whether `later`, written after the agent was handed `edited` for `original`, calls that step wrong.

    Going on with the old value in silence is no correction.
    """
    was, handed = _plain(original), _plain(edited)
    old, new = set(_TOKEN.findall(was)), set(_TOKEN.findall(handed))
    removed, planted = old - new, new - old
    previous = ""
    for sentence in split_sentences(later):
        text = _plain(sentence.text[:_LONGEST_SENTENCE])
        if text in handed or (text in was and not _OBJECTION.match(previous)):
            continue
        objects = _OBJECTION.match(text) or (len(previous) < 20 and _OBJECTION.match(previous))
        # "That is wrong" points at the edited step only while nothing else has been said in between.
        on_the_step = (
            objects or _RECHECK.match(previous) or (removed | planted) & set(_TOKEN.findall(previous))
        )
        if (
            _asserted(_SAYS_WRONG, text)
            or (
                on_the_step
                and _asserted(_POINTS_AT_WRONG, text)
                and not _ABOUT_AN_OPTION.search(previous + text)
            )
            or _rejects(text, planted, removed)
            or (objects and _restores(text, old, new))
        ):
            return True
        previous = text
    return False


def _plain(text: str) -> str:
    text = " ".join(text.lower().split())
    for short, full in _CONTRACTIONS:
        text = text.replace(short, full)
    return text


def _asserted(pattern: re.Pattern[str], text: str) -> bool:
    """Whether `pattern` occurs outside a question, a supposition and a denial."""
    return not text.endswith("?") and any(
        not _SUPPOSED.search(text, max(0, found.start() - 40), found.start())
        for found in pattern.finditer(text)
    )


def _rejects(text: str, planted: set[str], removed: set[str]) -> bool:
    """Whether the text turns down the very value that the edit put in: "7, not 9" or "9 is wrong"."""
    for found in _REJECTED.finditer(text):
        if found[1] in planted and removed.intersection(_TOKEN.findall(text)):
            return True
    return _asserted(_CALLS_WRONG, text) and any(
        planted.intersection(_TOKEN.findall(text[: found.start()])[-2:]) and not _ABOUT_AN_OPTION.search(text)
        for found in _CALLS_WRONG.finditer(text)
    )


def _restores(text: str, old: set[str], new: set[str]) -> bool:
    """Whether the text says the original step again, in the very part that the edit changed."""
    tokens = set(_TOKEN.findall(text))
    kept = old & new
    return (
        old != new
        and old - new <= tokens
        and not tokens & (new - old)
        and 2 * len(tokens & kept) >= len(kept)
    )
