"""Find where a clause names a decision, whether it negates it, and how firmly it stands by it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from pytest_chp.text.answers.clauses import Clause, Role
from pytest_chp.text.answers.decision_words import REFUSALS, Phrase, Sense, Vocabulary
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import FILLERS, NEGATORS, is_content, stem, word_set


class Weight(IntEnum):
    SET_ASIDE = 0
    HEDGED = 1
    IMPLIED = 2
    STATED = 3
    FIRM = 4


@dataclass(frozen=True, slots=True)
class Mention:
    """`places` index the words of `clause` that name the label."""

    label: str
    negated: bool
    weight: Weight
    clause: Clause
    places: tuple[int, ...]


EMPHASIS = word_set(
    "not definitely absolutely certainly clearly probably likely indeed unfortunately sorry afraid please "
    "just simply still then now instead final answer decision verdict say think believe would must should"
)
_HEDGES = word_set("maybe perhaps might may could possibly either unsure unclear uncertain depends")
_REPORTING = lazy_pattern(
    r"\b(?:(?:ask(?:s|ed|ing)?|want(?:s|ed)|request(?:s|ed|ing)(?= (?:an?|us|me|that|approval)\b)|requested|"
    r"demand(?:s|ed)|hop(?:es|ed)|insist(?:s|ed)|urg(?:es|ed)|argue[sd]|claimed|suggested|said)(?! (?:\w+ )?"
    r"(?:is|are|has|should|must|will|not)\b)|tempt\w+|normally|usually|typically|ordinarily|initially|"
    r"previously|earlier|previous|prior|originally|at first|considered|would have|(?:like|"
    r"love|want) to|wish)\b"
)
_COMMITTING = lazy_pattern(
    r"\b(?:i|we|must|should|shall|will|recommend\w*|hereby|please|decision|verdict|answer|go with)\b"
)
_DENIED_AFTER = lazy_pattern(
    r"(?:\w+ ){0,3}?(?:(?:is|are|was|would|will|does|do|should|seems) )?(?:not (?:be |an? |the )?"
    r"(?:possible|warranted|needed|necessary|required|justified|appropriate|recommended|option|available|"
    r"given|issued|offered|due|owed|apply|correct|right|answer|fit)|"
    r"(?<=[se] )(?:an? )?(?:impossible|unnecessary|unwarranted|inappropriate|wrong|"
    r"incorrect|mistake|ruled out))\b"
)
_VERBS = word_set("is are was were will must should shall gets get")
_THINKING = word_set("think believe say see recommend feel seem appear mean")
_GROUNDS = word_set(
    "reason reasons grounds need basis way cause longer justification evidence case circumstances means"
)
_NOT_NEGATING = word_set("only doubt problem hesitate hesitation question")
_AVOIDING = word_set("against avoid impossible unlikely hardly fails failed")
_PREPOSITIONS = word_set("for of on under per with without by from after before over")

_PERMISSIONS = frozenset(map(stem, ("approve", "authorize", "authorise")))
_AWAITING = word_set("need needs needed require requires required awaiting awaits pending seek")
_TOPICS = word_set("service system process policy rules criteria queue limit threshold rate workflow tool")
# More than this is a runaway list, not a decision; the cap also keeps the work linear.
_MOST_IN_A_CLAUSE = 12


def mentions_in(clause: Clause, vocabulary: Vocabulary) -> list[Mention]:
    found = list(_matches(clause.words, vocabulary))
    if len(found) > _MOST_IN_A_CLAUSE:
        sense, places = found[0]
        return [Mention(sense.label, False, Weight.HEDGED, clause, places)]
    mentions = []
    for sense, places in found:
        alone = all(w in FILLERS or w in EMPHASIS or n in places for n, w in enumerate(clause.words))
        if sense.alone and not alone and not _opens_a_reply(clause.words, places):
            continue
        if _refuses_to_act(clause.words, places):
            continue
        negated = sense.negated != (not (sense.alone and not alone) and _is_negated(clause.words, places))
        weight = _weight(clause, places, alone=alone or sense.alone, negated=negated)
        if sense.indirect and not alone:
            weight = min(weight, Weight.IMPLIED)
        if "or" in clause.words and not negated and _is_an_alternative(clause.words, places, len(found)):
            weight = min(weight, Weight.HEDGED)
        mentions.append(Mention(sense.label, negated, weight, clause, places))
    return mentions


def _matches(words: tuple[str, ...], vocabulary: Vocabulary) -> Iterator[tuple[Sense, tuple[int, ...]]]:
    """Longer phrases claim their words first, side by side or else scattered ("the risk is rather high")."""
    free = {n: stem(word) for n, word in enumerate(words) if is_content(words, n)}
    order, present = list(free), set(free.values())
    possible = [entry for entry in vocabulary.senses.items() if present.issuperset(entry[0])]
    # "not a full refund" negates one choice; it is not the choice "no refund".
    for phrase, sense in sorted(possible, key=lambda entry: (-len(entry[0]), "not" in entry[0])):
        for first in range(len(order)):
            places = tuple(order[first : first + len(phrase)])
            if tuple(free.get(n) for n in places) == phrase and (
                phrase != ("not",) or words[places[0]] == "no"
            ):
                yield sense, places
                for n in places if not sense.alone else ():
                    del free[n]
        if len(phrase) > 1 and not sense.alone and (places := _scattered(phrase, free)):
            yield sense, places
            for n in places:
                del free[n]


def _scattered(phrase: Phrase, free: dict[int, str]) -> tuple[int, ...]:
    last = {word: n for n, word in free.items()}
    if any(word not in last or not word.isalpha() or len(word) == 1 for word in phrase):
        return ()
    places = tuple(sorted({last[word] for word in phrase}))
    interrupted = any(
        free.get(n) in ("not", "without") for n in range(places[0], places[-1]) if n not in places
    )
    return () if (interrupted and phrase[0] == free[places[0]]) or places[-1] - places[0] > 5 else places


def _opens_a_reply(words: tuple[str, ...], places: tuple[int, ...]) -> bool:
    """ "Yes it is", "No she cannot": the comma is often left out."""
    subjects = ("it", "i", "we", "you", "he", "she", "they", "the", "this", "that", "there")
    return places == (0,) and words[0] in ("yes", "no") and words[1] in subjects


def _refuses_to_act(words: tuple[str, ...], places: tuple[int, ...]) -> bool:
    return stem(words[places[0]]) in REFUSALS and words[places[0] + 1 : places[0] + 2] == ("to",)


def _is_an_alternative(words: tuple[str, ...], places: tuple[int, ...], count: int) -> bool:
    return count > 1 or "or" in words[max(0, places[0] - 1) : places[-1] + 2]


def _is_negated(words: tuple[str, ...], places: tuple[int, ...]) -> bool:
    last = places[-1]
    flips = sum(_negates(words, n, last) for n in range(max(0, last - 12), last) if n not in places)
    if "nor" in words[:last] or "neither" in words[:last]:
        return True
    after = words[last + 1 : last + 9]
    if stem(words[last]) not in REFUSALS and not _PREPOSITIONS.intersection(after[:1]):
        # "Refund denied" and "the refund cannot be approved" both negate the refund.
        verdict = next((n for n, w in enumerate(after[:5]) if _is_a_verdict_participle(w)), None)
        if verdict is not None and "or" not in after[:verdict]:
            flips += (stem(after[verdict]) in REFUSALS) + after[:verdict].count("not")
    if not _PREPOSITIONS.intersection(after[:1]) and _DENIED_AFTER.match(" ".join(after)):
        flips += 1
    return flips % 2 == 1


def _is_a_verdict_participle(word: str) -> bool:
    return word in ("approved", "granted", "allowed") or (stem(word) in REFUSALS and word.endswith("d"))


def _negates(words: tuple[str, ...], n: int, target: int) -> bool:
    word, between = words[n], words[n + 1 : target]
    if words[n + 1] in _NOT_NEGATING:
        return False
    if stem(word) in REFUSALS:
        return len(between) <= 3 and not _PREPOSITIONS.intersection(between) and "or" not in between
    if stem(word) in ("prevent", "stop", "prohibit"):
        return between[-1:] in ((), ("from",))
    if word in _AVOIDING:
        return len(between) <= 1 and (word not in ("fails", "failed") or between == ("to",))
    if word in ("no", "non", "without"):
        near = all(w in FILLERS or w in ("further", "full", "or") for w in between) and "for" not in between
        passive = n == 0 and word == "no" and "be" in between
        return near or passive or bool(_GROUNDS.intersection(between[:2]))
    # In "items not returned in time are denied", the negation ends before the main verb.
    return word in NEGATORS and (not _VERBS.intersection(between) or bool(_THINKING.intersection(between)))


def _weight(clause: Clause, places: tuple[int, ...], *, alone: bool, negated: bool) -> Weight:
    words, first = clause.words, places[0]
    before = " ".join(words[max(0, first - 12) : first])
    reported = _REPORTING.search(" ".join(words[max(0, first - 12) : first + 3]))
    tempted = "tempting" in words[first : first + 4]
    if (
        clause.role in (Role.ASIDE, Role.CONDITION)
        or tempted
        or (reported and reported.start() < len(before))
    ):
        return Weight.SET_ASIDE
    hedges = _HEDGES.intersection(words[: first + 1]) - ({"could", "may"} if negated else set())
    if clause.asks or hedges or re.search(r"\bnot (?:sure|certain|know|tell|determine|decide|say)\b", before):
        return Weight.HEDGED
    if _is_not_yet_taken(words, places):
        return Weight.HEDGED
    if clause.role is Role.REASON or _PREPOSITIONS.intersection(words[max(0, first - 1) : first]):
        return (
            Weight.IMPLIED if not _COMMITTING.search(before) or clause.role is Role.REASON else Weight.STATED
        )
    participle = words[first].endswith("ed")
    commands = all(word in EMPHASIS or word == "do" for word in words[:first]) and not participle
    decided = participle and bool({"is", "are", "be", "been"}.intersection(words[max(0, first - 2) : first]))
    if alone or commands or decided or clause.role is Role.CONCLUSION or _COMMITTING.search(before):
        return Weight.FIRM
    return Weight.STATED


def _is_not_yet_taken(words: tuple[str, ...], places: tuple[int, ...]) -> bool:
    """A purpose, a prerequisite, a general rule or a mere topic names a decision without taking it."""
    before, word, after = words[: places[0]], words[places[0]], words[places[-1] + 1 :]
    if before == ("to",) or "before" in before[-4:]:
        return True
    awaited = _AWAITING.intersection(before[-4:]) and not {"i", "we"}.intersection(before[-3:])
    if stem(word) in _PERMISSIONS and (awaited or _AWAITING.intersection(after[:2])):
        return True
    if word.endswith("ed") and (before[:1] == ("only",) or (before[-1:] == ("are",) and "within" in after)):
        return True
    return word in ("approval", "denial", "escalation") and bool(_TOPICS.intersection(after[:1]))
