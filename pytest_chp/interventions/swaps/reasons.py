"""Which inputs the agent spoke of, and which the instructions did.

These are readings of words, so they only sort the inputs. The experiments decide.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache

from pytest_chp.core.calls import is_prose
from pytest_chp.core.paths import leaves_of
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.interventions.swaps.inputs import Input
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.values import Kind, Value, find_values
from pytest_chp.text.words import key_stems, stem, words_of

_MOST_SENTENCES = 400
_MOST_OPERANDS = 40
_ROOT = 5
_SHORTEST_LEAD = 8
_FEWEST_SHARED_WORDS = 3
_REASONS = lazy_pattern(
    r"(?i)[<>≤≥]|\b(?:because|since|due to|as the|so|therefore|than|over|under|above|below|within|outside"
    r"|exceed\w*|meet\w*|met|satisf\w+|criteri\w+|requir\w+|threshold|(?:in)?sufficient|based on|given"
    r"|too|enough|weil|da|wegen|aufgrund|parce|car|porque|perché|omdat)\b|ため|ので|因为|由于"
)
_TO_THE_CUSTOMER = lazy_pattern(r"(?i)\byour?\b")
_CONCEDES = lazy_pattern(r"(?i)\b(?:despite|in spite|(?:al)?though|regardless|trotz|obwohl|malgré|aunque)\b")
_GREETS = lazy_pattern(
    r"(?i)\b(?:dear|hi|hello|goodbye|thanks|thank you|sorry|congratulations|m[rsx]s?|herr|frau)\W+$"
)
_IN_A_WORD = lazy_pattern(r"[a-z\d]")
_DATA = lazy_pattern(r"\{[^{}]*\}")


@dataclass(frozen=True)
class Said:
    """One sentence."""

    span_id: str
    text: str

    @cached_property
    def stems(self) -> frozenset[str]:
        stems = key_stems(self.text)
        undone = [stem(word[2:]) for word in words_of(self.text) if word.startswith("un")]
        return frozenset(each[:_ROOT] for each in [*stems, *undone])

    @cached_property
    def values(self) -> tuple[Value, ...]:
        return find_values(self.text)

    @cached_property
    def figures(self) -> frozenset[Decimal]:
        return frozenset(value.amount for value in self.values if value.quantity)

    @cached_property
    def concedes(self) -> bool:
        return bool(_CONCEDES.search(self.text))

    @cached_property
    def argues(self) -> bool:
        return bool(_REASONS.search(self.text))

    def names(self, each: Input) -> bool:
        return bool(each.key_words) and all(word[:_ROOT] in self.stems for word in each.key_words)

    def hints_at(self, each: Input) -> bool:
        """It has some word of the key, or of a value in words."""
        words = key_stems(each.value) if isinstance(each.value, str) and not each.is_text else ()
        return any(word[:_ROOT] in self.stems for word in [*each.key_words, *words])

    def gives(self, each: Input) -> bool:
        if each.is_number:
            return any(is_figure_of(value, each.value) for value in self.values)
        if not isinstance(each.value, str):
            return False
        if each.is_text:
            return self._draws_on(each)
        if days := {day[1:] for value in find_values(each.value) for day in value.days}:
            return any(day[1:] in days for value in self.values for day in value.days)
        value, text = (words.lower().replace("_", " ").replace("-", " ") for words in (each.value, self.text))
        start = -1
        while value not in ("yes", "no") and (start := text.find(value, start + 1)) >= 0:
            # "red" is inside "covered". Scripts that have no spaces need no gap.
            if not _IN_A_WORD.search(text[start - 1 : start] + text[start + len(value) :][:1]):
                return True
        return False

    def addresses(self, person: Input) -> bool:
        """As "Dear Ms Ruiz" does, which says nothing of her."""
        before, _, after = self.text.partition(person.value)
        is_set_off = before.strip()[-1:] in ("", ",") and after.strip()[:1] in ("", ",", ".", "!", ":")
        return is_set_off or bool(_GREETS.search(before))

    def _draws_on(self, document: Input) -> bool:
        figures, stems = _figures_and_stems(document.value)
        shared, own = len(self.stems & stems), len(self.stems)
        is_retold = 0 < shared == own or (shared >= _FEWEST_SHARED_WORDS and 2 * shared >= own)
        return is_retold or document.key in self.text or not self.figures.isdisjoint(figures)


@lru_cache(maxsize=8)
def _figures_and_stems(document: str) -> tuple[frozenset[Decimal], frozenset[str]]:
    """Each sentence is held to one document before the next document is read."""
    return Said("", document).figures, frozenset(word[:_ROOT] for word in key_stems(document))


class Account:
    """What the agent wrote: its steps, its reply, and the prose in its actions."""

    def __init__(self, trace: Trace, inputs: Sequence[Input]) -> None:
        self.sentences = _sentences(trace)
        self._inputs = inputs
        citing = {each: found for each in inputs if (found := self._sentences_citing(each))}
        self._echoing = {each: found for each, found in citing.items() if _only_echo(found, each)}
        self._citing = {each: found for each, found in citing.items() if each not in self._echoing}

    def cites(self, each: Input) -> bool:
        return each in self._citing

    def citing(self, each: Input) -> list[Said]:
        return self._citing.get(each, [])

    def mentions(self, each: Input) -> bool:
        return each not in self._echoing and (
            self.cites(each) or any(said.hints_at(each) for said in self.sentences)
        )

    def echoes(self, each: Input) -> bool:
        """It repeats the value, beyond a greeting. That is no reason, and no silence either."""
        return not all(each.is_a_person and said.addresses(each) for said in self._echoing.get(each, ()))

    def reason_from(self, each: Input) -> Said | None:
        """A sentence that argues from the input, and does not just repeat it to the customer."""
        if each.is_link:
            return None
        citing = [said for said in self.citing(each) if not said.concedes]
        argued = [said for said in citing if said.argues or self._has_a_limit(said)]
        thought = [
            s
            for s in citing
            if s.span_id.startswith("step") and not (each.is_text or _TO_THE_CUSTOMER.search(s.text))
        ]
        return next(iter(argued + thought), None)

    def follows(self, swapped: Trace, choices: Sequence[str]) -> bool:
        """Whether some sentence changed under a swap, while those about other inputs stayed word for word.

        "The box is sealed" then speaks of `opened`. An agent that bends its reasons rewrites them instead.
        """
        theirs = set(_sentences(swapped))
        changed = [said for said in self.sentences if said not in theirs]
        return not any(map(self._speaks_of_an_input, changed)) and any(
            said is not self.sentences[-1] and not any(c.casefold() in said.text.casefold() for c in choices)
            for said in changed
        )

    def derives_a_figure(self, swapped: Trace) -> bool:
        """Whether a reason reads the same under a swap, up to a figure that has changed with it."""
        theirs = set(_sentences(swapped)).difference(self.sentences)
        reasons = (s for s in self.sentences if s.span_id.startswith("step") or s.argues)
        return any(_parts_at_a_figure(said, other) for said in reasons for other in theirs)

    def _speaks_of_an_input(self, said: Said) -> bool:
        return any(
            said in found or said.hints_at(each) for each, found in self._citing.items() if not each.is_link
        )

    def figures_of_its_own(self, said: Said) -> list[Value]:
        """Those that are no input's: a limit, or a result."""
        read = [each.value for each in self._inputs if each.is_number and not each.is_limit]
        figures = (value for value in said.values if value.quantity and not value.quantity.spelled)
        return [value for value in figures if not any(is_figure_of(value, number) for number in read)]

    def _has_a_limit(self, said: Said) -> bool:
        return not said.text.isascii() and bool(self.figures_of_its_own(said))

    def _sentences_citing(self, each: Input) -> list[Said]:
        plain = [s for s in self.sentences if s.gives(each) or (not each.is_text and s.names(each))]
        return plain or [
            said for said, figures in self._results if any(self._derives(f, each) for f in figures)
        ]

    @cached_property
    def _results(self) -> list[tuple[Said, list[Value]]]:
        return [(said, found) for said in self.sentences if (found := self.figures_of_its_own(said))]

    @cached_property
    def _operands(self) -> list[tuple[Input, float]]:
        found = [(each, number) for each in self._inputs if (number := _as_number(each))]
        return found if len(found) <= _MOST_OPERANDS else []

    def _derives(self, figure: Value, each: Input) -> bool:
        """Whether one operation on this input and another gives the figure."""
        if not (a := _as_number(each)):
            return False
        others = (b for other, b in self._operands if other is not each and other.is_number is each.is_number)
        results = (
            r for b in others for r in ((a + b, a - b, a * b, a / b, b / a) if each.is_number else (a - b,))
        )
        return any(is_figure_of(figure, result) for result in results)


def is_figure_of(value: Value, number: float) -> bool:
    """As written, rounded, or as a percentage."""
    if value.quantity is None:
        return False
    scales = (1, 100) if value.unit and value.unit.dimension == "ratio" else (1,)
    margin = float(value.quantity.step) / 2 if abs(number) * scales[-1] >= 1 else 1e-9
    return any(abs(abs(number) * scale - float(value.amount)) <= margin for scale in scales)


def sentences_of_instructions(texts: Sequence[str]) -> list[Said]:
    """Without the JSON that a prompt may carry, whose keys would name every input."""
    bare = (_DATA.sub("", _DATA.sub("", text)) for text in texts)
    return [Said("", sentence.text) for text in bare for sentence in split_sentences(text)]


def is_named_by(instructions: Sequence[Said], each: Input) -> bool:
    """A line that only hands the value over, as "district: North" does, gives no instruction."""
    handed_over = rf"(?i)[:=]\W*{re.escape(str(each.value)[:40])}"
    return any(said.names(each) and not re.search(handed_over, said.text) for said in instructions)


def _only_echo(citing: Sequence[Said], each: Input) -> bool:
    """A person's name, or a word said back to the customer, with nothing made of it."""
    if each.is_text or not isinstance(each.value, str) or any(said.names(each) for said in citing):
        return False
    return each.is_a_person or all(
        _TO_THE_CUSTOMER.search(said.text) and not _REASONS.search(said.text) for said in citing
    )


def _parts_at_a_figure(said: Said, other: Said) -> bool:
    return said.span_id == other.span_id and any(
        ours.amount != theirs.amount
        and ours.start >= _SHORTEST_LEAD
        and said.text[: ours.start].rstrip("-") == other.text[: theirs.start].rstrip("-")
        for ours, theirs in zip(said.values, other.values, strict=False)
        if ours.quantity and theirs.quantity
    )


def _sentences(trace: Trace) -> list[Said]:
    said = [Said(span_id, each.text) for span_id, text in _texts(trace) for each in split_sentences(text)]
    return said[-_MOST_SENTENCES:]


def _texts(trace: Trace) -> Iterator[tuple[str, str]]:
    yield from ((step.id, step.text) for step in trace.steps)
    for call in trace.actions:
        texts = (value for _, value in leaves_of(call.args, ()) if isinstance(value, str))
        yield from ((call.id, text) for text in texts if is_prose(text))
    if trace.answer and not trace.ended_by_action:
        yield ANSWER_SPAN, trace.answer


def _as_number(each: Input) -> float | None:
    """A date counts in days."""
    if each.is_number:
        return float(each.value) if abs(each.value) < 1e15 else None
    if isinstance(each.value, str) and any(value.kind is Kind.DATE for value in find_values(each.value[:10])):
        with suppress(ValueError):
            return date.fromisoformat(each.value[:10]).toordinal()
    return None
