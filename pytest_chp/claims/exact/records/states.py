"""Yes-or-no fields, and fields that hold one of a few words, such as a status."""

import re
from collections.abc import Iterator

from pytest_chp.claims.exact.records.entities import Field
from pytest_chp.claims.exact.records.statements import NEGATION, Finding, Statement, disagree
from pytest_chp.claims.exact.records.values import Kind
from pytest_chp.claims.exact.records.vocabulary import name_of, term_set, terms
from pytest_chp.text.patterns import lazy_pattern

TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_CLAUSE = lazy_pattern(r"[,;()]|\.\s|\b(?:and|but|so|since|because|as|which)\b|(?=\bwith(?:out)?\b)", re.I)
_CONDITIONAL = lazy_pattern(
    r"\b(?:will|can|must|needs?|when|until|after|before|only|or|either|previous\w*|original\w*|earlier|initial\w*"
    r"|requires?|being|going|all|any|some|every|other|unlike|than)\b",
    re.I,
)
_VERB = lazy_pattern(r"\b(?:is|are|was|were|has|have|had|includes?|with|without|remains)(?:n't)?\b|:", re.I)
_PAST = lazy_pattern(r"\b(?:was|were|had)(?:n't)?\b", re.I)
_AT_ANOTHER_TIME = lazy_pattern(r"(?:is|are)\b.* (?:at|from|on|by) §", re.I)
_STATUS = term_set("status state")
_GRADES = term_set("priority severity cabin membership plan level")
# Each status, with those that a record cannot have while it is so. A delivered order has also been shipped.
_EXCLUDES = {
    "delivered": "pending processing shipped intransit cancelled",
    "shipped": "pending processing cancelled",
    "cancelled": "pending processing shipped intransit delivered active confirmed open scheduled completed",
    "pending": "shipped delivered cancelled completed approved rejected paid failed",
    "processing": "shipped delivered cancelled completed failed",
    "paid": "unpaid overdue pending open failed",
    "unpaid": "paid",
    "overdue": "paid",
    "open": "closed resolved cancelled",
    "closed": "open inprogress pending active",
    "resolved": "open inprogress pending",
    "active": "inactive suspended cancelled expired closed disabled",
    "inactive": "active",
    "suspended": "active",
    "expired": "active valid",
    "approved": "rejected denied declined pending",
    "rejected": "approved pending",
    "denied": "approved pending",
    "completed": "pending failed inprogress running",
    "failed": "succeeded success passed completed",
    "healthy": "unhealthy down degraded",
    "delayed": "ontime",
}
SCALES = [
    {"low", "medium", "high", "critical"},
    {"bronze", "silver", "gold", "platinum", "regular"},
    {"basiceconomy", "economy", "business"},
    {"basic", "premium", "enterprise"},
]


def check_states(statement: Statement) -> Iterator[Finding]:
    subject = statement.subject
    if statement.is_unreal or _CONDITIONAL.search(statement.wording):
        return
    if subject.certain and len(subject.names) == 1:
        fields = [found for entity in subject.entities for found in entity.fields]
        vocabulary = subject.vocabulary | term_set(subject.names[0].text)
    elif (
        statement.ledger.only_record
        and not any(name.unique for name in subject.names)
        and "§" not in statement.wording
    ):
        fields = statement.ledger.only_record.fields
        vocabulary = statement.ledger.only_record.kind.union(*(found.terms for found in fields[:200]))
    else:
        return
    histories: dict[str, list[Field]] = {}
    for found in fields[:600]:
        if not found.values and not found.is_prose and found.terms:
            histories.setdefault(found.key, []).append(found)
    # What a later clause says may be about something else: "A was returned, and the refund is pending".
    kinds = frozenset().union(*(found.entity.kind for found in fields[:600]))
    kinds |= {
        term
        for found in fields[:600]
        if found.values and found is found.entity.fields[0]
        for term in found.terms
    }
    kinds |= {term for name in subject.names if name.unique for term in terms(name.text)}
    opening = True
    for clause in _CLAUSE.split(statement.wording):
        verb = _VERB.search(clause)
        if verb is None:
            opening = opening and not set(terms(clause)) - vocabulary
            continue
        topic, said = term_set(clause[: verb.start()]), clause[verb.start() :]
        # "Orders are final" is a rule, and not about this order.
        if (opening or topic) and (subject.certain or verb[0].lower() not in ("are", "were", "have")):
            for history in histories.values():
                if finding := _check(history, topic, kinds, said, statement):
                    yield finding
        opening = opening and topic <= kinds


def _check(
    history: list[Field], topic: frozenset[str], kinds: frozenset[str], said: str, statement: Statement
) -> Finding | None:
    latest = history[-1]
    if topic - kinds - latest.terms or len({found.entity.source for found in history}) < len(history):
        return None
    denied = bool(NEGATION.search(said))
    predicate = re.sub(r"(?i)n't|\b(?:not|no|without|yet|longer|marked|remains|never)\b", " ", said)
    words = term_set(predicate)
    verdicts = [_holds(found, topic, predicate, denied, statement) for found in history]
    if verdicts[-1] or (any(verdicts) and _PAST.search(said)):
        agreeing = history[max(n for n, verdict in enumerate(verdicts) if verdict)]
        return Finding(agreeing, covers=words | topic | term_set("not without yet"))
    if verdicts[-1] is None or latest.entity.source not in statement.ledger.unbroken:
        return None
    if _AT_ANOTHER_TIME.match(said) and any(v.kind in (Kind.DATE, Kind.TIME) for v in statement.values):
        return None
    if _PAST.search(said) and (denied or not words & term_set("delivered cancelled shipped refunded")):
        # It may have been so before the first result.
        return None
    return disagree(latest, f'"{said.strip(" .:")}"', statement.subject)


def _holds(
    found: Field, topic: frozenset[str], predicate: str, denied: bool, statement: Statement
) -> bool | None:
    words, actual = term_set(predicate), _spelling(found.text)
    if actual in TRUTH:
        if topic >= found.terms and not words - term_set("yes true false included enabled"):
            stated = not denied and "false" not in predicate.lower()
            return stated == TRUTH[actual] if words or denied else None
        positive = term_set(re.sub(r"(?i)\b(?:non-?|un(?!i|der)|in(?=active|eligible|valid))", "", predicate))
        if words == found.terms or positive == found.terms:
            return (denied == (words != found.terms)) == TRUTH[actual]
        return None
    stated_words = [w for w in re.findall(r"[A-Za-z]+", predicate) if not term_set(w) <= found.terms]
    stated_value = _spelling("".join(stated_words))
    if (
        not found.terms & (_STATUS | _GRADES)
        or not stated_value
        or ("§" in predicate and not found.terms <= _STATUS)
    ):
        return None
    if stated_value in (actual, actual.removeprefix("in")) and (stated_value == actual or "in " in predicate):
        return not denied
    if denied or (found.terms & _STATUS and not found.terms - _STATUS <= topic | found.entity.kind):
        return None
    if found.terms & _STATUS:
        return False if actual in _EXCLUDES.get(stated_value, "").split() else None
    seen = statement.ledger.spellings[found.key]
    scales = [*SCALES, {_spelling(text) for text in seen} if len(seen) < 20 else set()]
    if stated_value in actual or not (found.terms & (topic | words) or "cabin" in found.terms):
        return None
    return False if any({stated_value, actual} <= scale for scale in scales) else None


def _spelling(text: str) -> str:
    return name_of(text).replace("canceled", "cancelled")
