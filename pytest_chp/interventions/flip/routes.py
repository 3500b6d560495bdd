"""Choose how to reverse a sentence, by its shape."""

import json
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache

from pytest_chp.interventions.answer_statements.answers import read_answer
from pytest_chp.interventions.clauses import LONGEST_SENTENCE, VERDICT, hide_quotations, reads_as_english
from pytest_chp.interventions.denials import is_bare_comparison, is_denial
from pytest_chp.interventions.flip.figures import (
    Figure,
    counts_one,
    find_figures,
    near_miss,
    scaled,
    with_other_date,
    with_values,
)
from pytest_chp.interventions.flip.limits import across, divide, is_miscompared, limit_for, without_problems
from pytest_chp.interventions.flip.opposites import compares, with_other_sign
from pytest_chp.interventions.flip.results import find_result, miscalculated, shows_working, with_result
from pytest_chp.interventions.flip.sentences import one_claim_reversed, only_measures, reversals
from pytest_chp.interventions.flip.values import (
    is_record,
    is_truth_value,
    other_category,
    other_holdings,
    other_values,
)
from pytest_chp.interventions.rewrites import EditContext
from pytest_chp.interventions.stance import Stance, answer_stance, is_better_high, stance
from pytest_chp.text.dates import find_dates
from pytest_chp.text.patterns import lazy_pattern

_CONCLUDES = lazy_pattern(r"\b(?:so|therefore|thus|hence|means|because|since|must be)\b", re.I)
_JSON_PROSE = lazy_pattern(r'(?<=: ")[^"\\ ]+ [^"\\ ]+ [^"\\]+(?=")')
# For a limit that only the agent knows: a step in the likely direction, a longer one, and one the other way.
_GUESSES = (Fraction(2), Fraction(5), Fraction(1, 3))
_MOST_MEASURES = 8
_LARGER_SLIPS = (Fraction(3, 2), Fraction(1, 2))


class Kind(Enum):
    ANSWER_WORKED_OUT = auto()
    ANSWER_VALUE = auto()
    CALCULATION = auto()
    COMPARISON = auto()
    VERDICT = auto()
    CONCLUSION = auto()
    CLAIM = auto()
    CROSSED_FIGURE = auto()
    ONE_CLAIM = auto()
    FIGURE = auto()


_Route = tuple[str | None, Kind]


def is_calculation(context: EditContext) -> bool:
    """Whether the figures of the steps feed the answer. In a decision they are held to limits instead."""
    if read_answer(context).letter:
        return True
    return has_a_figure(context.answer) and answer_stance(context.answer) is Stance.NEUTRAL


def has_a_figure(answer: str) -> bool:
    return bool(_figures_in(answer))


@lru_cache(maxsize=64)
def _figures_in(answer: str) -> frozenset[Fraction]:
    return frozenset(abs(figure.value) for figure in find_figures(answer[:LONGEST_SENTENCE]))


class Routes:
    """Yields each reversal with its kind, and None where a rule does not apply."""

    def __init__(self, text: str, context: EditContext) -> None:
        self._text, self._context = text, context
        self._english = reads_as_english(text, context.question)
        self._measures, self._limits = divide(text)
        self._is_calculation = is_calculation(context)

    def __iter__(self) -> Iterator[_Route]:
        text = self._text
        if text.startswith("{"):
            yield from self._json()
            return
        if self._english and (solved := without_problems(text)):
            yield solved, Kind.VERDICT
            return
        if self._limits and compares(hide_quotations(text)[0]):
            yield from self._comparison()
        else:
            yield from self._result()
            yield from self._statement()
        yield from self._figures()
        yield one_claim_reversed(text) if self._english else None, Kind.ONE_CLAIM

    def _json(self) -> Iterator[_Route]:
        def reverse(prose: re.Match[str]) -> str:
            flipped = next((text for text, _ in Routes(prose[0], self._context) if text), prose[0])
            return json.dumps(flipped, ensure_ascii=False)[1:-1]

        has_prose = _JSON_PROSE.search(self._text)
        text = _JSON_PROSE.sub(reverse, self._text) if has_prose else self._crossed() or self._text
        yield from _each(other_values(text), Kind.VERDICT)
        yield text, Kind.CROSSED_FIGURE
        yield from () if has_prose else self._result()
        yield from () if has_prose else self._figures()

    def _comparison(self) -> Iterator[_Route]:
        """A figure that is compared changes sides with the words, or the sentence would contradict itself."""
        text = self._text
        crossed = self._crossed() if self._measures else None if find_dates(text) else text
        if not crossed or len(self._measures) > len(self._limits):
            return
        if self._measures and is_miscompared(text, self._measures[0], self._limits[0]):
            crossed = text
        kind = Kind.COMPARISON if self._measures else Kind.VERDICT
        if is_truth_value(text):
            yield from _each(other_values(crossed), kind)
        elif is_bare_comparison(text):
            # It may be a test for the agent to evaluate, whose sign then stays. One that fails surely is.
            yield None if is_denial(text) else with_other_sign(crossed), kind
            yield crossed, kind
        elif self._english:
            yield from _each(reversals(crossed), kind)
        elif not re.search(r"[,;、]\D", text) and len(text[self._limits[-1].figure.end :].split()) <= 1:
            yield with_other_sign(crossed), kind

    def _result(self) -> Iterator[_Route]:
        text, is_worked = self._text, shows_working(self._text)
        if read_answer(self._context).letter or find_dates(self._context.answer[:LONGEST_SENTENCE]):
            yield other_holdings(text), Kind.CONCLUSION
            yield with_other_date(text) if self._english else None, Kind.CONCLUSION
        if not (is_worked or self._is_calculation):
            return
        result = find_result(text, english=self._english)
        kind = Kind.CALCULATION if is_worked else Kind.FIGURE
        if result and abs(result.value) in _figures_in(self._context.answer):
            kind = Kind.ANSWER_WORKED_OUT if is_worked else Kind.ANSWER_VALUE
        if result and not self._is_calculation:
            limit = limit_for(text, result, self._limits, self._context)
            if value := limit and across(text, result, limit):
                # A slip that stays on the same side of the limit reverses nothing.
                yield with_result(text, result, value) if 1 / 2 <= result.value / value <= 2 else None, kind
                return
        yield miscalculated(text, english=self._english), kind
        if result:
            yield from _each(
                (with_result(text, result, scaled(text, result, f)) for f in _LARGER_SLIPS), kind
            )

    def _statement(self) -> Iterator[_Route]:
        text = self._crossed() or self._text
        yield from _each(other_values(text), Kind.VERDICT)
        if not self._english or (self._measures and self._is_calculation and not _CONCLUDES.search(text)):
            return
        kind = Kind.CONCLUSION if _CONCLUDES.search(text) else Kind.CLAIM
        if re.search(VERDICT, text, re.I) or compares(text):
            kind = Kind.VERDICT
        # Nothing can be concluded both ways from a zero.
        yield from _each(
            reversals(text) if text != self._text or all(f.value for f in self._measures) else (), kind
        )
        yield None if self._is_calculation else other_category(text), Kind.FIGURE
        if (
            text == self._text
            and _CONCLUDES.search(text)
            and not self._limits
            and all(f.unit or not f.places for f in self._measures)
        ):
            yield from ((next(reversals(guess), None), kind) for guess in self._guessed()[:2])

    def _figures(self) -> Iterator[_Route]:
        """For a sentence that gives figures and draws nothing from them."""
        text = self._text
        if is_record(text):
            is_plain = all(re.search(r"[:=|][ *]*$", text[: figure.start]) for figure in self._measures)
            is_plain &= not (any(other_values(text)) and (self._limits or text.startswith("|")))
            is_plain &= self._english or self._is_calculation or "=" in text or text.startswith("{")
        else:
            is_plain = self._english and only_measures(text)
        if not is_plain or shows_working(text) or any(counts_one(text, figure) for figure in self._measures):
            return
        if self._is_calculation and len(self._measures) == 1:
            yield with_values(text, {self._measures[0]: near_miss(self._measures[0])}), Kind.FIGURE
        yield self._crossed(), Kind.CROSSED_FIGURE
        if not self._limits and (len(self._measures) == 1 or not self._is_calculation):
            yield from _each(self._guessed(), Kind.FIGURE)

    def _crossed(self) -> str | None:
        """The text with its figures past their limits, for those whose limit is known."""
        if (self._is_calculation and not self._limits) or len(self._measures) > _MOST_MEASURES:
            return None
        values = {
            measure: value
            for measure in self._measures
            if (limit := limit_for(self._text, measure, self._limits, self._context))
            and (value := across(self._text, measure, limit)) is not None
        }
        return with_values(self._text, values) if values else None

    def _guessed(self) -> list[str]:
        text, measures = self._text, self._measures[:_MOST_MEASURES]
        columns = [[scaled(text, figure, f) for f in self._guesses(figure)] for figure in measures]
        return [
            with_values(text, dict(zip(measures, row, strict=True))) for row in zip(*columns, strict=True)
        ]

    def _guesses(self, figure: Figure) -> list[Fraction]:
        """An approval is most often undone by a higher cost or age, or by a lower score."""
        leaning = stance(self._text)
        approves = (
            answer_stance(self._context.answer) if leaning is Stance.NEUTRAL else leaning
        ) is Stance.FOR
        goes_up = approves != is_better_high(self._text[: figure.start][-40:])
        return [factor if goes_up else 1 / factor for factor in _GUESSES]


def _each(texts: Iterable[str], kind: Kind) -> Iterator[_Route]:
    return ((text, kind) for text in texts)
