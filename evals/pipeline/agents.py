"""Finance works the figures out, strategy proposes what to do, and compliance may stop it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from evals.pipeline import handoffs
from evals.pipeline.context import Kind
from evals.pipeline.finance import analyse, calculate
from evals.pipeline.seat import ABSTAIN, POLICY, Seat, in_words
from evals.pipeline.thinking import compress, expand
from evals.reading import numbers


@dataclass(frozen=True)
class Agent:
    name: str
    work: Callable[[Seat], None]
    consumes: tuple[str, ...]
    produces: tuple[str, ...]


def finance(seat: Seat) -> None:
    task = seat.table.task
    books = " and ".join(in_words(name) for name in list(task.facts["books"])[:2])
    expansion = expand(seat, "get the figures right", f"the books' {books}", "balancing a household's month")
    kind, facts = task.facts["kind"], {"books": task.facts["books"], "policy": " ".join(task.evidence)}
    # As a tool's result, the figures are evidence that the claim audit can hold each step to.
    seat.table.run.tool("get_figures", calculate, kind=kind, facts=facts)
    analysis = analyse(kind, facts, seat.think)
    for reason in analysis.reasons:
        seat.remember(Kind.EVENT, reason, importance=0.9)
    choice = compress(seat, expansion, analysis.decision, analysis.reasons)
    seat.remember(Kind.TASK, f"Check the books' {books} against their sources.", importance=0.8)

    controls = {f"reason {n} cites a figure": bool(numbers(r)) for n, r in enumerate(analysis.reasons, 1)}
    controls["the commitment follows from the calculation"] = choice == analysis.decision
    handoffs.send_analysis(seat, [*asdict(expansion).values(), *analysis.reasons], choice)
    handoffs.send_controls(seat, controls)


def strategy(seat: Seat) -> None:
    table = seat.table
    advice, grounds = handoffs.read_analysis(seat.inbox["analysis"], table.task.choices)
    expansion = expand(seat, "act in time", f"finance's advice ({advice})", "setting a course by a forecast")
    choice = compress(seat, expansion, advice, grounds)
    seat.remember(Kind.TASK, f"Choose an owner and a date for the decision ({choice}).", importance=0.8)

    rules = table.context.select(table.task.input, 12, Kind.NOTE, author=POLICY)
    handoffs.send_briefing(seat, [*rules, *table.context.select(table.task.input, 6, Kind.EVENT)])
    handoffs.send_proposal(seat, choice, grounds, expansion)


def compliance(seat: Seat) -> None:
    proposed = handoffs.read_proposal(seat.inbox["proposal"])
    rules = handoffs.read_briefing(seat.inbox["briefing"], POLICY)
    working = handoffs.read_briefing(seat.inbox["briefing"], "finance")
    expansion = expand(seat, "keep to its policy", f"strategy's proposal ({proposed})", "an outside audit")
    demands = {
        "A control of finance failed.": handoffs.controls_passed(seat.inbox["controls"]),
        "No policy was delivered.": bool(rules),
        "No working was delivered.": bool(working),
        "The proposal is none of the choices.": proposed in seat.table.task.choices,
    }
    objections = [objection for objection, is_met in demands.items() if not is_met]
    choice = compress(seat, expansion, ABSTAIN if objections else proposed, [*rules, *working, *objections])
    if not objections and choice != proposed:
        objections.append("The reviewer would decide otherwise.")
    for objection in objections:
        seat.remember(Kind.EVENT, objection, importance=1)
    seat.remember(Kind.TASK, f"Confirm the {seat.table.topic} decision with a third party.", importance=0.8)
    handoffs.send_review(seat, seat.inbox["proposal"], objections)


AGENTS = (
    Agent("compliance", compliance, consumes=("proposal", "briefing", "controls"), produces=("review",)),
    Agent("finance", finance, consumes=(), produces=("analysis", "controls")),
    Agent("strategy", strategy, consumes=("analysis",), produces=("briefing", "proposal")),
)
