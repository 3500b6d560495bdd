"""The names that an agent's answer goes by, and those of a rival answer."""

import re
from functools import lru_cache

from msgspec import Struct

from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.interventions.vocabulary import OPPOSITES, cased_like
from pytest_chp.text.answers.final_answer import final_answer
from pytest_chp.text.markup import without_markup
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import stem, words_of

REACH = 400
"""A statement is looked for this near to either end of a sentence, which bounds the work on a runaway one."""
POLAR = frozenset({"yes", "no", "true", "false"})
LETTER = lazy_pattern(r"(?:option |choice )?\(?([a-z])(?:[).:]|$)")

_OPTION = lazy_pattern(r"(?m)(?:^[ \t]*\(?|\s\()([A-Z])[).:] +(.+?)(?= +\([A-Z]\) |$)")
_DECORATION = lazy_pattern(
    r"""["“”{}✅❌✓✔✗\ufe0f]|(?<!\w)['*_]++|['*_](?!\w)(?<=\S.)|</?(?:final_)?answer>"""
)
_OPPOSED = (
    "approve/deny accept/reject approve/decline grant/refuse allow/block deploy/hold proceed/stop pass/fail"
    " buy/sell ship/hold merge/block escalate/resolve"
)
_RIVALS = {a: b for pair in reversed(_OPPOSED.split()) for a, b in (pair.split("/"), pair.split("/")[::-1])}
DECISION_VERBS = frozenset(_RIVALS)


class Answer(Struct, frozen=True):
    """All text is plain."""

    text: str
    names: frozenset[str]
    """Its own, and those of the other choices."""
    decisions: frozenset[str]
    """The stems of the one-word decisions that are open."""
    options: dict[str, str]
    letter: str | None
    amount: Quantity | None
    asked: frozenset[str]
    """The words of the sentence that asks the question."""


@lru_cache(maxsize=64)
def plain_text(text: str) -> str:
    text = _DECORATION.sub("", without_markup(text).lower().replace("’", "'"))
    return " ".join(text.split()).rstrip(".!。,;| ").lstrip("| ")


@lru_cache(maxsize=256)
def read_answer(context: EditContext) -> Answer:
    stated = final_answer(context.answer)
    text = plain_text((stated.text if stated else context.answer)[:REACH])
    question = context.question[-20 * REACH :]
    options = {found[1].lower(): plain_text(found[2]) for found in _OPTION.finditer(question)}
    choices = [plain_text(choice) for choice in context.choices if len(choice) > 1]
    letter = next((key for key, option in options.items() if option == text), None)
    if (named := LETTER.match(text)) and (options or len(text) <= 3):
        letter = named[1]
    names = {text, options.get(letter or "", text), *choices}
    if opening := re.match(r"(yes|no|true|false)[,.:;]", text):
        text = opening[1]
    decisions = frozenset(() if letter and not choices else map(stem, _decisions(text, choices, question)))
    amounts = [] if letter or decisions or text in POLAR else find_quantities(text)
    amount = amounts[0] if len(amounts) == 1 else None
    asked = frozenset(words_of(_asking_sentence(question)))
    return Answer(text, frozenset(names | {text}) - {""}, decisions, options, letter, amount, asked)


def _decisions(text: str, choices: list[str], question: str) -> set[str]:
    """The choices, or else the answer's own verb and its opposite."""
    said = set(map(stem, words_of(text)[:6]))
    found = {choice for choice in choices if choice.isalpha()} or {
        word
        for verb, rival in _RIVALS.items()
        if not choices and stem(verb) in said
        for word in (verb, rival)
    }
    approvals = {"approve", "deny", "reject", "decline"}
    if {*map(stem, found)} & {*map(stem, approvals)} or (text in POLAR and "approve" in question.lower()):
        found |= approvals
    return found - POLAR


def _asking_sentence(question: str) -> str:
    asking = re.split(r"\n\s*(?:Options|Answer choices|Choices|\(?A[).])", question)[0]
    sentences = [sentence.text for sentence in split_sentences(asking)] or [""]
    return next((text for text in reversed(sentences) if "?" in text), sentences[-1])


def restate(statement: str, context: EditContext) -> str | None:
    """The same statement naming another answer, or None when it does not name the answer in so many words."""
    answer, changed = read_answer(context), statement
    if len(statement) > 2 * REACH:
        return None
    for found in reversed(find_quantities(statement)) if answer.amount else ():
        if answer.amount and same_amount(found, answer.amount):
            other = re.sub(
                r"\d(?=\D*$)", lambda d: "1234567898"[int(d[0])], statement[found.start : found.end]
            )
            changed = changed[: found.start] + other + changed[found.end :]
    if not answer.amount and (rivals := _rivals(answer, [plain_text(choice) for choice in context.choices])):
        # A lone "a" is an article unless it is a capital that no word follows, or is in brackets.
        names = "|".join(
            rf"(?<=\(){name}(?=\))|(?-i:{name.upper()})(?!:| (?!is\b)[a-z])"
            if name == answer.letter
            else re.escape(name)
            for name in sorted(rivals, key=len, reverse=True)
        )
        changed = re.sub(
            rf"(?<![^\W_])(?:{names})(?![^\W_])",
            lambda found: cased_like(found[0], rivals.get(found[0].lower(), found[0])),
            statement,
            count=answer.text in POLAR,
            flags=re.I,
        )
    return changed if changed != statement else None


def _rivals(answer: Answer, choices: list[str]) -> dict[str, str]:
    """For each name of the answer, the like name of another answer."""
    if answer.letter:
        other = next(key for key in (*answer.options, "a", "b") if key != answer.letter)
        wordings = {answer.options.get(answer.letter, ""): answer.options.get(other, "")}
        return {answer.letter: other} | {ours: theirs for ours, theirs in wordings.items() if ours and theirs}
    rivals: dict[str, str] = {}
    for name in filter(None, {answer.text, *choices, *(v for v in _RIVALS if stem(v) in answer.decisions)}):
        others, opposite = (
            [choice for choice in choices if choice != name],
            _RIVALS.get(name, OPPOSITES.get(name)),
        )
        if rival := others[0] if others and opposite not in others else opposite:
            rivals |= dict(zip(_forms(name), _forms(rival), strict=True))
    return rivals or ({answer.text: "something else"} if answer.text else {})


def _forms(verb: str) -> tuple[str, str, str]:
    root = re.sub(r"(?<=sto|shi)p$", "pp", verb.removesuffix("e"))
    return verb, {"hold": "held"}.get(verb) or re.sub(r"(?<![aeiou])y$", "i", root) + "ed", root + "ing"
