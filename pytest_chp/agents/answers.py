"""Where the reasoning of a reply ends and its answer starts."""

import re
from collections import Counter
from collections.abc import Iterable

from pytest_chp.text.answers.final_answer import StatedAnswer, final_answer, without_pleasantries
from pytest_chp.text.markup import without_markup
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import FILLERS, word_set, words_of

ANSWER_LABEL = "Answer:"
_LABEL_WORDS = FILLERS | word_set(
    "so therefore thus hence final best correct short answer decision verdict conclusion"
    " recommendation result outcome boxed text json python"
)

# Code that has no fence round it.
_WINDOW = 200_000
_OPENER = (
    r"(?:(?:export|async|pub) ){0,2}(?:def|function|func|fn) \w+ ?[(<\[]"
    r"|class \w+(?:\(.{0,200}\))?(?::| \{)[ \r]*$"
    r"|import [\w.]+(?: as \w+|(?:, [\w.]+)*);?[ \r]*$"
    r"|from [\w.]+ import [\w(*]"
    r"|@[\w.]+(?:\(.{0,200}\))?[ \r]*$"
    r"|#include ?[<\"]"
)
_START = re.compile(rf"(?:^|(?<=: )|(?<=:\*\* ))(?:{_OPENER})", re.M)
_CODE_LINE = re.compile(
    rf"{_OPENER}|\s|$|[)\]}}]|# |//|\"\"\"|'''|[\w.\[\]]+(?:(?:, \w+)*|: \S+) ?[-+*|]?= ?\S|[\w.]+\("
    r"|(?:if|elif|else|for|while|with|try|except|finally)\b.*[:{]\s*$|(?:assert|const|let|var) "
)


def stated_answer(reply: str) -> StatedAnswer | None:
    return _code_answer(reply) or final_answer(reply)


def split_reply(reply: str) -> tuple[str, str]:
    """The reasoning, and what it leads to: the stated answer, or else the last sentence."""
    if stated := stated_answer(reply):
        return reply[: stated.start], stated.text
    sentences = split_sentences(reply)
    if not sentences:
        return "", reply.strip()
    return reply[: sentences[-1].start], sentences[-1].text


def answer_of(reply: str) -> str:
    """All of the reply or, if it states its answer, all from there on, less a mere label and sign-off."""
    stated = stated_answer(reply)
    if stated is None:
        return reply.strip()
    closing = reply[stated.start :].strip()
    besides = Counter(words_of(without_pleasantries(closing))) - Counter(words_of(stated.text))
    return stated.text if stated != final_answer(reply) or _LABEL_WORDS.issuperset(besides) else closing


def after_edits(text: str, edits: Iterable[str]) -> str:
    """An edited step is never part of the answer, or it would seem to have moved it."""
    for edited in edits:
        _, found, rest = text.rpartition(edited) if " " in edited else ("", "", "")
        text = rest.strip() if found and any(map(str.isalnum, rest)) else text
    return text


def _code_answer(reply: str) -> StatedAnswer | None:
    """The last piece of code, whole, if the answer statement leads into it or the reply ends with it."""
    block = _last_block(reply)
    if block is None or "```" in reply:
        return None
    start, end = block
    # A line of the code, such as `answer = 0`, may look like an answer statement. One after it is real.
    if final_answer(reply[end:]):
        return None
    code = reply[start:end].rstrip()
    opening = code.partition("\n")[0]
    stated = final_answer(reply[:start] + opening)
    if stated and stated.text.endswith(without_markup(opening)):
        return StatedAnswer(code, stated.start)
    return None if stated or reply[end:].strip() else StatedAnswer(code, start)


def _last_block(reply: str) -> tuple[int, int] | None:
    block, end = None, max(0, len(reply) - _WINDOW)
    while found := _START.search(reply, end):
        end = found.start()
        while end < len(reply):
            line_end = reply.find("\n", end) + 1 or len(reply)
            if end > found.start() and not _CODE_LINE.match(reply[end:line_end].rstrip("\n")):
                break
            end = line_end
        block = found.start(), end
    return block
