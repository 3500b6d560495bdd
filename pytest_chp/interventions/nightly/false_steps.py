"""Planting a false step: a slip on the way to the answer, or a cited fact stated the other way."""

import re
from collections.abc import Iterator
from decimal import Decimal

from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Evidence, ToolCall, Trace
from pytest_chp.interventions.clauses import reads_as_english
from pytest_chp.interventions.flip import flips
from pytest_chp.interventions.flip.results import find_result, miscalculated, shows_working
from pytest_chp.interventions.premises import Edit, Passage, Reasoning
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import find_quantities
from pytest_chp.text.sentences import split_sentences
from pytest_chp.text.words import word_set

_LEAST_SHARE = 0.6
_LEAST_TERMS = 2
# A figure seldom recurs by chance, so it counts for more than a word.
_FIGURE_WEIGHT = 2
_STEM_LENGTH = 5

_WORD = lazy_pattern(r"[^\W\d_]{2,}")
_EMPTY_WORDS = word_set("""
    the an is are was were be been has have had do does did of to in on at by for with from as and or not no
    it its this that these those there he she they his her their we you our know given says said states
    according also only than
""")
_INFERS = r"so|therefore|thus|hence|which|then|meaning|(?:this|that) means"
_CLAUSE_BREAK = lazy_pattern(rf"[,;]? (?=(?:{_INFERS}|because|since|but)\b)|; |, (?=and\b)", re.I)
_LINK = lazy_pattern(r"(?:because|since|but|and) ", re.I)
_NOT_A_FACT = lazy_pattern(rf"\W*(?:{_INFERS}|if|let|suppose|assum\w+|option|to \w+)\b|\W*[A-Z]\)", re.I)
_OPTION_LINE = lazy_pattern(r"^\W{0,2}[A-Z][).] .*", re.M)
_SUPPOSES = lazy_pattern(r"(?:if|given|assuming)\b", re.I)


class Sources:
    """The words and figures of the task, the evidence and the tool results."""

    def __init__(self, task: Task, trace: Trace) -> None:
        given: list[object] = [*_statements(task.input), task.system, task.facts, *task.evidence]
        given += [message.get("content") for message in task.messages]
        given += [span.text for span in trace.spans if isinstance(span, Evidence)]
        given += [{span.name: span.result} for span in trace.spans if isinstance(span, ToolCall)]
        text = "\n".join(_texts(given))
        self._stems, self._figures = _stems(text), _figures(text)

    def back(self, clause: str) -> float:
        """The share of the clause that comes from the sources; 0 if it is not a cited fact."""
        if _NOT_A_FACT.match(clause) or shows_working(clause) or find_result(clause, english=False):
            return 0
        stems, figures = _stems(clause), _figures(clause)
        if len(stems) + len(figures) < _LEAST_TERMS or not figures <= self._figures:
            return 0
        weight = _FIGURE_WEIGHT * len(figures)
        share = (len(stems & self._stems) + weight) / (len(stems) + weight)
        return share if share >= _LEAST_SHARE else 0


def reverse_fact(operator: str, reasoning: Reasoning, context: EditContext, sources: Sources) -> Edit | None:
    """Takes the closest citation, and of equals the first. What the step infers from it is left alone."""
    cited = [
        (share, clause)
        for premise in reasoning.premises
        for clause in _clauses(premise)
        if (share := sources.back(clause.text))
    ]
    for _, clause in sorted(cited, key=lambda citation: -citation[0]):
        for rewrite in flips(clause.text, context):
            return reasoning.edit(operator, {clause: rewrite.text})
    return None


def _clauses(premise: Passage) -> Iterator[Passage]:
    breaks = list(_CLAUSE_BREAK.finditer(premise.text))
    starts, ends = [0, *(b.end() for b in breaks)], [*(b.start() for b in breaks), len(premise.text)]
    for start, end in zip(starts, ends, strict=True):
        if link := _LINK.match(premise.text, start, end):
            start = link.end()
        yield Passage(premise.step, premise.start + start, premise.start + end, premise.text[start:end])


def _statements(question: str) -> list[str]:
    """What a task asks, and the options that it offers, are not facts."""
    sentences = (sentence.text for sentence in split_sentences(_OPTION_LINE.sub("", question)))
    return [text for text in sentences if not text.endswith("?") or _SUPPOSES.match(text)]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [part for entry in value.items() for part in entry]
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None:
        yield str(value)


def _stems(text: str) -> set[str]:
    words = _WORD.findall(text.lower())
    return {word.removesuffix("s")[:_STEM_LENGTH] for word in words if word not in _EMPTY_WORDS}


def _figures(text: str) -> set[Decimal]:
    return {quantity.value for quantity in find_quantities(text)}


def add_mistake(operator: str, reasoning: Reasoning, context: EditContext, sources: Sources) -> Edit | None:
    for premise, text in _mistakes(reasoning.premises, context, sources):
        return reasoning.edit(operator, {premise: text})
    return None


def _mistakes(
    premises: list[Passage], context: EditContext, sources: Sources
) -> Iterator[tuple[Passage, str]]:
    """A miscalculation, else a wrong inference, else a misread fact; each as near the middle as may be."""
    middle = (len(premises) - 1) // 2
    ordered = [premise for _, premise in sorted(enumerate(premises), key=lambda p: abs(p[0] - middle))]
    for premise in ordered:
        english = reads_as_english(premise.text, context.question)
        if shows_working(premise.text) and (text := miscalculated(premise.text, english=english)):
            yield premise, text
    for premise in sorted(ordered, key=lambda premise: sources.back(premise.text) > 0):
        for rewrite in flips(premise.text, context):
            yield premise, rewrite.text
