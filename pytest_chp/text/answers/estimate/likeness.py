"""Estimate S for free text with a fitted model, and withhold a verdict that word overlap cannot justify."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import pairwise
from math import exp

from msgspec import Struct

from pytest_chp.text.answers.estimate.key_terms import Term, added, inflects, is_among, key_terms, names
from pytest_chp.text.answers.estimate.overlap import (
    Terms,
    abbreviated,
    days_conflict,
    namesakes,
    overlap_features,
)
from pytest_chp.text.answers.estimate.weights import WEIGHTS
from pytest_chp.text.answers.lists import items_of
from pytest_chp.text.answers.questions import FACTUAL, Asks, asked_for
from pytest_chp.text.dates import find_dates, same_date
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import find_quantities, same_amount
from pytest_chp.text.words import FILLERS, words_of

_HIGHEST_DOUBT, _LOWEST_DOUBT = 0.65, 0.35
_FORMULA = lazy_pattern(r"[<>=≤≥≠^√\\{}]|\d ?[+*/×] ?\d|\d:\d\d h")
_CORRECTS = lazy_pattern(r"\b(?:but|actually|in fact)\b", re.I)
_RELATIVE_DAY = lazy_pattern(r"^\D*\b(?:\w+day|tomorrow|tonight|next \w+)\b\D*$", re.I)
_OPEN = frozenset(("or", "maybe", "perhaps", "possibly", "whether", "if", "either"))
_BOUNDS = frozenset(("before", "after", "until", "than", "least"))


class Likeness(Struct, frozen=True):
    """What the model sees of a pair, and which verdicts its estimate may reach."""

    features: Mapping[str, float]
    may_agree: bool
    may_differ: bool

    def similarity(self, weights: Mapping[str, float] = WEIGHTS) -> float:
        odds = weights["bias"] + sum(weights[name] * value for name, value in self.features.items())
        estimate = round(1 / (1 + exp(-odds)), 3)
        lowest, highest = 0.0 if self.may_differ else _LOWEST_DOUBT, 1.0 if self.may_agree else _HIGHEST_DOUBT
        return min(max(estimate, lowest), highest)


class _Side(Struct, frozen=True):
    text: str
    terms: Terms
    new: Terms


def likeness(a: str, b: str, question: str | None) -> Likeness | None:
    """None where there are no words to go by."""
    read = [(text, key_terms(text, question)) for text in (a, b)]
    sides = [_Side(text, terms, added(terms)) for text, terms in read]
    brief, full = sorted(sides, key=lambda side: (len(side.new), len(side.text), side.text))
    if not brief.terms or any(_FORMULA.search(side.text) and len(side.new) <= 12 for side in sides):
        return None
    asks = asked_for(question)
    features = overlap_features(brief.terms, full.terms, asks)
    return Likeness(features, _may_agree(brief, full, asks, question or ""), _may_differ(brief, full, asks))


def _is_covered(brief: _Side, full: _Side, asks: Asks) -> bool:
    if {term.key for term in brief.new}.isdisjoint(term.key for term in full.terms):
        return False  # A near spelling alone may be another word: "Austria", "Australia".
    missing = not all(_has(full, term) for term in brief.new)
    if missing and (asks not in FACTUAL or items_of(brief.text)) and asks is not Asks.PLACE:
        return False
    if asks is not Asks.TIME and all(term.is_number and not term.is_year for term in brief.new):
        return False  # The reader of results found none, so this may be a step of the working.
    return asks is Asks.PLACE or len(items_of(full.text)) <= max(len(brief.new), 1)


def _differs_by_little(brief: _Side, full: _Side, asks: Asks) -> bool:
    ours, theirs = words_of(brief.text), words_of(full.text)
    if asks not in FACTUAL and len(brief.terms) > 1 and theirs.count("and") > ours.count("and"):
        return True  # "Cancelled and refunded" does more than "cancelled".
    # One letter is the whole difference, as in "plan A" and "plan B".
    return len(ours) == len(theirs) and [len(x + y) for x, y in zip(ours, theirs, strict=True) if x != y] == [
        2
    ]


def _may_agree(brief: _Side, full: _Side, asks: Asks, question: str) -> bool:
    return _is_covered(brief, full, asks) and not (
        _differs_by_little(brief, full, asks)
        or _polarity_differs(brief, full)
        or _one_slot_differs(brief, full, asks)
        or _set_aside(brief, full, question)
        or _reversed(brief, full)
        or _hedges(brief, full, question) != _hedges(full, brief, question)
        or (asks is Asks.TIME and days_conflict(brief.new, full.new))
        or (asks is Asks.PERSON and len(brief.new) <= 3 and namesakes(brief.terms, full.terms))
    )


def _may_differ(brief: _Side, full: _Side, asks: Asks) -> bool:
    """Other words may be a paraphrase, unless a fact was asked for or both name something."""
    if abbreviated(brief.new, full.terms) or abbreviated(full.new, brief.terms):
        return False
    if any(_RELATIVE_DAY.search(x.text) and find_dates(y.text) for x, y in ((brief, full), (full, brief))):
        return False
    ours, theirs = find_dates(brief.text), find_dates(full.text)
    if ours and theirs and same_date(ours[0], theirs[0]) is not False:
        return False
    if all(term.is_number for term in brief.new[:1]) and asks is not Asks.TIME:
        pairs = [(x, y) for x in find_quantities(brief.text)[:1] for y in find_quantities(full.text)]
        return bool(pairs) and all(same_amount(x, y) is False for x, y in pairs)
    if asks in FACTUAL and (asks is not Asks.THING or _names_a_thing(brief) or _names_another(brief, full)):
        return True
    return _names_another(brief, full) and _names_another(full, brief)


def _has(side: _Side, term: Term) -> bool:
    return any(inflects(term.key, other.key) for other in side.terms)


def _names_a_thing(side: _Side) -> bool:
    """A bare phrase, or one that completes the question's own words, as opposed to a free sentence."""
    return any(term.asked for term in side.terms) or (FILLERS - {"of"}).isdisjoint(words_of(side.text)[1:])


def _names_another(side: _Side, other: _Side) -> bool:
    """A capital that opens a sentence marks no name, unless the name is all that is said."""
    openers = {term.sentence: term for term in reversed(side.terms)}.values()
    if FILLERS.isdisjoint(words_of(side.text)) and not all(t.capital or t.is_number for t in side.terms):
        return False  # Perhaps not English, so that a capital may mark any noun.
    bare = all(term.capital for term in side.terms)
    opens = {words_of(sentence)[:1] for sentence in side.text.split(". ")}
    return any(
        (term.is_number or term.capital)
        and not is_among(term, other.terms)
        and (bare or term not in openers or not any(w[0].startswith(term.key[:3]) for w in opens if w))
        for term in side.new
    )


def _polarity_differs(brief: _Side, full: _Side) -> bool:
    """Whether a shared term is only denied on one side and only affirmed on the other."""
    for term in brief.terms:
        if term.asked and term.sentence > 0:
            continue
        ours, theirs = ({t.negated for t in side.terms if t.key == term.key} for side in (brief, full))
        if theirs and ours.isdisjoint(theirs):
            return True
    return False


def _one_slot_differs(brief: _Side, full: _Side, asks: Asks) -> bool:
    """Two sentences that are alike but for a word: that word may be the whole answer."""
    ours, theirs = ([t for t in side.terms if t.sentence == side.new[0].sentence] for side in (brief, full))
    matcher = SequenceMatcher(None, [t.key for t in ours], [t.key for t in theirs])

    def strays(terms: list[Term], other: _Side) -> bool:
        named = asks in (Asks.PERSON, Asks.PLACE, Asks.TIME)
        counted = [t for t in terms if not t.asked and (t.capital or t.is_number or not named)]
        return bool(counted) and not any(_has(other, term) for term in counted)

    return matcher.ratio() >= 0.5 and any(
        strays(ours[i:j], full) and strays(theirs[k:m], brief) for _, i, j, k, m in matcher.get_opcodes()
    )


def _set_aside(brief: _Side, full: _Side, question: str) -> bool:
    """ "Many say Sydney, but it is Canberra" mentions Sydney only to correct it."""
    parts = _CORRECTS.split(full.text, maxsplit=1)
    after = [term for term in key_terms(parts[1], question) if not term.asked] if parts[1:] else []
    return bool(after) and after[0].capital and not any(is_among(term, after) for term in brief.new)


def _reversed(brief: _Side, full: _Side) -> bool:
    """Whether the same few terms come in another order, and no passive explains it."""
    ours, theirs = ([term.key[:4] for term in side.terms] for side in (brief, full))
    if len(ours) > 12 or len(theirs) > 24 or items_of(brief.text):
        return False
    ours, theirs = (list(dict.fromkeys(k for k in x if k in y)) for x, y in ((ours, theirs), (theirs, ours)))
    passive = ("by" in words_of(brief.text)) != ("by" in words_of(full.text))
    if sum(term.key[:4] in ours for term in brief.new) < 2 or len(ours) < 3:
        return False
    if any(term.asked for term in brief.terms) or any(term.is_month for term in brief.terms):
        return False
    return (ours != theirs) != (passive and len(names(brief.terms)) > 1)


def _hedges(side: _Side, other: _Side, question: str) -> bool:
    """Whether a short answer offers alternatives or a bound, as in "Paris or Rome" and "before 1990"."""
    words = words_of(side.text)
    bounded = any(w in _BOUNDS and after[-1].isdigit() for w, after in pairwise(words))
    doubts = _OPEN.intersection(words) - ({"if"} & set(words_of(question)))
    return len(side.new) <= min(len(other.new) + 4, 6) and (bounded or bool(doubts))
