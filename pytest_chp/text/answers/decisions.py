"""The decision that a reply takes, where it names one and nothing casts doubt on it."""

from decimal import Decimal
from itertools import takewhile

from msgspec import Struct

from pytest_chp.text.answers.decision_words import Vocabulary, families
from pytest_chp.text.answers.mentions import Mention, is_a_verb, mentions_in
from pytest_chp.text.answers.questions import is_english_reply
from pytest_chp.text.answers.refusals import declines
from pytest_chp.text.answers.stance import clause_at, clauses_of
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.text.words import FILLERS, NEGATORS, content_stems, stem, word_set, words_of

_WHAT_IS_DECIDED = frozenset(
    content_stems("request refund claim application loan order transaction case return status not can able")
)
_SUBJECTS = (_WHAT_IS_DECIDED - {"not", "can", "able"}).union(
    content_stems(
        "answer decision verdict recommendation applicant customer release change purchase ticket issue"
    )
)
_CLASSIFIED = frozenset(
    content_stems("team department support queue category problem matter question priority risk sentiment")
)
_COPULAS = word_set("is are was were be been has have")
_ENDS_AN_OBJECT = word_set("for of on in at to by with under per from and as is was rather now today")
_ENDS_A_CATEGORY = _ENDS_AN_OBJECT | FILLERS | word_set("because since so here overall")
_CROSSES = frozenset("❌✗✘🚫")
_NAMES_NOTHING = FILLERS | NEGATORS | word_set("one can must should would could there usd")
_GOING = word_set("approve deploy")
_STOPPING = word_set("deny escalate hold")


class Decision(Struct, frozen=True):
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
            if named & disputed or _is_taken_back(text, sure[0], question)
            else Decision(sure[0].label, frozenset(), _rest(text, sure[0]), _sums(text))
        )
    # "Do not approve" is a denial. With more words it may be a delay, or someone else's to decide.
    if len(mentions) == 1 and ruled_out and _WHAT_IS_DECIDED.issuperset(_others(text, mentions[0])):
        return Decision(vocabulary.opposites.get(mentions[0].label), frozenset(ruled_out))
    return Decision(None, frozenset(ruled_out - named))


def decisions_in(text: str, question: str | None) -> dict[str, Decision]:
    """By family, for a task that declares no choices."""
    if not any(map(str.isalpha, text)):
        return {}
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


def _is_taken_back(text: str, mention: Mention, question: str | None) -> bool:
    """A yes or an approval, by a cross or by a later "not" about the very thing that was asked."""
    stems = content_stems(text[mention.start : mention.end])
    senses = (families()[name].senses.get(stems) for name in ("action", "truth"))
    if not any(sense and sense.label in ("approve", "yes") for sense in senses):
        return False
    asked, own = set(content_stems(question or "")) - {"not", "can"}, clause_at(text, mention.start)
    later = (clause.words for clause in clauses_of(text) if clause.sentence > own.sentence)
    return not _CROSSES.isdisjoint(text) or any(
        "not" in words and not asked.isdisjoint(map(stem, words)) for words in later
    )


def _is_about_the_request(text: str, mention: Mention, question: str | None) -> bool:
    """ "Accept our apologies" and "your card was declined" decide something else."""
    clause, word = clause_at(text, mention.start), text[mention.start : mention.end].lower()
    before, after = words_of(text[clause.start : mention.start]), words_of(text[mention.end : clause.end])
    asked = _SUBJECTS.union(content_stems(question or ""))
    if not (mention.is_indirect or is_a_verb(word)):
        # In "the spam filter" the category only describes another thing.
        following = "".join(after[:1])
        is_a_noun = (
            text[mention.end : mention.end + 2].strip().isalpha() and following not in _ENDS_A_CATEGORY
        )
        return mention.negated or not is_a_noun or stem(following) in asked | _CLASSIFIED
    copula = next((n for n, each in enumerate(before) if each in _COPULAS), 0)
    subject = () if {"i", "we"}.intersection(before) else before[:copula]
    thing = subject or tuple(takewhile(lambda each: each not in _ENDS_AN_OBJECT, after))
    stems = {stem(each) for each in thing if each.isalpha() and each not in _NAMES_NOTHING}
    return not stems or not stems.isdisjoint(asked)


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
