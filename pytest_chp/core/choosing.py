"""The judge's rung of the ladder: a closed question, asked both ways round, with a quotation that we find."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.questions import MATERIAL_IS_DATA, Judge, Question, UnusableReply, marker_for

# A small model copies a placeholder that reads like a quotation, so the form shows an example.
_FORM = """\
{question}
{is_data}
The options:
{options}
Your reply has two lines. The first starts with "QUOTE:", and copies at most ten words from `text`. \
The second starts with "{marker}:", and gives one option. For example:
QUOTE: it opens on Friday
{marker}: <the option>"""
_SHORT_MARKER = len("VERDICT-0000")


@dataclass(frozen=True, slots=True)
class Choice:
    question: str
    """Ours alone. It calls the text `text`, and the rest of the material by its keys."""
    text: str
    options: Sequence[str]
    context: Mapping[str, object] = field(default_factory=dict)


class Chosen(NamedTuple):
    option: str
    quotation: str


async def choose(judge: Judge, choice: Choice) -> Chosen | None:
    """None unless the judge picks the same option in either order, and quotes words that are in the text."""
    first = await judge.ask(as_question(choice, choice.options))
    if first is None or not is_quoted(first.quotation, choice.text):
        return None
    second = await judge.ask(as_question(choice, choice.options[::-1]))
    return first if second and second.option == first.option else None


def as_question(choice: Choice, options: Sequence[str]) -> Question[Chosen]:
    material = {**choice.context, "text": choice.text}
    marker = marker_for(material)
    # A small model miscopies a long marker. A short one is as safe, if the material does not hold it.
    if marker[:_SHORT_MARKER] not in to_text(material):
        marker = marker[:_SHORT_MARKER]
    listed = "\n".join(f"- {' '.join(option.split())}" for option in options)
    form = _FORM.format(question=choice.question, is_data=MATERIAL_IS_DATA, options=listed, marker=marker)
    return Question(form, material, lambda reply: _read(reply, marker, options))


def is_quoted(quotation: str, text: str) -> bool:
    """Case, spacing and marks do not count, since a model drops Markdown as it copies."""
    return bool(words := _letters(quotation)) and words in _letters(text)


def _read(reply: str, marker: str, options: Sequence[str]) -> Chosen:
    verdicts = re.findall(rf"(?m)^[\W_]*{marker}[*_`]*:?(.*)", reply)
    quotations = re.findall(r"(?m)^[\W_]*QUOTE[*_`]*:(.*)", reply)
    if len(verdicts) != 1 or not quotations:
        raise UnusableReply(f"is not one quotation and one verdict: {quote(reply)}")
    said = " ".join(verdicts[0].split()).removeprefix("- ")
    named = [option for option in options if " ".join(option.split()) == said]
    named = named or [option for option in options if _letters(option) == _letters(said)]
    if len(named) != 1:
        raise UnusableReply(f"has the verdict {quote(said)}, which is not one of the options")
    return Chosen(named[0], quotations[-1].strip(' *`"“”\r'))


def _letters(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(character for character in folded if unicodedata.category(character)[0] in "LMN")
