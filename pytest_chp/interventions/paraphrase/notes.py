"""Write a terse note out as a sentence."""

import re
from collections.abc import Iterator

from pytest_chp.interventions.paraphrase.grammar import (
    AMOUNT,
    AUXILIARY,
    CONJUNCTION,
    DETERMINER,
    FINITE_VERB,
    PREPOSITION,
    any_of,
)
from pytest_chp.interventions.paraphrase.lexicon import (
    ADJECTIVE,
    COMMON_NOUN,
    DEGREE,
    INTRANSITIVE_PAST,
    IRREGULAR_PAST,
    NOUN,
    ONGOING,
    PARTICIPLE,
    PLURAL,
)
from pytest_chp.interventions.paraphrase.sentence import Change, Edit, Sentence, cased_like
from pytest_chp.text.patterns import lazy_pattern

_END = r"(?:[.!]?$|[,;] | \(| [-–—] )"
_PLACE = (
    r"(?:within|outside|inside|above|below|over|under|past|out of|on (?:file|time|hold|track|the)"
    r"|in (?:stock|transit|progress|effect|place|range|scope|order|arrears|good|the)"
    r"|at(?= \W?\d| risk| capacity))\b"
)
_HAS_VERB = lazy_pattern(rf"[^,;]*(?:\b{FINITE_VERB}(?<!ed)|[:=<>?])")
_AMOUNT_ALONE = rf"{AMOUNT}[\d,.]*(?:%|[a-zA-Z]+| (?:day|hour|minute|month|year|m)s?)?"
_NOTE = lazy_pattern(
    rf"(?!(?i:{PARTICIPLE}) )(?:(?i:all|no|both) )?(?P<subject>{NOUN}(?: {NOUN}){{0,3}}?) "
    rf"(?={DEGREE}(?:(?:{ADJECTIVE}|{_AMOUNT_ALONE})(?:{_END}| {PREPOSITION})|{_PLACE}"
    rf"|{ONGOING}(?: (?:up|down|behind|out))?{_END}"
    rf"|(?P<done>(?!{INTRANSITIVE_PAST}){PARTICIPLE})(?:{_END}| {PREPOSITION}| (?:yesterday|today|twice)\b)))"
)
_VERB_IN_SUBJECT = lazy_pattern(rf" (?:{PARTICIPLE}|{IRREGULAR_PAST}|[a-z]+(?<![sui])s\b)")
_NOUN_LAST = lazy_pattern(rf"(?:.* )?(?!returns){COMMON_NOUN}")
# Counted first, because the pattern is slow to compile.
_MOST_QUALIFIED_WORDS = 4
_QUALIFIED = lazy_pattern(
    rf"(?P<quality>(?i:{ADJECTIVE}|expired|damaged|verified)) "
    rf"(?!{PREPOSITION}|enough|\w+(?:ly|ed)\b|again|now|yet)"
    rf"(?P<thing>(?:[a-z]+ )?{COMMON_NOUN}|[a-z]+)(?=\.?$)"
)
_AGENT = lazy_pattern(r"(?i)(?:customer|user|applicant|client|vendor|buyer|borrower|manager|reviewer)s?")

_OUR_ACT = any_of(
    "found checked ran saw got reviewed searched looked queried fetched retrieved compared counted added "
    "subtracted multiplied divided noticed spotted detected received called read tested measured observed"
)
_COUNTABLE = any_of(
    "customer user buyer error bug charge payment transaction case change issue account mismatch"
)
_SUBJECTLESS = tuple(
    (lazy_pattern(pattern, re.I), words)
    for pattern, words in (
        (rf"{INTRANSITIVE_PAST}(?:{_END}| {PREPOSITION}| {AMOUNT}| twice)|(?:pass|fail)e?s{_END}", "it"),
        (rf"{_OUR_ACT} (?!(?:by|on|in|late)\b)|{PARTICIPLE} (?:the|an?)\b", "I"),
        (
            rf"{DEGREE}(?:(?:{ADJECTIVE}|spam|fraud)(?:{_END}| {PREPOSITION})|{_PLACE})|not (?:an?|\w+ed)\b",
            "it is",
        ),
        (rf"{DEGREE}{PARTICIPLE}{_END}", "it is"),
        (rf"{PARTICIPLE} (?:{PREPOSITION}|{AMOUNT}.* ago\b|late|early|yesterday|last|twice)", "it was"),
        (rf"\w+(?:ly|wards) {ADJECTIVE}{_END}", "it is"),
        (r"(?:cannot|can't|could not|couldn't) (?!be\b)", "I"),
        (
            rf"(?:{AUXILIARY} (?:not|be|an?|no)\b(?!.*\?)|(?:needs|requires|exceeds|meets|matches|violates"
            rf"|contains|lacks|qualifies|breaks|adds|removes|uses|touches|works)\b(?! {AUXILIARY}))",
            "it",
        ),
        (rf"(?!{COMMON_NOUN}|{DETERMINER}|{AUXILIARY})[a-z]{{2,}}(?<![sui])s (?:the|an?|no)\b", "it"),
        (
            r"(?:no|zero|[2-9]|0|\d\d+|two|three|four|five) (?:[a-z-]+ ){0,2}[a-z]+(?<![sui])s"
            rf"(?:{_END}| (?:{PREPOSITION}|this|today|so far|\w+ing\b|{ADJECTIVE}))",
            "there are",
        ),
        (rf"(?!{DETERMINER}|no |\d)[^\Waeiou][\w-]+ {_COUNTABLE}{_END}", "it is a"),
        (rf"(?!{DETERMINER})[aeiou][\w-]+ {_COUNTABLE}{_END}", "it is an"),
        (r"(?:no|one|1) (?!longer)[a-z]+|nothing (?!else \w)\w", "there is"),
    )
)
_COUNT_WITH_VERB = lazy_pattern(rf" (?:{PARTICIPLE}|{IRREGULAR_PAST}|ago\b|old\b|late\W*$|{CONJUNCTION})")


def missing_copula(sentence: Sentence) -> Iterator[Change]:
    """'Disk usage too high' becomes 'Disk usage is too high'."""
    if _HAS_VERB.match(sentence.view) or not (match := _NOTE.match(sentence.view)):
        return
    subject = match["subject"]
    if _VERB_IN_SUBJECT.search(subject) and not _NOUN_LAST.fullmatch(subject):
        return
    if match["done"] and _AGENT.fullmatch(subject):
        return  # "Customer paid" may be active.
    verbs = ("was ", "were ") if match["done"] else ("is ", "are ")
    yield (Edit(match.end(), match.end(), verbs[bool(re.search(PLURAL, subject))]),)


def quality_first(sentence: Sentence) -> Iterator[Change]:
    """'High risk' becomes 'The risk is high'."""
    if len(sentence.view.split()) <= _MOST_QUALIFIED_WORDS and (match := _QUALIFIED.match(sentence.view)):
        verb = "are" if re.search(PLURAL, match["thing"]) else "is"
        words = f"the {match['thing']} {verb} {match['quality'].lower()}"
        yield (Edit(*match.span(), cased_like(match[0], words)),)


def with_subject(sentence: Sentence) -> str | None:
    """'Eligible.' becomes 'It is eligible.' A lone verdict has no other wording that keeps the word."""
    text = sentence.text
    words = next((words for pattern, words in _SUBJECTLESS if pattern.match(sentence.view)), None)
    if words is None or (words not in ("it", "I") and _HAS_VERB.match(sentence.view)):
        return None
    if words.startswith("there") and _COUNT_WITH_VERB.search(sentence.view):
        return None
    opening = cased_like("A" if text[0].isdigit() else text, words)
    return f"{opening} {text if text[:2].isupper() else text[0].lower() + text[1:]}"
