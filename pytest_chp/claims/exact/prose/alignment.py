"""Lay a claim over a statement, term by term, and say whether the statement bears it out or rules it out."""

from dataclasses import dataclass, field

from pytest_chp.claims.exact.prose.terms import PAUSE, Term, Terms
from pytest_chp.claims.exact.prose.values import agrees, is_tighter
from pytest_chp.text.words import stem, word_set


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split())) | word_set(words)


NEGATIONS = _stems("not never")
_BE = word_set("is are was were")
_PREPOSITIONS = _stems(
    "of in on at by for from to with within without after before during per under over "
    "into about as than since"
)
_CHANGES_MEANING = NEGATIONS | _stems(
    "if unless when whenever while until except provided only but or nor neither none "
    "without although though "
    "may might could would should will can must former formerly once previously originally alleged allegedly "
    "supposedly reportedly fake fictional false falsely possibly probably likely unlikely "
    "usually often sometimes "
    "rarely seldom hardly almost nearly partly partially planned proposed expected future ex vice deputy "
    "assistant anti semi less least more additional extra further other another each "
    "every first last maximum "
    "minimum average total up"
)
_OPENS_A_CLAUSE = _BE | _stems("and that which who whose where has have had") | {PAUSE}
_SOME = _stems("some many most several few all every both also other another one")
_NO_ENTITY = _stems("it he she they this that these those there i we you its his her their my")
_RULE_WORDS = _stems(
    "can may must allow accept require eligible permit limit entitle cover valid refundable free"
)
_NAMES_A_THING = _stems(
    "order room flight ticket item invoice step line page section chapter number no version gate seat level "
    "option plan tier id route model part phase floor table figure case account season episode"
)
# Each word rules out the others of its row. Words that can hold together are joined by "/".
_EXCLUSIVE = [
    {stem(word): n for n, group in enumerate(row.split()) for word in group.split("/")}
    for row in (
        "approved/accepted/granted denied/rejected/declined/refused pending",
        "shipped/delivered cancelled/canceled",
        "confirmed cancelled/canceled",
        "active inactive/suspended/expired/cancelled/canceled",
        "open closed",
        "valid invalid/expired",
        "eligible ineligible",
        "available unavailable",
        "enabled disabled",
        "paid unpaid",
        "allowed/permitted prohibited/forbidden/banned",
        "required/mandatory optional",
        "included excluded",
        "increased/rose/grew decreased/fell/declined/dropped",
        "bronze silver gold platinum",
        "red green blue yellow black white",
        "monday tuesday wednesday thursday friday saturday sunday",
    )
]
_TRAILING_BOUNDS = dict.fromkeys(("higher", "more", "above", "over", "older"), "from") | dict.fromkeys(
    ("lower", "less", "fewer", "below", "under", "younger"), "to"
)
_HAPPENS_ONCE = word_set("founded established built invented discovered created written")
_RECURS = _stems("open closed available run operate deliver")


@dataclass(slots=True)
class Alignment:
    """`differences` pairs a claimed term with one that rules it out. Only the evidence says `added`."""

    differences: list[tuple[Term, Term]] = field(default_factory=list)
    added: list[Term] = field(default_factory=list)
    rest: Terms = ()


def bears_out(claim: Terms, statement: Terms) -> bool:
    found = _align(claim, statement)
    if found is None or found.differences:
        return False
    negative = any(term.key in NEGATIONS for term in statement)
    if negative and (found.added or found.rest):
        return False
    limited = _narrows(found.rest, claim) and (_is_a_rule(statement) or found.rest[0].key == "for")
    return (
        not limited and not _ends_mid_phrase(found) and not any(t.key in _CHANGES_MEANING for t in found.rest)
    )


def rules_out(claim: Terms, statement: Terms) -> tuple[Term, Term] | None:
    """The one claimed term that the statement rules out, and the statement's own, if all else is the same."""
    if claim[0].key in _NO_ENTITY or claim[0].key in NEGATIONS or any(term.key in _SOME for term in claim):
        return None
    if opposite := _negated(claim, statement):
        return opposite
    found = _align(claim, statement) or _reordered(claim, statement)
    if not found or len(found.differences) != 1 or any(term.key in NEGATIONS for term in statement):
        return None
    claimed, stated = found.differences[0]
    at = claim.index(claimed)
    # "A 2002 film" keeps its year however it goes on, but "$50 for a second bag" is not the fee for any bag.
    dated_noun = claimed.key == "#date" and claim[at - 1].key in _BE and at < len(claim) - 1
    extra = found.added if dated_noun else (*found.rest, *found.added)
    if any(term.key in _CHANGES_MEANING or term.key == stated.key for term in extra):
        return None
    if claimed.value is None:
        fixed = not (found.rest or found.added) and _is_predicate(claim, at)
        return (claimed, stated) if fixed else None
    if at and claim[at - 1].key in _NAMES_A_THING and claimed.key in ("#count", "#date"):
        return None
    if not _is_what_is_said(claim, at) or _picks_a_subset(claim, at, stated):
        return None
    narrowed = found.added or _narrows(found.rest, claim)
    return (claimed, stated) if dated_noun or not narrowed else None


def _narrows(rest: Terms, claim: Terms) -> bool:
    """Whether the words that the claim leaves off limit the statement. "30 days of purchase" is 30 days."""
    if not rest or rest[0].key in ("and", PAUSE):
        return False
    if claim[-1].key == "#date" and rest[0].key == "by":
        return not any(term.text in _HAPPENS_ONCE for term in claim)
    starts_a_period = claim[-1].key in ("#time", "#working time") and rest[0].key in ("of", "from")
    return not starts_a_period or any(term.key in _PREPOSITIONS for term in rest[1:])


def _is_what_is_said(claim: Terms, at: int) -> bool:
    """A value in the subject or in a condition picks a case, and another case may have the same outcome."""
    before, claimed = claim[:at], claim[at]
    if not before or any(term.text in ("if", "when", "unless", "who", "that") for term in before):
        return False
    if any(term.key in _BE or term.key in ("has", "have", "get", "can", "must") for term in claim[at + 1 :]):
        return False
    others = [term for term in claim if term.value and term is not claimed]
    if others and (
        before[-1].key in _PREPOSITIONS or (any(term in others for term in claim[at:]) and at < 2)
    ):
        return False
    return before[-1].key != "for" or claimed.key != "#count"


def _picks_a_subset(claim: Terms, at: int, stated: Term) -> bool:
    """If children under 12 stay free, so do children under 10."""
    verb_follows = at + 1 < len(claim) and claim[at + 1].key not in _PREPOSITIONS | {PAUSE}
    verb_came = any(term.key in _BE | _RULE_WORDS or term.key in ("has", "have") for term in claim[:at])
    # "Scores of 750 or higher qualify" gives its bound after the figure.
    bound = next((_TRAILING_BOUNDS[t.text] for t in claim[at + 1 : at + 3] if t.text in _TRAILING_BOUNDS), "")
    if bound and not claim[at].hedge and claim[-1].text not in _TRAILING_BOUNDS and not verb_came:
        return is_tighter(*(Term(t.key, t.text, t.value, bound) for t in (claim[at], stated)))
    return verb_follows and not verb_came and is_tighter(claim[at], stated)


def _is_predicate(claim: Terms, at: int) -> bool:
    if not any(term.key in _BE for term in claim[:at]) and not claim[at].text.endswith(
        ("ed", "rose", "fell", "grew")
    ):
        return False
    if claim[at].text.endswith(("day", "days")):
        return claim[at].text.endswith("day") and not any(term.key in _RECURS for term in claim)
    return claim[at - 1].key not in _PREPOSITIONS


def _negated(claim: Terms, statement: Terms) -> tuple[Term, Term] | None:
    ours, theirs = ([term for term in terms if term.key in NEGATIONS] for terms in (claim, statement))
    if len(ours) + len(theirs) != 1 or any(
        term.key in ("or", "if", "may", "might", "only") for term in claim
    ):
        return None
    plain_claim, plain = (tuple(t for t in terms if t.key not in NEGATIONS) for terms in (claim, statement))
    found = _align(plain_claim, plain) if len(plain_claim) > 2 else None
    if not found or found.differences or any(term.key in _CHANGES_MEANING for term in found.rest):
        return None
    if any(term.value and term.hedge for term in claim) and [t.text for t in plain_claim] != [
        t.text for t in plain
    ]:
        return None
    if theirs:
        return None if found.added or found.rest else (claim[-1], theirs[0])
    narrowed = _narrows(found.rest, claim) and not _describes(found.rest)
    return (
        None if narrowed or (_is_a_rule(statement) and (found.rest or found.added)) else (ours[0], plain[-1])
    )


def _describes(rest: Terms) -> bool:
    """ "... directed by X" adds to a statement, where "... on Sundays" narrows it."""
    return rest[0].key in ("by", "who") or (
        rest[0].text.endswith("ed") and len(rest) > 1 and rest[1].key in ("by", "and")
    )


def _ends_mid_phrase(found: Alignment) -> bool:
    """ "X is a film" does not follow from "X is a film critic"."""
    if not found.rest:
        return False
    first = found.rest[0]
    return first.key not in _PREPOSITIONS | _OPENS_A_CLAUSE and not first.text.endswith("ed")


def _is_a_rule(terms: Terms) -> bool:
    return any(term.key in _RULE_WORDS for term in terms)


def _align(claim: Terms, statement: Terms) -> Alignment | None:
    """Both start with the same subject. After the verb, the statement may add words that only describe."""
    found, at, past_verb = Alignment(), 0, False
    in_a_rule = _is_a_rule(statement)
    claim = tuple(term for term in claim if term.key != PAUSE)
    for n, claimed in enumerate(claim):
        while True:
            if at == len(statement):
                return None
            stated = statement[at]
            at += 1
            verdict = _compare(claimed, stated, in_a_rule=in_a_rule)
            if verdict is None and {claimed.key, stated.key} <= {"in", "on"} and n + 1 < len(claim):
                verdict = claim[n + 1].key == "#date" or None
            if verdict is not None:
                break
            if stated.key == PAUSE:
                continue
            if not past_verb or any(
                stated.key in s for s in (_CHANGES_MEANING, _OPENS_A_CLAUSE, _PREPOSITIONS)
            ):
                return None
            if claimed.key in _PREPOSITIONS or stated.text.endswith("ing"):
                return None
            found.added.append(stated)
        if not verdict:
            found.differences.append((claimed, stated))
        past_verb = past_verb or claimed.key in _BE
    found.rest = statement[at:]
    return found


def _reordered(claim: Terms, statement: Terms) -> Alignment | None:
    """The same words in another order, around one value: "the 30-day refund window"."""
    values = [[term for term in terms if term.value] for terms in (claim, statement)]
    if len(values[0]) != 1 or len(values[1]) != 1:
        return None
    glue = _BE | _stems("of has have there our") | {PAUSE}
    ours, theirs = ({term.key for term in terms} - glue for terms in (claim, statement))
    if ours != theirs or len(ours) < 3 or ours & {"to", "from", "than", "pay", "owe"}:
        return None
    claimed, stated = values[0][0], values[1][0]
    return Alignment([(claimed, stated)]) if agrees(claimed, stated) is False else None


def _compare(claimed: Term, stated: Term, *, in_a_rule: bool) -> bool | None:
    if claimed.value or stated.value:
        return agrees(claimed, stated, in_a_rule=in_a_rule)
    if claimed.key == stated.key:
        return True
    for row in _EXCLUSIVE:
        if claimed.key in row and stated.key in row and row[claimed.key] != row[stated.key]:
            return False
    return None
