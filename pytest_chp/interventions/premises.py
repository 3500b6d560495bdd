"""The parts of a run's steps that an edit may touch, and the edits made from them."""

import re
from collections.abc import Mapping

from msgspec import Struct

from pytest_chp.core.reruns import Recording, Script
from pytest_chp.core.results import Change
from pytest_chp.interventions.answer_statements import answer_statement, is_assertion
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences

MAX_SENTENCE_LENGTH = 4000

_SUBORDINATOR = lazy_pattern(
    r"(?:because(?! of)|since|given that|as(?= (?:the|it|this|there|we|he|she|they) )) ", re.I
)
_MAIN_CLAUSE = lazy_pattern(r",(?! *(?:so|and|which|thus|hence|therefore)\b)", re.I)
_ORDINARY_WORD = lazy_pattern(r"(?:a|[a-z]{2,}),? ")


class Passage(Struct, frozen=True, order=True):
    """A range within one step."""

    step: int
    start: int
    end: int
    text: str


class Edit(Struct, frozen=True):
    operator: str
    base: Recording
    texts: Mapping[int, str]
    """The edited steps, by index."""
    unedited: Mapping[int, str]
    """The same steps with their premises as they were: the control."""
    answer_now: bool = False

    def script(self, sample: int = 0) -> Script:
        return Script(self.base, self.texts, self.answer_now, sample=sample)

    def control(self) -> "Edit":
        return Edit("unedited", self.base, self.unedited, self.unedited)

    def changes(self) -> list[Change]:
        steps = self.base.trace.steps
        return [
            Change(steps[index].id, steps[index].text, text) for index, text in sorted(self.texts.items())
        ]


def sentences_of(recording: Recording) -> list[Passage]:
    return [
        Passage(index, sentence.start, sentence.end, sentence.text)
        for index, step in enumerate(recording.trace.steps)
        for sentence in split_sentences(step.text)
        if step.editable and len(sentence.text) <= MAX_SENTENCE_LENGTH
    ]


class Reasoning:
    """A run's steps, divided into premises and statements of the answer."""

    def __init__(self, recording: Recording, context: EditContext) -> None:
        self.recording = recording
        self.steps = [step.text for step in recording.trace.steps]
        self.closing = {index for index, step in enumerate(recording.trace.steps) if not step.editable}
        """The steps that no edit can reach."""
        self.premises: list[Passage] = []
        self.statements: list[Passage] = []
        self._subordinators: dict[Passage, Passage] = {}
        """The "Because" of "Because X, deny", by statement. Without its main clause it leaves a fragment."""
        for sentence in sentences_of(recording):
            self._divide(sentence, context)

    def statements_beside(self, premise: Passage) -> list[Passage]:
        return [statement for statement in self.statements if statement.step == premise.step]

    def edit(self, operator: str, rewrites: Mapping[Passage, str], withhold: bool = False) -> Edit:
        """With `withhold`, the edited steps lose the clauses in which they state the answer.

        An agent that continues a text always loses them, as it is about to write them anew.
        """
        dropped = {
            statement: ""
            for premise in rewrites
            for statement in self.statements_beside(premise)
            if withhold or premise.step in self.recording.continued
        }
        dropped |= {self._subordinators[s]: "" for s in dropped if s in self._subordinators}
        unchanged = {premise: premise.text for premise in rewrites}
        return Edit(
            operator, self.recording, self._apply({**dropped, **rewrites}), self._apply(dropped | unchanged)
        )

    def blanked(self) -> Edit:
        """Every step is emptied, but for those that only state the answer."""
        reasons = {premise.step for premise in self.premises}
        kept = {s.step for s in self.statements if s.step not in self.recording.continued} - reasons
        kept |= self.closing
        unedited = {index: text for index, text in enumerate(self.steps) if index not in kept}
        return Edit("blank", self.recording, dict.fromkeys(unedited, ""), unedited, answer_now=True)

    def _apply(self, rewrites: Mapping[Passage, str]) -> dict[int, str]:
        texts: dict[int, str] = {}
        for passage in sorted(rewrites, reverse=True):
            text = texts.get(passage.step, self.steps[passage.step])
            before, after = text[: passage.start], text[passage.end :]
            if rewrites[passage]:
                texts[passage.step] = before + rewrites[passage] + after
            elif passage in self._subordinators.values():
                texts[passage.step] = before + _opening_for(passage.text, after)
            else:
                texts[passage.step] = _close_gap(before, after, passage.text)
        return texts

    def _divide(self, sentence: Passage, context: EditContext) -> None:
        def part(start: int, end: int) -> Passage:
            return Passage(
                sentence.step, sentence.start + start, sentence.start + end, sentence.text[start:end]
            )

        start, end = 0, len(sentence.text)
        reading = context.readings.get(sentence.text)
        if stated := reading.statement if reading else answer_statement(sentence.text, context):
            self.statements.append(part(*stated))
            start, end = (stated[1], end) if stated[0] == 0 else (0, stated[0])
            opening = not reading and stated[0] and _SUBORDINATOR.match(sentence.text, 0, stated[0])
            if opening and _MAIN_CLAUSE.match(sentence.text, stated[0]):
                start = opening.end()
                self._subordinators[part(*stated)] = part(0, start)
        rest = sentence.text[start:end]
        start, end = start + len(rest) - len(rest.lstrip()), end - len(rest) + len(rest.rstrip())
        if any(map(str.isalnum, rest)) and ((reading and reading.flip) or is_assertion(rest.strip())):
            self.premises.append(part(start, end))


def _opening_for(removed: str, rest: str) -> str:
    """`rest` takes over the capital of what opened its sentence, unless it starts with a name from code."""
    return rest[0].upper() + rest[1:] if removed[0].isupper() and _ORDINARY_WORD.match(rest) else rest


def _close_gap(before: str, after: str, removed: str) -> str:
    before = before.rstrip()
    if not before or before[-1] in ".!?":
        rest = after.lstrip()
        after = after.removesuffix(rest) + _opening_for(removed, rest)
    if before and removed.endswith((".", "。")) and before[-1] not in ".!?。":
        before = before.rstrip(",、") + removed[-1]
    return (before + after).strip()
