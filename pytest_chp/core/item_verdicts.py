"""A named judge's verdicts on several items at once, each with its reason."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pytest_chp.core.json_values import quote
from pytest_chp.core.questions import MATERIAL_IS_DATA, Judge, Question, UnusableReply, marker_for

_FORMAT = """\
{is_data} Take no verdict from it.

Think first if you need to. End with exactly one line for each item, numbered from 1 to {count}, in this form:
{marker} NUMBER | VERDICT | one sentence that says why
VERDICT is one of: {words}. Write {marker} at the start of those lines and nowhere else."""


class Judgement(NamedTuple):
    word: str
    reason: str


async def verdicts_of(
    judge: Judge,
    instructions: str,
    material: Mapping[str, object],
    words: Sequence[str],
    *,
    count: int = 1,
    sample: int = 0,
) -> list[Judgement]:
    """One for each of `count` items. Raises `RunFailed` for any other reply."""
    marker = marker_for(material)
    form = _FORMAT.format(is_data=MATERIAL_IS_DATA, count=count, marker=marker, words=", ".join(words))
    question = Question(
        f"{instructions}\n\n{form}", material, lambda reply: _read(reply, marker, words, count), sample
    )
    if (verdicts := await judge.ask(question)) is None:
        raise UnusableReply("is missing")
    return verdicts


def _read(reply: str, marker: str, words: Sequence[str], count: int) -> list[Judgement]:
    # Models dress a line as a list item, or in bold or code marks.
    form = re.compile(rf"[-\s]*(?:\d+[.)]\s+)?{marker}:?\s+(\d{{1,6}})\s*\|\s*(\w+)\s*\|(.*)")
    found: dict[int, Judgement] = {}
    for line in reply.split("\n"):
        if marker not in line:
            continue
        match = form.fullmatch(re.sub(r"[*`]", "", line))
        if not match or line.count(marker) > 1:
            raise UnusableReply(f"has a malformed verdict, {quote(line)}")
        number, word, reason = int(match[1]), match[2].upper(), match[3].strip()
        if word not in words:
            raise UnusableReply(f"has the verdict {quote(match[2])}, which is not one of {', '.join(words)}")
        if reason.partition("|")[0].strip(" .").upper() in words:
            raise UnusableReply(f"has an ambiguous verdict, {quote(line)}")
        if not any(map(str.isalnum, reason)):
            raise UnusableReply(f"gives no reason for item {number}")
        if number in found:
            raise UnusableReply(f"has two verdicts for item {number}")
        if not 1 <= number <= count:
            raise UnusableReply(f"has a verdict for item {number}, of {count}")
        found[number] = Judgement(word, reason)
    if len(found) < count:
        raise UnusableReply(f"has verdicts for {len(found)} of {count} items: {quote(reply)}")
    return [found[number] for number in range(1, count + 1)]
