"""Putting together the goldens of scrubbed logs."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from pytest_chp.core.json_values import to_text
from pytest_chp.core.tasks import ToolPattern
from pytest_chp.log_import.counterfactuals import Counterfactuals, Drafted
from pytest_chp.log_import.cuts import Basis, Cut, NoCut, cut_at, positions
from pytest_chp.log_import.logs import Call, Log
from pytest_chp.log_import.tools import Toolbox
from pytest_chp.wire.messages import Json, parsed

_LONGEST_NAME = 60
_DONE = "Done."


@dataclass(frozen=True, slots=True)
class Draft:
    id: str
    basis: Basis
    expectations: Json
    counterfactuals: list[Drafted]
    conversation: Json


@dataclass(frozen=True, slots=True)
class Skipped:
    where: str
    reason: str


def draft_goldens(
    logs: Sequence[Log], actions: Collection[str], turns: Collection[int]
) -> Iterator[Draft | Skipped]:
    toolbox = Toolbox(logs, actions)
    counterfactuals = Counterfactuals(logs, toolbox)
    for log in logs:
        chosen = positions(log, toolbox, turns)
        if not chosen:
            yield Skipped(log.id, f"the agent has {len(log.replies())} turns in it")
        for position in chosen:
            number = log.replies().index(position) + 1
            cut = cut_at(log, position, toolbox)
            if isinstance(cut, NoCut):
                yield Skipped(f"{log.id}, turn {number}", cut.reason)
                continue
            conversation = _conversation(log, cut, toolbox)
            id = _id(log, number, conversation)
            yield Draft(
                id, cut.basis, _expectations(log, cut, toolbox), counterfactuals.draft(log, cut), conversation
            )


def _id(log: Log, number: int, conversation: Json) -> str:
    """The hash keeps apart the runs of two imports whose logs use the same ids."""
    name = re.sub(r"[^a-z0-9_]+", "-", log.id.lower())[:_LONGEST_NAME].strip("-") or "run"
    said = to_text([conversation.get("system"), conversation["messages"]])
    return f"{name}-turn{number}-{hashlib.sha256(said.encode(errors='replace')).hexdigest()[:6]}"


def _expectations(log: Log, cut: Cut, toolbox: Toolbox) -> Json:
    expected = [*map(_written, cut.required), *(_written(call) | {"optional": True} for call in cut.allowed)]
    offered = {schema["function"]["name"] for schema in toolbox.schemas_for(log)}
    forbidden = [] if cut.required else sorted(offered & toolbox.actions - {c.name for c in cut.allowed})
    return _filled(expected_tools=expected, forbidden_tools=forbidden)


def _conversation(log: Log, cut: Cut, toolbox: Toolbox) -> Json:
    before = log.turns[: cut.position]
    documents = (document.text for document in log.documents if document.position <= cut.position)
    return _filled(
        system="\n\n".join(turn.text for turn in before if turn.role == "system"),
        evidence=list(dict.fromkeys(documents)),
        messages=[message for turn in before if turn.role != "system" for message in turn.messages()],
        tools=toolbox.schemas_for(log),
        tool_results=[*_read_results(log, cut, toolbox), *_action_results(log, cut)],
    )


def _read_results(log: Log, cut: Cut, toolbox: Toolbox) -> Iterator[Json]:
    """The latest of each read so far, and those up to the next action, after which the world differs."""
    reads: dict[str, Call] = {}
    made = len(log.calls(0, cut.position))
    for index, call in enumerate(log.calls()):
        if call.name in toolbox.actions:
            if index >= made and not call.refused:
                break
        elif call.result is not None and call.name not in toolbox.scratchpads:
            reads[to_text([call.name, sorted(call.args.items())])] = call
    for call in reads.values():
        pattern = ToolPattern(call.name, toolbox.without_prose(call.name, call.args))
        yield _written(pattern) | {"result": parsed(call.result)}
    offered = {schema["function"]["name"] for schema in toolbox.schemas_for(log)}
    yield from (
        {"name": name, "result": result} for name, result in toolbox.scratchpads.items() if name in offered
    )


def _action_results(log: Log, cut: Cut) -> Iterator[Json]:
    """An action with no result ends the run, so each that may come before a required one gets its own."""
    if not cut.required:
        return
    done = [call for call in log.calls(cut.position) if call.result is not None and not call.refused]
    for pattern in [*cut.allowed, *(cut.required if len(cut.required) > 1 else ())]:
        result = next((call.result for call in done if pattern.matches(call.name, call.args)), _DONE)
        yield _written(pattern) | {"result": parsed(result)}


def _written(pattern: ToolPattern) -> Json:
    return _filled(name=pattern.name, args=pattern.args)


def _filled(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value}
