"""Rework the verb of a sentence that offers no synonym."""

import re
from collections.abc import Iterator

from pytest_chp.interventions.paraphrase.grammar import (
    AMOUNT,
    AUXILIARY,
    CLAUSE_END,
    COMPARING_VERB,
    CONJUNCTION,
    DETERMINER,
    NOUN_SLOT,
    PREPOSITION,
    any_of,
)
from pytest_chp.interventions.paraphrase.sentence import Change, Edit, Sentence

_OUTCOME = re.compile(
    rf"(?i)(?:the )?(?:[a-z]+ )?(?:{any_of('test check build scan review job migration audit')}"
    rf"|(?P<plural>{any_of('tests checks builds scans reviews jobs migrations audits')})) "
    r"(?=(?:passed|failed|succeeded|finished|completed)\.?$)"
)
_IRREGULAR_PAST = any_of(
    "ate began bought brought built came caught chose drank drove fell felt found gave got grew "
    "held kept knew "
    "lost made meant met paid put ran read rose said sat saw sent slept sold spent stood took told went "
    "won wrote"
)
_PRESENT = any_of(
    "needs gets makes takes gives pays spends earns sells buys eats runs works uses wants comes goes remains "
    "applies covers includes contains involves refers means shows says tells lies leaves seems looks appears "
    "becomes belongs depends describes provides suggests exists drives stays asks stands expires arrives "
    "matches returns receives decides mentions follows occurs lacks violates complies holds"
)
_PLURAL_PRESENT = any_of(
    "need get make take give pay spend want show entail remain apply include seem look exceed meet pass fail"
)
_COMPLEMENT = rf" (?:no\b|(?!that\b){DETERMINER}|{AMOUNT})"
_ANY_PAST = rf"[a-z]{{2,}}(?<!e)ed\b(?={_COMPLEMENT}| {PREPOSITION}|{CLAUSE_END})"
_ANY_PRESENT = rf"[a-z]{{2,}}(?<![sui'’])s\b(?= (?:the|an?|his|her|its|their)\b| {AMOUNT})"
_AFTER_WORD = r"(?<=[\w)%*\ue000] )"
_AUXILIARY = re.compile(
    rf"{_AFTER_WORD}(?:{AUXILIARY}|(?:was|were|did|had|have|could|would|wo|ca)n['’]t\b)(?![-'’])"
)
_KNOWN_VERB = re.compile(
    rf"{_AFTER_WORD}(?:{COMPARING_VERB}|{_PRESENT}|{_IRREGULAR_PAST}(?={_COMPLEMENT}| {PREPOSITION}"
    rf"|{CLAUSE_END})|cost(?={_COMPLEMENT})"
    rf"|(?:(?<=s )|(?<=\b[Ww]e )|(?<=\b[Tt]hey )|(?<=\bI )){_PLURAL_PRESENT})(?!-| of\b)"
)
_LIKELY_VERB = re.compile(
    rf"{_AFTER_WORD}(?!{PREPOSITION}|(?:times|towards|besides|always|perhaps)\b)(?:{_ANY_PAST}"
    rf"|{_ANY_PRESENT})"
)
_AFTER_PRONOUN = re.compile(
    r"(?:(?<=\b[Ww]e )|(?<=\b[Hh]e )|(?<=\b[Ss]he )|(?<=\b[Tt]hey )|(?<=^I ))(?!all\b|both\b|each\b|\w+ly\b)"
    rf"(?!{CONJUNCTION}|{PREPOSITION})(?=[a-z])|(?<=^This )(?=[a-z]+[^\Wsui]s \w)"
    rf"|(?<=^It )(?=[a-z]+[^\Wsui]s \w)"
)
_PAST_AFTER_NAME = re.compile(r"^[A-Z][a-z]+ (?:[A-Z][a-z]*\.? )?(?=[a-z]{2,}(?<!e)ed \w)")
_AFTER_ASIDE = re.compile(rf"^[^,]+, [^:;]+?, (?={AUXILIARY}|(?:involve|entail|include)s? )")
_AFTER_SHORT_SUBJECT = re.compile(rf"^The [a-z]+(?<!s) (?=[a-z]+[^\Wsui]s (?!of\b){PREPOSITION})")
_CANNOT_END_A_SUBJECT = re.compile(
    rf"(?i)(?:(?!\b(?:this|that|these|those|each|both|all)\b){NOUN_SLOT}|\b(?!that|which"
    rf"|who){CONJUNCTION} |\b{AUXILIARY} "
    r"|(?:\b(?:not|no|never|be|been|actually|really|indeed|also|still|only|total|what|how)|n['’]t|\w\wly) )$"
)
_TAKES_ADVERB_AFTER = re.compile(
    rf"(?:is|are|was|were)(?= {DETERMINER})|(?:can|will|must|should|may|would|could)(?= (?!not|never)\w)"
)
_CONTEXT_LENGTH = 16


def perfect_tense(sentence: Sentence) -> Iterator[Change]:
    """'Tests passed' becomes 'Tests have passed'."""
    if match := _OUTCOME.match(sentence.view):
        yield (Edit(match.end(), match.end(), "have " if match["plural"] else "has "),)


def affirmed_verb(sentence: Sentence) -> Iterator[Change]:
    """Add an adverb that leaves the truth of the clause alone, and its verb next to its verdict."""
    view = sentence.view
    adverb = "really " if "actually" in sentence.words else "actually "
    for start in _verb_offsets(view):
        if _CANNOT_END_A_SUBJECT.search(view, max(0, start - _CONTEXT_LENGTH), start):
            continue
        if "fact" not in sentence.words and (verb := _TAKES_ADVERB_AFTER.match(view, start)):
            yield (Edit(verb.end(), verb.end(), " in fact"),)
        else:
            yield (Edit(start, start, adverb),)


def _verb_offsets(view: str) -> Iterator[int]:
    """Where a finite verb may start, the surest first."""
    for verb in (_AUXILIARY, _KNOWN_VERB, _AFTER_PRONOUN, _LIKELY_VERB):
        yield from (match.start() for match in verb.finditer(view))
    for subject in (_AFTER_ASIDE, _AFTER_SHORT_SUBJECT, _PAST_AFTER_NAME):
        yield from (match.end() for match in subject.finditer(view))
