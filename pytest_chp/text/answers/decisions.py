"""The decision that a reply takes, where it names one and nothing casts doubt on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import takewhile

from pytest_chp.text.answers.decision_words import Sense, Vocabulary, families
from pytest_chp.text.answers.questions import is_english_reply
from pytest_chp.text.answers.refusals import declines
from pytest_chp.text.answers.stance import Stance, clause_at, clauses_of, negations_before, stance_on
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.text.words import FILLERS, NEGATORS, content_stems, is_content, stem, word_set, words_of

_TOKEN = lazy_pattern(r"\d+(?:\.\d+)*|[^\W\d_]+(?:['’]t\b|[+#]+)?")
_NOUN_ENDINGS = ("al", "ion", "ance", "ing")
_BEFORE_ANOTHERS_ACT = word_set("for of on under per by from as you he she they")
_NOT_THIS_CASE = word_set("are last prior other another after needs")
_NO_PLURAL = word_set("this as its his is was")
_BEFORE_A_DECISION = (FILLERS - {"for", "you", "they"}) | word_set(
    "not unable able can must should would happy glad pleased delighted sorry afraid decided please"
    " hereby now therefore will need go ahead and choice but objection hesitation problem no regret also"
)
_COMMITS = word_set("recommend recommending recommendation suggest decision verdict")
_BESIDE_A_LONE_WORD = FILLERS | word_set("absolutely definitely certainly indeed answer")
_WHAT_IS_DECIDED = frozenset(
    content_stems("request refund claim application loan order transaction case return status not can able")
)
_SUBJECTS = (_WHAT_IS_DECIDED - {"not", "can", "able"}).union(
    content_stems("answer decision verdict recommendation applicant customer release change purchase")
)
_COPULAS = word_set("is are was were be been has have")
_ENDS_AN_OBJECT = word_set("for of on in at to by with under per from and as is was rather now today")
_NAMES_NOTHING = FILLERS | NEGATORS | word_set("one can must should would could there usd")
_GOING = word_set("approve deploy")
_STOPPING = word_set("deny escalate hold")
# More than this is a runaway list, not a decision; the cap also bounds the work.
_MOST_MENTIONS = 24


@dataclass(frozen=True, slots=True)
class Mention:
    label: str
    negated: bool
    stance: Stance
    start: int
    end: int
    is_indirect: bool

    @property
    def is_sure(self) -> bool:
        return self.stance in (Stance.ASSERTED, Stance.DENIED)


@dataclass(frozen=True, slots=True)
class Decision:
    chosen: str | None = None
    ruled_out: frozenset[str] = frozenset()
    rest: str = ""
    """What else the deciding clause says: an amount, or whom it is about."""
    sums: frozenset[Decimal] = frozenset()
    """Of money, anywhere but in a reason."""


def read_decision(text: str, question: str | None, vocabulary: Vocabulary) -> Decision:
    mentions = mentions_in(text, vocabulary)
    if not is_english_reply(text, question, [(m.start, m.end) for m in mentions], _WHAT_IS_DECIDED):
        return Decision()
    firm = [m for m in mentions if m.is_sure and _is_about_the_request(text, m, question)]
    ruled_out = {mention.label for mention in firm if mention.negated}
    if (going := vocabulary.senses.get(content_stems("approve"))) and declines(text, question):
        ruled_out |= set() if going.negated else {going.label}
    named = {mention.label for mention in mentions if not mention.negated}
    sure = [mention for mention in firm if not mention.negated]
    if sure and len(named) == 1:
        disputed = ruled_out | {mention.label for mention in mentions if mention.negated}
        return (
            Decision()
            if named & disputed
            else Decision(sure[0].label, frozenset(), _rest(text, sure[0]), _sums(text))
        )
    # "Do not approve" is a denial. With more words it may be a delay, or someone else's to decide.
    if len(mentions) == 1 and ruled_out and _WHAT_IS_DECIDED.issuperset(_others(text, mentions[0])):
        return Decision(vocabulary.opposites.get(mentions[0].label), frozenset(ruled_out))
    return Decision(None, frozenset(ruled_out - named))


def decisions_in(text: str, question: str | None) -> dict[str, Decision]:
    """By family, for a task that declares no choices."""
    read = {name: read_decision(text, question, family) for name, family in families().items()}
    return {name: decision for name, decision in read.items() if decision != Decision()}


def same_decision(wanted: Decision, given: Decision, *, is_declared: bool) -> bool | None:
    if not (wanted.chosen and given.chosen):
        return False if wanted.chosen in given.ruled_out or given.chosen in wanted.ruled_out else None
    if wanted.chosen != given.chosen:
        return False
    ours, theirs = _amounts(wanted.rest), _amounts(given.rest)
    if ours and not (len(ours) == len(theirs) and all(map(same_amount, ours, theirs))):
        return False if len(ours) == len(theirs) == 1 and same_amount(*ours, *theirs) is False else None
    terms, given_terms = ({s for s in content_stems(d.rest) if s.isalpha()} for d in (wanted, given))
    is_covered = terms - _WHAT_IS_DECIDED <= given_terms and wanted.sums <= given.sums
    return is_declared or is_covered or None


def pull_apart(ours: dict[str, Decision], theirs: dict[str, Decision]) -> bool:
    """Across families, one answer goes ahead and the other stops: "ship" and "escalate"."""
    x, y = ({decision.chosen for decision in side.values()} for side in (ours, theirs))
    return any(p <= _GOING and q <= _STOPPING for p, q in ((x, y), (y, x)))


def mentions_in(text: str, vocabulary: Vocabulary) -> list[Mention]:
    mentions: list[Mention] = []
    for sense, start, end in _matches(text, vocabulary):
        if len(mentions) == _MOST_MENTIONS:
            return []
        stance = stance_on(text, start, end)
        is_indirect = sense.indirect and words_of(text) != words_of(text[start:end])
        # "Not eligible" rules an approval out, though "eligible" is not yet one.
        if (is_indirect and stance is Stance.ASSERTED) or (
            stance is not Stance.REASON and _is_a_topic(text, start, end)
        ):
            stance = Stance.OPEN
        negated = sense.negated != (negations_before(text, start) % 2 == 1)
        mentions.append(Mention(sense.label, negated, stance, start, end, is_indirect))
    return sorted(mentions, key=lambda mention: mention.start)


def _matches(text: str, vocabulary: Vocabulary) -> Iterator[tuple[Sense, int, int]]:
    """Longer phrases claim their words first."""
    tokens = _tokens(text)
    free = [token[0] for token in tokens]
    present = set(free)
    for phrase, sense in vocabulary.senses.items():
        for first in range(len(free)) if present.issuperset(phrase) else ():
            if tuple(free[first : first + len(phrase)]) != phrase:
                continue
            start, end = tokens[first][1], tokens[first + len(phrase) - 1][2]
            # One stem stands for "no" and "not", but "not a refund" is not the choice "no refund".
            is_a_negation = phrase[0] == "not" and (
                words_of(text[start:end])[0] != "no" if len(phrase) == 1 else "'" in text[start:end]
            )
            if not is_a_negation and (not sense.alone or _is_alone(text, start, end, vocabulary.shared)):
                free[first : first + len(phrase)] = [""] * len(phrase)
                yield sense, start, end


@lru_cache(maxsize=64)
def _tokens(text: str) -> tuple[tuple[str, int, int], ...]:
    """Each stem that carries meaning, and where it is."""
    return tuple(
        (stem(words[-1]), *token.span())
        for token in _TOKEN.finditer(text)
        if (words := words_of(token[0])) and is_content(words, len(words) - 1) and _is_no_article(token[0])
    )


def _is_no_article(word: str) -> bool:
    return len(word) > 1 or not word.isalpha() or (word.isupper() and word != "I")


def _is_alone(text: str, start: int, end: int, shared: frozenset[str] = frozenset()) -> bool:
    """In its clause, or opening a reply with no comma: "Yes it is"."""
    clause = clause_at(text, start)
    before, after = words_of(text[clause.start : start]), words_of(text[end : clause.end])
    opens = not start and text[:end].lower() in ("yes", "no") and FILLERS.issuperset(after[:1])
    return opens or (_BESIDE_A_LONE_WORD | NEGATORS - {"no"}).issuperset(
        w for w in before + after if stem(w) not in shared
    )


def _is_a_topic(text: str, start: int, end: int) -> bool:
    """A noun, a general rule or someone else's act names a decision without taking it."""
    clause, word = clause_at(text, start), text[start:end].lower()
    before, after = words_of(text[clause.start : start]), words_of(text[end : clause.end])
    if _COMMITS.intersection(before) or not _is_a_verb(word):
        return False
    if {"only", "before"}.intersection(before + after) or (
        after and after[0].endswith("s") and after[0] not in _NO_PLURAL
    ):
        return True
    if word.endswith("ed") and not word.endswith("eed"):
        return bool(_NOT_THIS_CASE.intersection(before) or _BEFORE_ANOTHERS_ACT.intersection(before[-1:]))
    if word.endswith(_NOUN_ENDINGS):
        return not (_is_alone(text, start, end) or before[-1:] in (("am",), ("m",), ("re",)))
    # A bare verb decides as a command, or after "I" or "we" and a few such words as "must" and "happy to".
    subject = max((n + 1 for n, each in enumerate(before) if each in ("i", "we")), default=0)
    return before == ("to",) or not _BEFORE_A_DECISION.issuperset(before[subject:])


def _is_about_the_request(text: str, mention: Mention, question: str | None) -> bool:
    """ "Accept our apologies" and "your card was declined" decide something else."""
    clause, word = clause_at(text, mention.start), text[mention.start : mention.end].lower()
    before, after = words_of(text[clause.start : mention.start]), words_of(text[mention.end : clause.end])
    if not (mention.is_indirect or _is_a_verb(word)):
        # In "your billing address is fine" the category only describes the subject.
        return len(after) < 2 or after[0] in FILLERS or after[1] not in _COPULAS
    copula = next((n for n, each in enumerate(before) if each in _COPULAS), 0)
    subject = () if {"i", "we"}.intersection(before) else before[:copula]
    thing = subject or tuple(takewhile(lambda each: each not in _ENDS_AN_OBJECT, after))
    stems = {stem(each) for each in thing if each.isalpha() and each not in _NAMES_NOTHING}
    return not stems or not stems.isdisjoint(_SUBJECTS.union(content_stems(question or "")))


def _is_a_verb(word: str) -> bool:
    """As opposed to a category, such as "billing" or "safe", which any part of a sentence may name."""
    senses = (families()[name].senses.get(content_stems(word)) for name in ("action", "release", "trade"))
    return any(sense and not sense.indirect and " " not in word for sense in senses)


def _rest(text: str, mention: Mention) -> str:
    """An amount may stand in the next clause: "Approved: $50"."""
    own = clause_at(text, mention.start)
    rest = f"{text[own.start : mention.start]} {text[mention.end : own.end]}"
    following = [
        text[c.start : c.end] for c in clauses_of(text) if c.start > own.start and c.opener == "pause"
    ]
    return " ".join([rest, *(piece for piece in following[:1] if len(words_of(piece)) <= 2)]).strip()


def _others(text: str, mention: Mention) -> tuple[str, ...]:
    return content_stems(f"{text[: mention.start]} {text[mention.end :]}")


def _amounts(rest: str) -> list[Quantity]:
    """Sums of money, and a number that is all there is. Any other may be a fact that is only repeated."""
    found = find_quantities(rest)
    return [q for q in found if _is_money(q) or not rest[: q.start].strip()]


def _sums(text: str) -> frozenset[Decimal]:
    return frozenset(
        q.value for q in find_quantities(text) if _is_money(q) and clause_at(text, q.start).opener != "reason"
    )


def _is_money(quantity: Quantity) -> bool:
    return quantity.unit is not None and quantity.unit.dimension.isupper()
