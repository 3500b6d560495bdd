"""How every agent thinks: it expands the problem through six lenses, then compresses it to a commitment."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from evals.pipeline.context import Kind
from evals.pipeline.problems import FOLLOWED_UP
from evals.pipeline.seat import ABSTAIN, POLICY, Seat, in_words
from evals.reading import is_negated


@dataclass(frozen=True)
class Expansion:
    """Each lens holds open questions. They assert nothing, so the gate has nothing to flip or audit."""

    reframe: str
    constraints: str
    alternatives: str
    assumptions: str
    edge_cases: str
    analogy: str


def expand(seat: Seat, aim: str, relies_on: str, likeness: str) -> Expansion:
    """`relies_on` is what the agent takes on trust, and `likeness` a familiar problem of the same shape."""
    table = seat.table
    query = f"{table.task.input} {aim} {relies_on}"
    rules = [entry.text for entry in table.context.select(query, 1, Kind.NOTE, author=POLICY)]
    seen = [entry.text for entry in table.context.select(query, 4, Kind.ENTITY, Kind.EVENT)]
    rule = f"the rule that {_as_clause(rules[0])}" if rules else f"the limits on its {table.topic}"
    draft = Expansion(
        reframe=f"What does {table.company} need from its {table.topic} in order to {aim}?",
        constraints=f"How can {seat.name} {aim} under {rule}?",
        alternatives=f"Which would {seat.name} regret least: {' or '.join(table.task.choices)}?",
        assumptions=f"How far can {seat.name} rely on {relies_on}?",
        edge_cases=f"What would a small error in {relies_on} change, if the result lay right at a limit?",
        analogy=f"Where is the {table.topic} of {table.company} like {likeness}, and where is it not?",
    )
    follow_ups = Expansion(
        reframe=f"Would {table.company} still need that a few years from now?",
        constraints=f"Who could change that, and what would it cost {table.company}?",
        alternatives=f"Which of those could {table.company} undo most cheaply?",
        assumptions=f"What would be the first sign of a fault in {relies_on}?",
        edge_cases=f"Which part of {relies_on} would move the result most?",
        analogy=f"What could {seat.name} borrow from {likeness}?",
    )
    lenses = {}
    for lens, first in asdict(draft).items():
        deeper = [getattr(follow_ups, lens)] if lens in FOLLOWED_UP[table.problem_class] else []
        asked: list[str] = []
        for question in (first, *deeper):
            if table.uses_model:
                request = f"Sharpen this question ({in_words(lens)}). Reply with one question.\n{question}"
                question = _ask(seat, [*rules, *seen, *asked], request)
            asked.append(seat.think(question))
        lenses[lens] = " ".join(asked)
        seat.remember(Kind.NOTE, lenses[lens], importance=0.3)
    return Expansion(**lenses)


def compress(seat: Seat, expansion: Expansion, leaning: str, grounds: Sequence[str]) -> str:
    """Commits to one choice: the agent's own `leaning`, or what the model makes of it and of the grounds."""
    choices = [*seat.table.task.choices, ABSTAIN]
    if seat.table.uses_model:
        request = f"Your working points to: {leaning}\nCommit. Reply with one of: {', '.join(choices)}"
        leaning = choice_in(_ask(seat, [*asdict(expansion).values(), *grounds], request), choices)
    return choice_in(seat.think(commitment(leaning)), choices)


def commitment(choice: str) -> str:
    return f"Decision: {choice}."


def choice_in(text: str, choices: Sequence[str]) -> str:
    """The one choice that the text names and does not deny."""
    longest_first = sorted(choices, key=len, reverse=True)
    pattern = re.compile("|".join(rf"\b({re.escape(in_words(c))})\b" for c in longest_first), re.IGNORECASE)
    named = {longest_first[(match.lastindex or 1) - 1] for match in pattern.finditer(in_words(text))}
    return named.pop() if len(named) == 1 and not is_negated(pattern.sub("", in_words(text))) else ABSTAIN


def _ask(seat: Seat, known: Sequence[str], request: str) -> str:
    role = f"You are the {seat.name} agent of {seat.table.company}. The task: {seat.table.task.input}"
    messages = [
        {"role": "system", "content": role},
        {"role": "user", "content": "\n".join([*known, request])},
    ]
    return seat.table.run.chat(messages).strip()


def _as_clause(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:].rstrip(".")
