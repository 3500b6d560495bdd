"""Whether an English reply gives an expected proper name, or another in its place."""

import re

from pytest_chp.text.answers.labels import NAME, abbreviates, are_kin, is_predicate, name_words
from pytest_chp.text.answers.questions import Asks, asked_for, is_english_reply, without_echo
from pytest_chp.text.answers.stance import Stance, clause_at, stance_on
from pytest_chp.text.answers.values import values_in
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import content_stems, stem, words_of

Name = re.Match[str]

_LONGEST_NAME = 80
_BEFORE_AN_ADJECTIVE = lazy_pattern(r"\b(?:[Tt]he|[Aa]n?|by|\d{4}) $")
_AFTER_AN_ADJECTIVE = lazy_pattern(
    r" (?!(?:and|or|in|on|at|of|for|as|to|is|was|who|with|from)\b)[a-z]|['’]s\b"
)
_JOINT = lazy_pattern(r",? (?:and|or) (?:the )?|/")


def gives_name(expected: str, reply: str, question: str | None) -> bool | None:
    """A name is given by being the first new one in the reply, and missed by being nowhere in it."""
    wanted = expected if _is_all_names(expected) else _name_asked_for(expected, question)
    if not wanted or not is_english_reply(reply, question, [name.span() for name in NAME.finditer(reply)]):
        return None
    text = without_echo(reply, question)
    if not (names := _new_names(text, question, wanted)):
        return None
    asks = asked_for(question)
    is_a_surname = asks is Asks.PERSON and name_words(wanted) == name_words(names[0][0])[-1:]
    if is_a_surname or _is_that_name(wanted, names[0][0]):
        # A wordy expected answer that says two things is not given by one of them.
        says_more = wanted != expected and " and " in split_sentences(expected)[0].text
        return (_stands_alone(text, names) and not says_more) or None
    others = [] if wanted == expected else _new_names(expected, question, "")[:9]
    if any(not set(name_words(other[0])).isdisjoint(words_of(reply)) for other in others):
        return None
    return False if _has_a_rival(text, names, asks) and _is_absent(wanted, reply, question, names) else None


def _has_a_rival(text: str, names: list[re.Match[str]], asks: Asks) -> bool:
    # One word that opens a sentence may be no name at all.
    openings = {sentence.start for sentence in split_sentences(text)}
    rivals = [name for name in names if " " in name[0] or name.start() not in openings]
    return any(
        asks is Asks.PERSON
        or is_predicate(text, *name.span())
        or (asks in (Asks.PLACE, Asks.THING) and not clause_at(text, name.start()).sentence)
        for name in rivals[:3]
    )


def _is_all_names(text: str) -> bool:
    return (
        bool(NAME.search(text))
        and len(text) < _LONGEST_NAME
        and not name_words(NAME.sub(" ", text))
        and not values_in(text)
    )


def _name_asked_for(answer: str, question: str | None) -> str | None:
    """The name that a wordy answer gives in its first sentence."""
    text, asks = without_echo(answer, question), asked_for(question)
    names = [name for name in _new_names(text, question, "") if not clause_at(text, name.start()).sentence]
    if (
        not names
        or (names[1:] and asks is not Asks.PERSON)
        or not is_english_reply(answer, question, [n.span() for n in NAME.finditer(answer)])
    ):
        return None
    is_asked = asks in (Asks.PERSON, Asks.PLACE) or is_predicate(text, *names[0].span())
    return names[0][0] if is_asked and _stands_alone(text, names) else None


def _new_names(text: str, question: str | None, wanted: str) -> list[Name]:
    """Those that the question does not hold. A capital may also mark an adjective: "the French author"."""
    asked = set(content_stems(question or ""))
    names = []
    for name in NAME.finditer(text):
        stems = {stem(word) for word in name_words(name[0])}
        before = text[max(0, name.start() - 5) : name.start()]
        is_adjective = _AFTER_AN_ADJECTIVE.match(text, name.end()) and _BEFORE_AN_ADJECTIVE.search(before)
        is_another = stems.isdisjoint(asked) and (len(stems) > 1 or not is_adjective)
        if stems - asked and (is_another or _is_that_name(wanted, name[0])):
            names.append(name)
    return names


def _is_that_name(wanted: str, given: str) -> bool:
    """Either may leave out a middle name or an initial, and the given one may add a title."""
    ours, theirs = name_words(wanted), name_words(given)
    is_within = len(ours) > 1 and theirs[-len(ours) :] == ours
    return (
        ours == theirs
        or is_within
        or (2 in (len(ours), len(theirs)) and ours[:1] + ours[-1:] == theirs[:1] + theirs[-1:])
    )


def _stands_alone(text: str, names: list[Name]) -> bool:
    """The first name is asserted, no other is joined to it or put forward, and it is not denied later."""
    first, *others = names[:9]
    again = [name for name in others if _is_that_name(first[0], name[0])]
    rivals = [] if is_predicate(text, *first.span()) else [name for name in others if name not in again]
    return (
        stance_on(text, *first.span()) is Stance.ASSERTED
        and not (others and _JOINT.fullmatch(text, first.end(), others[0].start()))
        and not any(is_predicate(text, *name.span()) for name in rivals)
        and all(stance_on(text, *name.span()) is not Stance.DENIED for name in again)
    )


def _is_absent(wanted: str, reply: str, question: str | None, names: list[Name]) -> bool:
    """No new word of it occurs, nor another spelling, nor its initials."""
    asked, said, words = set(words_of(question or "")), words_of(reply), name_words(wanted)
    if asked_for(question) is not Asks.PERSON and len(words) == len(first := name_words(names[0][0])):
        asked.update(set(first).intersection(words))  # "Mount" tells no two mountains apart.
    words = [word for word in words if word not in asked]
    others = {word for name in names[:50] for word in name_words(name[0])}
    return bool(words) and not (
        any(word in (said if len(word) < 5 else "".join(said)) for word in words)
        or any(abbreviates(wanted, name) for name in NAME.findall(reply.replace(".", ""))[:50])
        or any(are_kin(word, other) or word[:4] == other[:4] for word in words for other in others)
    )
