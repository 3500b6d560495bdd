"""Habits of weak reasoning: going round in circles, never deciding, and leaning on nobody's authority."""

import re
from collections import deque
from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import ANSWER_SPAN, Step, ToolCall, Trace
from pytest_chp.text.answers.decisions import decisions_in
from pytest_chp.text.answers.final_answer import final_answer, without_pleasantries
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import FILLERS, NEGATORS, stem, word_set, words_of

MIN_REPEATS = 2
MIN_APPEALS = 3
_FEWEST_WORDS = 3
_RECENT = 8
"""How far back a reworded repeat, or the operands of a percentage, are looked for."""

_PADDING = FILLERS | word_set(
    "so thus therefore hence again once more now well indeed clearly still also just really as said "
    "mentioned noted stated above earlier before repeat reiterate let me ok okay hmm wait yes"
)
_MARK = lazy_pattern(r"\d+(?:\.\d+)?|(?<=\s)[A-Z]\w*|[<>=+*/\[\]{}()-]")

_WAVERING = lazy_pattern(
    r"\b(?:(?:it|that|this)(?: all| really)? depends|(?:hard|difficult|impossible|too early) to "
    r"(?:say|tell|decide|know)|either way\W*$|go either way|(?:i|we)(?: am|['’]m| are| remain)(?: still)? "
    r"(?:not sure|not certain|unsure|undecided|uncertain|torn)|(?:can ?not|can['’]t|unable to) "
    r"(?:decide|make up)|remains to be seen|on the other hand|(?:arguments|merits?) (?:on|for|to) both|"
    r"(?:more|further) (?:thought|analysis|consideration|deliberation) (?:is|may be|would be) (?:needed|"
    r"required)|(?:needs?|requires?) (?:more|further) (?:thought|analysis|consideration)|"
    r"(?:let me|i need to|i will|i['’]ll) (?:think|reconsider|keep thinking)|may or may not|"
    r"(?:maybe|perhaps)\b.{1,80}\b(?:maybe|perhaps)|(?:many|several) factors to (?:consider|weigh))",
    re.IGNORECASE,
)
_COMMITS = lazy_pattern(
    r"\b(?:therefore|on balance|best (?:answer|guess|option|choice)|recommend|go with|please)\b|\?",
    re.IGNORECASE,
)

_APPEAL = lazy_pattern(
    r"\b(?:(?:stud(?:y|ies)|research|science|statistics|surveys?|experts?|scientists|researchers|analysts|"
    r"economists|specialists|professionals|authorities)(?: \w+ly| have| has| all)? (?:shows?|shown|says?|"
    r"suggests?|indicates?|proves?|proven|agrees?|confirms?|recommends?|believes?|finds?|found)|"
    r"according to (?:\w+ )?(?:experts|studies|research|statistics|scientists|analysts)|"
    r"it(?: is|['’]s) (?:well|widely|commonly|generally|universally)[ -](?:known|accepted|established|"
    r"agreed|believed|documented)|(?:everyone|everybody) (?:knows|agrees)|as we all know|common knowledge|"
    r"(?:scientifically|clinically) proven|industry (?:best practices?|standards?|data) "
    r"(?:says?|dictates?|suggests?|shows?))\b",
    re.IGNORECASE,
)
_CITATION = lazy_pattern(
    r"https?://|\bdoi\b|\[[\w -]+\]|\bet al\b|[( ](?:19|20)\d\d\)|\b[Ss]ource:|"
    r"\b(?:by|from|published in|[Aa]ccording to) (?:the )?[A-Z]"
)
_NUMBER = lazy_pattern(r"(?<![\d.])(\d{1,15}(?:,\d{3}){0,5}(?:\.\d{1,15})?)( ?(?:%|per ?cent\b))?")
_PERCENT = lazy_pattern(r"%|per ?cent\b")
_WORKING = lazy_pattern(r"=|[\d%)] ?[*×÷/+] ?[$(.\d]|[\d%] [x-] \$?\d|(?:%|cent) of [$€£]?\d")


def check_habits(case: Case) -> list[Finding]:
    trace = case.clean.trace
    if trace.failure:
        return []
    found = (_repetition(trace), _indecision(case.golden, trace), _authority(case.golden.task, trace))
    return [finding for finding in found if finding]


class _Point(Struct, frozen=True):
    """What a sentence says, whatever its padding."""

    words: tuple[str, ...]
    marks: tuple[str, ...]
    """Figures, names and signs, in order: they tell one item's step from another's."""

    def restates(self, other: "_Point") -> bool:
        if self.marks != other.marks:
            return False
        rest = iter(other.words)
        return (
            len(self.words) >= 0.75 * len(other.words)
            and all(word in rest for word in self.words)
            and not NEGATORS.intersection(other.words).difference(self.words)
        )


def _point(sentence: str) -> _Point:
    words = tuple(stem(word) for word in words_of(sentence) if word not in _PADDING)
    return _Point(words, tuple(mark for mark in _MARK.findall(sentence) if mark != "I"))


def _moves(trace: Trace) -> Iterator[tuple[str, str, _Point]]:
    """The span, text and point of each sentence. What the agent reads is a point with no words."""
    recent: deque[_Point] = deque(maxlen=_RECENT)
    for span in trace.spans:
        if not isinstance(span, Step):
            read = to_text([span.name, span.args, span.result]) if isinstance(span, ToolCall) else span.text
            yield span.id, "", _Point((), (read,))
            continue
        for sentence in split_sentences(span.text):
            point = _point(sentence.text)
            if point.words:
                recent.append(next((old for old in recent if point.restates(old)), point))
                yield span.id, sentence.text, recent[-1]


def _repetition(trace: Trace) -> Finding | None:
    """A loop says a whole stretch again, straight away. Parallel steps name a new item in between."""
    last_said: dict[_Point, tuple[int, str]] = {}
    period = repeated = sentences = 0
    example = ("", "")
    for position, (span_id, text, point) in enumerate(_moves(trace)):
        before, earlier_span = last_said.get(point, (position, ""))
        last_said[point] = position, span_id
        if position - before != period or not period:
            period, repeated, sentences = position - before, 0, 0
        repeated += 1
        # "Turn left." three times over may be three turns.
        if period and len(point.words) >= _FEWEST_WORDS:
            sentences += 1
            example = (span_id, f"{quote(text)} was already said in {earlier_span}")
        if sentences >= MIN_REPEATS and repeated >= period:
            return Finding(
                Code.REPETITIVE_REASONING,
                example[0],
                f"The reasoning goes round in a circle: {example[1]}.",
                "Tell the agent to make each point once and then decide. If it loops, check when it stops.",
            )
    return None


def _indecision(golden: Golden, trace: Trace) -> Finding | None:
    if trace.actions or trace.ended_by_action:
        return None
    answer = (trace.answer or "").strip()
    if answer:
        if not (words := _wavering(golden, answer)):
            return None
        span_id, message = ANSWER_SPAN, f"The agent takes no action, and its answer wavers: {quote(words)}."
    elif trace.steps and trace.spans[-1] is trace.steps[-1] and not final_answer(trace.steps[-1].text):
        last = trace.steps[-1]
        span_id, message = last.id, f"The reasoning stops at {quote(last.text)}, with no answer or action."
    else:
        return None
    fix = "Tell the agent to end with one decision, and what to do when in doubt, such as ask or escalate."
    return Finding(Code.NO_DECISION, span_id, message, fix)


def _wavering(golden: Golden, answer: str) -> str | None:
    """The closing sentence, if it wavers and nothing else in the answer decides."""
    stated = final_answer(answer)
    text = without_pleasantries(stated.text if stated else answer)
    sentences = [sentence.text for sentence in split_sentences(text)]
    if not sentences or not _WAVERING.search(sentences[-1]) or _COMMITS.search(text):
        return None
    # Where "it depends" is an accepted answer, it is a decision.
    if any(_WAVERING.search(accepted) for accepted in (*golden.expected, *golden.task.choices)):
        return None
    firm = " ".join(sentence for sentence in sentences if not _WAVERING.search(sentence))
    _, but, turn = sentences[-1].rpartition(" but ")
    if (but and not _WAVERING.search(turn)) or decisions_in(firm, None):
        return None
    return sentences[-1]


def _authority(task: Task, trace: Trace) -> Finding | None:
    said = [(step.id, step.text) for step in trace.steps] + [(ANSWER_SPAN, trace.answer or "")]
    # Most runs stop here, before any sentence is split or any evidence read.
    if sum(len(p.findall(text)) for p in (_APPEAL, _PERCENT) for _, text in said) < MIN_APPEALS:
        return None
    appeals = _appeals(said, "\n".join(_evidence(task, trace)))
    if len(appeals) < MIN_APPEALS:
        return None
    examples = "; ".join(f"{quote(text, 80)} ({span_id})" for text, span_id in list(appeals.items())[:3])
    return Finding(
        Code.UNSOURCED_AUTHORITY,
        next(iter(appeals.values())),
        f"The agent leans {len(appeals)} times on an authority or a percentage with no source: {examples}.",
        "Give the agent the source and have it cite it, or tell it to leave out what it cannot source.",
    )


def _evidence(task: Task, trace: Trace) -> Iterator[str]:
    yield from (task.input, task.system or "", to_text(task.facts), *task.evidence)
    yield from (to_text(message) for message in task.messages if message.get("role") != "assistant")
    for span in trace.spans:
        if not isinstance(span, Step):
            yield to_text(span.result) if isinstance(span, ToolCall) else span.text


def _appeals(said: list[tuple[str, str]], evidence: str) -> dict[str, str]:
    """The span of each appeal, by its words. A percentage counts once, however often it is used."""
    figures = _Figures(evidence)
    vocabulary = {stem(word) for word in set(words_of(evidence))}
    appeals: dict[str, str] = {}
    for span_id, text in said:
        for sentence in (sentence.text for sentence in split_sentences(text)):
            cited = _CITATION.search(sentence)
            phrases = [] if cited or _is_from(vocabulary, sentence) else list(_APPEAL.finditer(sentence))
            bare = figures.new_percentages(sentence, is_backed=bool(cited or _WORKING.search(sentence)))
            # "Studies show that 80% ..." is one appeal.
            for match in max(phrases, bare, key=len):
                appeals.setdefault(sentence[match.start() : match.start() + 100], span_id)
    return appeals


class _Figures:
    """Those of the evidence, and those that the agent has stated so far."""

    def __init__(self, evidence: str) -> None:
        read = {_value(match) for match in _NUMBER.finditer(evidence)}
        known = {Decimal(0), Decimal(100), *read, *(figure * 100 for figure in read if figure <= 1)}
        self._known = known | {
            round(figure, places) for figure in known if figure < 1000 for places in (0, 1)
        }
        self._operands = deque(map(float, read if len(read) <= _RECENT else ()), maxlen=_RECENT)

    def new_percentages(self, sentence: str, is_backed: bool) -> list[re.Match[str]]:
        numbers = list(_NUMBER.finditer(sentence))
        self._operands.extend(float(_value(number)) for number in numbers if not number[2])
        new = []
        for number in (number for number in numbers if number[2]):
            value = _value(number)
            if value in self._known:
                self._operands.append(float(value))
            elif not (is_backed or _follows(value, self._operands)):
                new.append(number)
            self._known |= {value, 100 - value}
        return new


def _value(number: re.Match[str]) -> Decimal:
    return Decimal(number[1].replace(",", ""))


def _is_from(vocabulary: set[str], sentence: str) -> bool:
    """What "studies show" has a source if the evidence says much the same."""
    words = set(_point(_APPEAL.sub("", sentence)).words)
    return len(words) >= _FEWEST_WORDS and len(words & vocabulary) >= 0.8 * len(words)


def _follows(percentage: Decimal, operands: deque[float]) -> bool:
    """Whether it is a share of, or the change between, two figures at hand, to its last digit."""
    tolerance = 0.5 * 10.0 ** int(percentage.as_tuple().exponent)
    return any(
        abs(100 * part / whole - float(percentage)) <= tolerance
        for whole in operands
        if whole
        for other in operands
        for part in (other, abs(whole - other))
    )
