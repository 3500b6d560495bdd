"""Find the part of a sentence that states the answer."""

import re

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.statements.answers import LETTER, Answer, read_answer
from pytest_chp.interventions.statements.clauses import (
    ARROW,
    GENERAL,
    LABEL,
    LEAD,
    OPENS_RULE,
    THEREFORE,
    announces,
    is_labelled_name,
    names_answer,
    states_answer,
)
from pytest_chp.interventions.statements.decision_forms import VERBS
from pytest_chp.interventions.statements.plain_text import REACH, WORD, plain_text
from pytest_chp.text.patterns import lazy_pattern

_MOST_CLAUSES = 12

_CONSEQUENCE = lazy_pattern(
    rf"(?:[,;:]|(?<!\s)\s[-–—]|—)?\s?(?:(?P<so>(?<=\s)(?:and )?{THEREFORE})|(?P<arrow>{ARROW}))"
    r"|(?P<pause>[,;:]\s|\s[-–—|]\s|—|\s(?=and (?:i|we|should|must)\b|(?:decision|answer|verdict)\s?[:=]))",
    re.I,
)
_REASON = lazy_pattern(
    r"(?:,?\s|\s\()(?P<why>because(?: of)?|since|as(?! (?:follows|well|a result|\w+\W*$))|given(?: that)?"
    r"|due to|based on)\b:?\s*"
    r"|[,;:.]\s+|\s[-–—|]\s|—|\s(?=\()",
    re.I,
)
_OPENS_WITH_REASON = lazy_pattern(r"\W*(?:since|because|as|given|based on)\b", re.I)
_CUES = frozenset(
    WORD.findall(
        "answer decision verdict recommendation result "
        "outcome determination ruling action choice option boxed "
        "so therefore thus hence consequently accordingly conclusion conclude summary short overall means "
        "follows correct right best because since based given"
    )
)


def answer_statement(sentence: str, context: EditContext) -> tuple[int, int] | None:
    """The range of `sentence` that states the answer: all of it, a prefix or a suffix. None for reasoning."""
    answer = read_answer(context)
    if not _has_cue(sentence, answer):
        return None
    whole = (0, len(sentence))
    if len(sentence) <= REACH and is_labelled_name(plain_text(sentence), answer):
        return whole
    if (end := _opening_statement(sentence[:REACH], answer)) is not None:
        return (0, end) if WORD.search(sentence, end) else whole
    if states_answer(sentence[:REACH], answer, loosely=False):
        return whole
    if (start := _closing_statement(sentence, answer)) is not None:
        return (start, len(sentence)) if LEAD.sub("", plain_text(sentence[:start][:REACH]), 1) else whole
    return whole if len(sentence) <= REACH and states_answer(sentence, answer) else None


def _has_cue(sentence: str, answer: Answer) -> bool:
    """A quick test that spares most reasoning the clause-by-clause reading."""
    text = (sentence if len(sentence) <= 2 * REACH else sentence[:REACH] + sentence[-REACH:]).lower()
    words = set(WORD.findall(text))
    if not words.isdisjoint(_CUES) or not words.isdisjoint(answer.verbs):
        return True
    if answer.amount:
        return len(words) <= 5 or bool(re.search(ARROW, text.replace(">>", "")))
    return answer.letter in words or any(words.issuperset(WORD.findall(name)) for name in answer.names)


def _opening_statement(text: str, answer: Answer) -> int | None:
    """Where the reason begins in "Deny, because ..."."""
    for joint in list(_REASON.finditer(text))[:_MOST_CLAUSES]:
        head = text[: joint.start()]
        if not _has_cue(head, answer):
            continue
        plain, rest = plain_text(head), plain_text(text[joint.end() :])
        # "Approved: 2" and "18, 20 and 22" are data.
        is_data = plain in answer.verbs and answer.verbs[plain][1] and joint[0][0] == ":"
        if not joint["why"] and (is_data or plain[:1].isdigit() or plain in answer.options):
            continue
        if not joint["why"] and (LETTER.fullmatch(plain) or GENERAL.match(rest) or rest in answer.names):
            continue
        if len(rest) > 12 and any(rest in name for name in answer.names if LETTER.match(answer.text)):
            continue
        # Punctuation after "(B) some words" belongs to the option's text.
        if not joint["why"] and re.search(r".\([a-z]\) \w", plain):
            continue
        label = LABEL.fullmatch(LEAD.sub("", plain, 1))
        if not label and states_answer(head, answer, loosely=bool(joint["why"])):
            # In "No - she does not qualify", what follows is the answer again and not a reason.
            repeats = states_answer(rest, answer, concluded=True, loosely=not joint["why"])
            return len(text) if not rest or repeats else joint.end()
    return None


def _closing_statement(sentence: str, answer: Answer) -> int | None:
    """Where the conclusion begins in "..., so I deny the refund"."""
    is_rule = OPENS_RULE.match(sentence[:REACH])
    has_reason = bool(_OPENS_WITH_REASON.match(sentence[:REACH]))
    joints = list(_CONSEQUENCE.finditer(sentence, max(1, len(sentence) - REACH)))
    for joint in joints[-_MOST_CLAUSES:]:
        tail = sentence[joint.end() :].lstrip(", ")
        if joint["pause"] and not _has_cue(tail, answer):
            continue
        if is_rule and not joint["so"] and not announces(plain_text(tail), answer):
            continue
        if joint["pause"] and not has_reason:
            verb = answer.verbs.get(plain := plain_text(tail))
            # "Receipt: no", "total: 42" and "review: approved" are facts.
            is_fact = not verb or verb[1] or verb[0] not in VERBS
            if (
                is_fact
                if verb or names_answer(plain, answer)
                else not states_answer(tail, answer, loosely=False)
            ):
                continue
            return joint.start()
        if joint["arrow"] and answer.amount and names_answer(plain_text(tail), answer):
            continue
        concluded = not joint["pause"] or not answer.amount
        if states_answer(
            tail, answer, concluded, loosely=not _CONSEQUENCE.search(tail)
        ) or _opening_statement(tail, answer):
            return joint.start()
    return None
