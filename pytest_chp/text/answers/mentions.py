"""Where a reply names a decision, and with what stance."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from pytest_chp.text.answers.decision_words import Sense, Vocabulary, families
from pytest_chp.text.answers.stance import Stance, clause_at, negations_before, stance_on
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, NEGATORS, content_stems, is_content, stem, word_set, words_of

_TOKEN = lazy_pattern(r"\d+(?:\.\d+)*|[^\W\d_]+(?:['’]t\b|[+#]+)?")
_NOUN_ENDINGS = ("al", "ion", "ance", "ing")
_BEFORE_ANOTHERS_ACT = word_set("for of on under per by from as you he she they")
_NOT_THIS_CASE = word_set("are last prior other another after needs")
_NO_PLURAL = word_set("this as its his is was")
_BEFORE_A_DECISION = (FILLERS - {"for", "you", "they"}) | word_set(
    "not unable able can must should would happy glad pleased delighted sorry afraid decided please"
    " hereby now therefore will need go going ahead and choice but objection hesitation problem no regret"
    " also"
)
_COMMITS = word_set("recommend recommending recommendation suggest decision verdict")
_BESIDE_A_LONE_WORD = FILLERS | word_set("absolutely definitely certainly indeed answer")
# More than this is a runaway list, not a decision; the cap also bounds the work.
_MOST_MENTIONS = 24


class Mention(Struct, frozen=True):
    label: str
    negated: bool
    stance: Stance
    start: int
    end: int
    is_indirect: bool

    @property
    def is_sure(self) -> bool:
        return self.stance in (Stance.ASSERTED, Stance.DENIED)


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
    if _COMMITS.intersection(before) or not is_a_verb(word):
        return False
    if {"only", "before", "when"}.intersection(before + after) or (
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


def is_a_verb(word: str) -> bool:
    """As opposed to a category, such as "billing" or "safe", which any part of a sentence may name."""
    senses = (families()[name].senses.get(content_stems(word)) for name in ("action", "release", "trade"))
    return any(sense and not sense.indirect and " " not in word for sense in senses)
