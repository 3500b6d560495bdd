"""Reword a plain subject and verb, whichever words they are."""

import re
from collections.abc import Iterator

from pytest_chp.interventions.paraphrase.grammar import (
    AMOUNT,
    AUXILIARY,
    CLAUSE_END,
    CLAUSE_START,
    CONJUNCTION,
    DETERMINER,
    NEGATION,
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
    PARTICIPLE,
    PLURAL,
)
from pytest_chp.interventions.paraphrase.sentence import Change, Edit, Sentence, cased_like
from pytest_chp.interventions.paraphrase.swaps import Swap, SwapTable
from pytest_chp.text.patterns import lazy_pattern

_EVENT = any_of(
    "delivered shipped sent paid charged billed refunded returned cancelled canceled approved denied "
    "rejected declined flagged merged deployed reverted deleted added filed placed issued reported "
    "escalated restarted triggered submitted created updated processed reviewed stolen"
)
_QUALITY = rf" {DEGREE}(?:{ADJECTIVE}|{PARTICIPLE})(?:{CLAUSE_END}| {PREPOSITION})"
_NUMBER = r"(?:^|[:;,] )(?:[a-z]|\d+) is (?:not )?"

EVERYDAY = SwapTable(
    (
        Swap("looks|seems", "appears to be", after=_QUALITY),
        Swap("look|seem", "appear to be", r"s |\bthey |\bnot ", _QUALITY),
        Swap("appears", "seems to be", after=_QUALITY),
        Swap("looks like", "appears to be", after=rf"(?: an?)?(?: [a-z]+){{1,2}}{CLAUSE_END}"),
        Swap("was", "got", after=rf" {_EVENT}", not_before=NEGATION + r".*"),
        Swap("were", "got", after=rf" {_EVENT}", not_before=rf"(?:{NEGATION}|\bif\b).*"),
        *(
            Swap(kind, f"{'an' if kind[0] in 'eo' else 'a'} {kind} number", _NUMBER, CLAUSE_END)
            for kind in ("even", "odd", "prime", "positive", "negative")
        ),
        Swap("departs", "leaves", after=r" (?:from|at|on)\b"),
        Swap("wants", "would like", after=r" (?:an?|to|the)\b"),
        Swap("think", "believe", r"\b(?:i|we) ", r" (?!of\b|about\b)\w"),
        Swap("see", "can see", r"^(?:i|we) "),
        Swap("is", "equals", r"\d%? ", rf" {AMOUNT}[\d,.]*$"),
        Swap("equals", "is equal to", r"\w ", rf" {AMOUNT}"),
        Swap("i am", "I'm", after=r" \w"),
        Swap("will", "am going to", r"^i ", r" (?!not\b)"),
        Swap("are", "exist", r"^there ", r" (?:no|\d+|some|several|many) [a-z]+s\.?$"),
        Swap("cannot", "can't"),
        Swap("should", "ought to", r"\w ", r" (?!not\b)[a-z]"),
        Swap("remain", "are left", r"s ", CLAUSE_END),
    )
)

_LEAD = r"(?:[-*•] |(?i:so|thus|therefore|hence|then|now|but|and|also|however|yes|no(?=,)),? )?"
_PAST = lazy_pattern(
    rf"{_LEAD}(?P<subject>(?i:i|we|you|they|he|she|it)|(?:(?i:{DETERMINER}) )?{NOUN}(?: {NOUN}){{0,2}}?) "
    rf"(?={INTRANSITIVE_PAST}|{PARTICIPLE} (?:{DETERMINER}|{AMOUNT}|no\b|it\b|{COMMON_NOUN}))"
)
# The perfect takes no finished time, and a later verb shows that the first was a participle.
_NOT_PERFECT = lazy_pattern(
    rf"\b(?:yesterday|ago|last|when|after|before|on|at|during|in (?:\d|[A-Z])|{AUXILIARY}|and\b)"
)
_COUNT = lazy_pattern(r"(?i)\d+|one|two|three|four|five|six|several|multiple")
_COUNTED = r"(?:(?:day|week|month|year|hour|minute|second|dollar|cent|item|unit|point|mile)s\b|[a-z]+s,)"
_VERB = (
    rf"(?:{AUXILIARY}|{PARTICIPLE}|{IRREGULAR_PAST}|\w+n['’]t\b"
    rf"|(?!{PREPOSITION}|(?:plus|minus|times)\b|(?<=\d ){_COUNTED})[a-z]{{2,}}(?<![sui])s\b"
    rf"(?! (?:{AUXILIARY}|of\b|{PARTICIPLE}))|(?:stays|remains|gets|becomes)\b)"
)
_ADVERB = r"(?:(?:never|already|still|only|also|just|always|now|\w{3,}ly) )?"
_DEFINITE = lazy_pattern(
    rf"{_LEAD}(?P<the>[Tt]he) "
    r"(?!(?:same|only|first|last|other|next|following|rest|best|\w{(3,)}(?<!qu|er)est)\b)"
    rf"(?P<subject>{NOUN}(?: {NOUN}){{0,2}}?) {_ADVERB}(?={_VERB}|(?<=s )[a-z]+\b)"
)
_THING = lazy_pattern(
    rf"{_LEAD}(?P<subject>(?i:it|this|that)) {_ADVERB}(?={_VERB})"
    r"(?!.*\b(?:that|to(?! \W?\d| the)|if|whether|since|ago)\b)"
    r"(?!(?:is |was )?(?:rain|snow|depend|follow|take|took|mean|all\b|time\b|why\b|because\b|\d))"
)
_PLURAL_VERB = (
    rf"(?<=[^sui]s )(?!{PREPOSITION}|{CONJUNCTION}|{ADJECTIVE}|\w+ing\b|not\b)"
    rf"(?:(?!{COMMON_NOUN})[a-z]{{3,}}\b|[a-z]{{3,}} {DETERMINER})"
)
_PLAIN_PRESENT = lazy_pattern(
    rf"{_LEAD}I (?!{_VERB}|am\b|\w+ly\b|(?:never|also|just|still|now|then|first|read|put|set|cut|let)\b)"
    r"(?=[a-z]+ )"
)
_NOTHING = lazy_pattern(rf"(?P<subject>(?i:nothing|nobody)(?: else)?) (?={_VERB})")
_ANY_SUBJECT = lazy_pattern(
    rf"(?:{_LEAD}|{CLAUSE_START})(?P<subject>{NOUN}(?: (?:(?:of|in|on|for|to|from|and) (?:the )?)?{NOUN})"
    rf"{{0,4}}?) {_ADVERB}(?={_VERB}|(?P<plural>{_PLURAL_VERB}))"
)
_COMMON = lazy_pattern(rf"(?i:{COMMON_NOUN}|{ADJECTIVE})(?![\w(])")
_STARTS_WITH_VERB = lazy_pattern(
    rf"(?i:{PARTICIPLE}|{IRREGULAR_PAST}|(?:add|subtract|multiply|divide|take)\b) "
)
_UNIVERSAL = lazy_pattern(rf"(?P<word>(?i:every|each|all|both)) (?={NOUN} )")
_UNIVERSALS = {"every": "each", "each": "every", "all": "all of the", "both": "both of the"}


def perfect(sentence: Sentence) -> Iterator[Change]:
    """'It crashed twice' becomes 'It has crashed twice'."""
    match = None if _NOT_PERFECT.search(sentence.view) else _PAST.match(sentence.view)
    if match and not _COUNT.fullmatch(match["subject"]):
        is_plural = re.search(rf"{PLURAL}|^(?i:i|we|you|they)$", match["subject"])
        yield (Edit(match.end(), match.end(), "have " if is_plural else "has "),)


def demonstrative(sentence: Sentence) -> Iterator[Change]:
    """'The loop never ends' becomes 'This loop never ends', and 'This is spam', 'This one is spam'."""
    if match := _DEFINITE.match(sentence.view):
        word = "these" if re.search(PLURAL, match["subject"]) else "this"
        yield (Edit(*match.span("the"), cased_like(match["the"], word)),)
    elif match := _THING.match(sentence.view):
        words = "that one" if match["subject"].lower() == "that" else "this one"
        yield (Edit(*match.span("subject"), cased_like(match["subject"], words)),)


def quantifier(sentence: Sentence) -> Iterator[Change]:
    """'Every node responds' becomes 'Each node responds'."""
    if match := _UNIVERSAL.match(sentence.view):
        word = _UNIVERSALS[match["word"].lower()]
        yield (Edit(*match.span("word"), cased_like(match["word"], word)),)


def support(sentence: Sentence) -> Iterator[Change]:
    """'I trust it' becomes 'I do trust it', and 'Nothing broke', 'There is nothing that broke'."""
    if match := _PLAIN_PRESENT.match(sentence.view):
        yield (Edit(match.end(), match.end(), "do "),)
    elif match := _NOTHING.match(sentence.view):
        subject = match["subject"]
        yield (Edit(*match.span("subject"), cased_like(subject, f"there is {subject.lower()} that")),)


def bare_cleft(sentence: Sentence) -> Iterator[Change]:
    """'retry_count is stale' becomes 'it is retry_count that is stale'."""
    match = _ANY_SUBJECT.match(sentence.view)
    if not match or _STARTS_WITH_VERB.match(sentence.view, match.start("subject")):
        return
    start, end = match.span("subject")
    subject = sentence.text[start:end]
    if re.match(r"(?i)(?:one|two|three|four|five) ", subject):
        subject = subject[0].lower() + subject[1:]
    opening = (
        "it is" if re.search(r"\w,? $", sentence.view[:start]) or sentence.text[start].islower() else "It is"
    )
    if _COMMON.match(subject) or (match["plural"] and subject.istitle() and " " not in subject):
        is_named = re.match(r"\w+ (?:#?\d|[A-Z])", subject)
        subject = ("" if is_named else "the ") + subject[0].lower() + subject[1:]
    yield (Edit(start, end, f"{opening} {subject} that"),)
