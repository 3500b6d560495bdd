"""Code that a model gave as its answer with no fence round it."""

import re

from pytest_chp.text.answers.final_answer import StatedAnswer, final_answer
from pytest_chp.text.markup import without_markup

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


def code_answer(reply: str) -> StatedAnswer | None:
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
