"""A best guess at whether two answers agree, where the exact rung does not know. It decides nothing."""

from collections import Counter
from itertools import pairwise

from pytest_chp.text.answers.decision_words import Vocabulary, declared, families
from pytest_chp.text.answers.estimate.likeness import Likeness, likeness
from pytest_chp.text.answers.exact import Choices, stated
from pytest_chp.text.answers.figures import bare_value, is_a_point, results_in
from pytest_chp.text.answers.labels import is_label
from pytest_chp.text.answers.lists import items_of
from pytest_chp.text.answers.mentions import Mention, mentions_in
from pytest_chp.text.answers.questions import FACTUAL, asked_for
from pytest_chp.text.answers.refusals import will_not_help
from pytest_chp.text.answers.stance import Stance, clause_at, clauses_of, stance_on
from pytest_chp.text.answers.values import Amount, is_comparable, same_value, values_in
from pytest_chp.text.language import is_english
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, word_set, words_of

Estimate = bool | Likeness | None

_OPPOSITES = [
    word_set(pair)
    for pair in ("before after", "least most", "with without", "up down", "once twice", "minimum maximum")
]
_MUTUAL = word_set("and or married met equals tied drew matches plus times versus vs played joined near")
_OBJECTS = lazy_pattern(r"(?:no|false)$|(?:this )?(?:is|would) (?:not|be a mistake|impossible)\b")
_ANNOUNCES = lazy_pattern(r"(?:=|\b(?:is|are|be|get|of|to)) $")
_WAVERS = word_set(
    "or nor sure maybe perhaps might whether if either pending partially partly conditionally prevents"
)
_LONGEST_STATEMENT = 16


def estimate(a: str, b: str, question: str | None, choices: Choices) -> Estimate:
    a, b = sorted((stated(a), stated(b)))
    if not (a and b) or any(text.startswith(("{", "[", "```")) for text in (a, b)):
        return None
    if choices:
        return _same_leaning(a, b, [declared(choices)])
    if _one_word_differs(a, b) in _OPPOSITES or _roles_swapped(a, b):
        return False
    if any(refusals := (will_not_help(a), will_not_help(b))):
        return all(refusals) or (None if _mentions_a_decision(a) or _mentions_a_decision(b) else False)
    decides = [_mentions_a_decision(text) for text in (a, b)]
    if any(decides) and (
        asked_for(question) not in FACTUAL or (all(decides) and (is_label(a) or is_label(b)))
    ):
        return _same_leaning(_as_decision(a, question), _as_decision(b, question), list(families().values()))
    if (same := _same_figure(a, b, question)) is not None:
        return same
    if (is_label(a) and is_label(b) and not question) or (
        items_of(a) and sorted(items_of(a)) == sorted(items_of(b))
    ):
        return None
    return likeness(a, b, question)


def leaning(text: str, vocabulary: Vocabulary) -> str | None:
    """The decision that the firmest mentions point at, if they agree."""
    mentions = [m for m in mentions_in(text, vocabulary) if m.stance is not Stance.REASON]
    if any(_are_joined(text, *pair) for pair in pairwise(mentions)):
        return None
    labels: set[str | None] = {
        m.label for m in mentions if m.is_sure and not m.negated and "/" not in text
    } or {
        vocabulary.opposites.get(m.label) if is_denied else m.label
        for m in mentions
        if (is_denied := _is_denied(text, m)) is not None
    }
    return labels.pop() if len(labels) == 1 and is_english(text) else None


def _are_joined(text: str, first: Mention, second: Mention) -> bool:
    """Two decisions in one clause: "approve the refund and deny the voucher"."""
    is_one_clause = clause_at(text, first.start) == clause_at(text, second.start)
    return is_one_clause and first.label != second.label and " and " in text[first.end : second.start]


def _is_denied(text: str, mention: Mention) -> bool | None:
    """None where the mention takes no side."""
    own = clause_at(text, mention.start)
    sentence = [clause for clause in clauses_of(text) if clause.sentence == own.sentence]
    before, after = words_of(text[own.start : mention.start]), words_of(text[mention.end :])
    if _WAVERS.intersection(own.words) or (
        any(c.opener == "condition" for c in sentence) and not mention.negated
    ):
        return None
    if "than" in own.words:
        return "than" in before
    is_opposed = "against" in before or _OBJECTS.match(" ".join(after[:6]))
    if mention.negated or is_opposed:
        return mention.negated != bool(is_opposed)
    return False if mention.is_indirect else None


def _as_decision(text: str, question: str | None) -> str:
    """A yes to "Should we deny it?" is a denial."""
    reply = leaning(text, families()["truth"])
    asked = [m for name in ("action", "release") for m in mentions_in(question or "", families()[name])]
    if not (question and reply and len(asked) == 1) or asked[0].negated or " or " in question:
        return text
    return f"{text}. {'' if reply == 'yes' else 'Do not '}{asked[0].label}."


def _mentions_a_decision(text: str) -> bool:
    return any(mentions_in(text, family) for family in families().values())


def _same_leaning(a: str, b: str, vocabularies: list[Vocabulary]) -> bool | None:
    pairs = [(leaning(a, vocabulary), leaning(b, vocabulary)) for vocabulary in vocabularies]
    verdicts = {ours == theirs for ours, theirs in pairs if ours and theirs}
    # One decision may be taken on other terms.
    terms = [{value.written for value in values_in(text) if isinstance(value, Amount)} for text in (a, b)]
    is_plain = (not all(terms) or terms[0] == terms[1]) and not _one_word_differs(a, b)
    return verdicts.pop() if len(verdicts) == 1 and (is_plain or False in verdicts) else None


def _same_figure(a: str, b: str, question: str | None) -> bool | None:
    """A bare number against the one that a reply ends on."""
    bare, wordy = (a, b) if bare_value(a) else (b, a)
    wanted, (text, values) = bare_value(bare), results_in(wordy, question)
    if wanted is None:
        return False if _differ_in_one_figure(a, b) else None
    if not isinstance(wanted, Amount) or wanted.year:
        return None
    if given := bare_value(wordy):
        return None if "(" in a + b else same_value(wanted, given)
    results = [v for v in values if is_comparable(wanted, v) and clause_at(text, v.start).opener != "reason"]
    is_announced = results and _ANNOUNCES.search(text[: results[-1].start][-12:])
    if not is_announced or stance_on(text, results[-1].start, results[-1].end) is not Stance.ASSERTED:
        return None
    return same_value(wanted, results[-1]) if is_a_point(text, results[-1]) else None


def _differ_in_one_figure(a: str, b: str) -> bool:
    """And else only by words that one of them leaves out."""
    ours, theirs = values_in(a), values_in(b)
    x, y = ({word for word in words_of(text) if word.isalpha()} for text in (a, b))
    is_alike = len(ours) == len(theirs) and (x <= y or y <= x) and min(len(x), len(y)) > 2
    return is_alike and [*map(same_value, ours, theirs)].count(False) == 1


def _one_word_differs(a: str, b: str) -> set[str]:
    """The two words, where the texts are otherwise alike."""
    ours, theirs = words_of(a), words_of(b)
    swaps = [{x, y} for x, y in zip(ours, theirs, strict=False) if x != y]
    return swaps[0] if len(ours) == len(theirs) > 1 and len(swaps) == 1 else set()


def _roles_swapped(a: str, b: str) -> bool:
    """ "Ann beat Bob" against "Bob beat Ann": the same words, with the first and the last exchanged."""
    ours, theirs = ([word for word in words_of(text) if word not in FILLERS] for text in (a, b))
    if not 2 < len(ours) <= _LONGEST_STATEMENT or Counter(ours) != Counter(theirs) or "," in a + b:
        return False
    return ours[0] == theirs[-1] != ours[-1] == theirs[0] and _MUTUAL.isdisjoint(ours)
