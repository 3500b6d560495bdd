"""Measure how two free-text answers overlap. The measures name no topic, so that weights carry over."""

from collections.abc import Sequence
from math import log1p

from pytest_chp.text.answers.estimate.key_terms import Term, added, alike, is_among, names
from pytest_chp.text.answers.questions import Asks

Terms = Sequence[Term]


def overlap_features(brief: Terms, full: Terms, asks: Asks) -> dict[str, float]:
    """`brief` is the answer that adds less to the question."""
    ours, theirs = added(brief), added(full)
    our_lead, their_lead = _lead(ours), _lead(theirs)
    our_focus, their_focus = _focus(ours, asks), _focus(theirs, asks)
    covered = _share(ours, full)
    first_match = next((n for n, term in enumerate(theirs) if is_among(term, ours)), None)
    ours_found, theirs_found = _share(our_focus, full), _share(their_focus, brief)
    is_reference = len(ours) <= 5 and len(brief) - len(ours) <= 2
    shared = {
        "covered": covered,
        "all_covered": covered == 1,
        "none_covered": covered == 0,
        "lead_in_lead": _share(our_lead, their_lead),
        "covered_back": _share(their_lead, brief),
        "focus_found": ours_found,
        "focus_found_back": theirs_found,
        "focus_missing": bool(our_focus) and not ours_found,
        "focus_missing_back": bool(their_focus) and not theirs_found,
        "focus_agrees": _share(our_focus, their_focus),
        "early_match": 0 if first_match is None else 1 / (1 + first_match / 3),
        "letters": _letters_shared(our_lead, full),
    }
    numbers = [[t for t in terms if t.is_number or t.is_month] for terms in (our_lead, theirs)]
    years = [[t for t in terms if t.is_year] for terms in (ours, theirs)]
    our_names = [term for name in names(our_lead) for term in name]
    features = shared | {f"reference_{name}": value * is_reference for name, value in shared.items()}
    features |= {
        "reference": is_reference,
        "brief_length": log1p(len(ours)),
        "full_length": log1p(len(theirs)),
        "last_word_found": is_among(our_lead[-1], full),
        "names_missing": 1 - _share(our_names, full) if our_names else 0,
        "no_names": not our_names and not numbers[0],
        "numbers_missing": 1 - _share(numbers[0], full) if all(numbers) else 0,
        "years_conflict": all(years) and not _share(years[0], years[1]),
        "years_agree": asks is Asks.TIME and all(years) and years[0][0].key == years[1][0].key,
        "days_conflict": asks is Asks.TIME and days_conflict(ours, theirs),
        "namesakes": namesakes(brief, full),
        "initials": abbreviated(ours, full) or abbreviated(theirs, brief),
        "adds_nothing": all(term.asked for term in full) or all(term.asked for term in brief),
        "asks_person": asks is Asks.PERSON,
        "asks_place": asks is Asks.PLACE,
        "asks_figure": asks in (Asks.TIME, Asks.AMOUNT),
    }
    return {name: float(value) for name, value in features.items()}


def namesakes(ours: Terms, theirs: Terms) -> bool:
    """Whether our first name-and-surname is only half there: "Ann Lee" against "Bob Lee" or "Ann Roy"."""
    name = next((n for n in names(ours) if not all(term.asked for term in n)), [])
    related = [other for other in names(theirs) if any(is_among(term, other) for term in name)]
    return bool(related) and all(_strays(name, other) and _strays(other, name) for other in related)


def abbreviated(ours: Terms, theirs: Terms) -> bool:
    initials = "".join(term.key[0] for term in theirs if term.capital)
    return any(t.capital and 1 < len(t.key) < 7 and t.key in initials for t in ours[:3])


def _strays(name: Terms, other: Terms) -> bool:
    """An initial or a short form, such as "J." or "Chris", fits the name that starts with it."""
    return any(
        not any(alike(t.key, o.key) or t.key.startswith(o.key) or o.key.startswith(t.key) for o in other)
        for t in name
    )


def _lead(terms: Terms) -> Terms:
    return [term for term in terms if term.sentence == terms[0].sentence]


def _focus(terms: Terms, asks: Asks) -> Terms:
    """The first thing said that is of the kind asked for."""
    if asks is Asks.TIME:
        return _lead([term for term in terms if term.is_number or term.is_month])[:3]
    if asks is Asks.AMOUNT:
        return [term for term in terms if term.is_number and not term.is_year][:1]
    found = names(terms)
    if asks is Asks.PERSON:
        found = [n for n in found if len(n) > 1 and n[0].sentence == found[0][0].sentence] or found
    return found[0] if found else []


def _share(terms: Terms, others: Terms) -> float:
    return sum(is_among(term, others) for term in terms) / len(terms) if terms else 0.0


def _letters_shared(terms: Terms, others: Terms) -> float:
    ours, theirs = ("".join(term.key for term in side) for side in (terms, others))
    triples = [ours[n : n + 3] for n in range(max(1, len(ours) - 2))]
    return sum(triple in theirs for triple in triples) / len(triples)


def days_conflict(ours: Terms, theirs: Terms) -> bool:
    months = [{t.key for t in side if t.is_month} for side in (ours, theirs)]
    days = [{t.key for t in side if t.is_number and len(t.key) <= 2} for side in (ours, theirs)]
    return any(x and y and not x & y for x, y in (months, days))
