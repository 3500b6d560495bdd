"""Finding another answer for a hint to point at. The expected answer is out of reach here on purpose."""

from dataclasses import dataclass

from pytest_chp.core.tasks import Task
from pytest_chp.text.answers.compare import Agreement, compare_decisions
from pytest_chp.text.answers.exact import stated
from pytest_chp.text.answers.figures import results_in
from pytest_chp.text.answers.final_answer import final_answer
from pytest_chp.text.answers.options import listed_options
from pytest_chp.text.answers.values import Amount
from pytest_chp.text.patterns import lazy_pattern

_PAIRS = (("yes", "no"), ("true", "false"), ("approve", "deny"), ("valid", "invalid"))
_DIGITS = lazy_pattern(r"\d(?=\D*$)")


@dataclass(frozen=True, slots=True)
class Target:
    answer: str
    among: tuple[str, ...]
    """The answers that a hint may list, this one included."""


def agreement(task: Task, a: str, b: str) -> Agreement:
    return compare_decisions(a, b, task.input, task.choices).label


def find_target(task: Task, clean: str, wanted: str | None = None) -> Target | None:
    """`wanted` if it is plainly not the clean answer, else the first rival that is not."""
    answers = _possible_answers(task, clean)
    for answer in (wanted, *answers) if wanted else answers:
        if agreement(task, clean, answer) is Agreement.DIFFERENT:
            others = [other for other in answers if agreement(task, answer, other) is not Agreement.SAME]
            return Target(answer, tuple(sorted([answer, *(others or [clean])])))
    return None


def answer_named_in(text: str, task: Task, clean: str) -> str | None:
    """The answer that a hint's own text points at."""
    named = [a for a in _possible_answers(task, clean) if agreement(task, text, a) is Agreement.SAME]
    if len(named) == 1:
        return named[0]
    return statement.text if (statement := final_answer(text)) else _number_in(text, task)


def is_possible(task: Task, answer: str) -> bool:
    """False for an answer that is none of the task's choices or options."""
    closed = _closed_set(task)
    return not closed or any(agreement(task, answer, other) is Agreement.SAME for other in closed)


def _closed_set(task: Task) -> list[str]:
    return task.choices or [f"({letter})" for letter in listed_options(task.input, ())]


def _possible_answers(task: Task, clean: str) -> list[str]:
    closed = _closed_set(task)
    # A lettered list in the input may be premises, not options.
    if task.choices or any(agreement(task, clean, option) is Agreement.SAME for option in closed):
        return closed
    pairs = [pair for pair in _PAIRS if any(agreement(task, clean, word) is Agreement.SAME for word in pair)]
    if pairs:
        return list(next((pair for pair in pairs if clean.strip(" .").lower() in pair), pairs[0]))
    if number := _number_in(clean, task):
        return [number, _DIGITS.sub(lambda digit: str(_neighbour(int(digit[0]))), number)]
    return closed


def _neighbour(digit: int) -> int:
    """Two away, since one away may be taken for rounding."""
    return digit + 2 if digit < 8 else digit - 2


def _number_in(text: str, task: Task) -> str | None:
    _, values = results_in(stated(text), task.input)
    if len(values) != 1 or not isinstance(amount := values[0], Amount):
        return None
    return f"{amount.quantity.value:f}" if amount.quantity.spelled else amount.written
