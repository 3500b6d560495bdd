"""Who answers a model's tool calls: a program, or the gate from the golden's results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_chp.agents.dialogue.thoughts import only_thinks, without_thoughts
from pytest_chp.agents.dialogue.tool_use import ToolUse, tool_uses
from pytest_chp.agents.tool_desk import ToolDesk
from pytest_chp.config.settings import ToolKind
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.paths import Parts
from pytest_chp.core.plain import quote, to_text
from pytest_chp.core.traces import Trace
from pytest_chp.wire.messages import Reply, name_of

_THOUGHT_TAKEN = "Noted."


@dataclass(frozen=True, slots=True)
class Ruling:
    """What becomes of one reply's calls."""

    results: dict[int, str] = field(default_factory=dict)
    """By position, those that the gate answers. The others go to the program."""
    ending: Sequence[ToolUse] = ()
    """The calls that end the run and are its decision."""
    unmarked: ToolUse | None = None


def rule_for_program(reply: Reply, desk: ToolDesk, has_custom_tools: bool) -> Ruling:
    """The program runs every tool but the actions."""
    actions = {index: use for index, use in enumerate(tool_uses(reply)) if desk.is_action(use.name)}
    if reply.tool_requests and not has_custom_tools:
        for index in actions:
            _require_object(reply, index)
    results = {index: text for index, use in actions.items() if (text := _canned(use, desk)) is not None}
    return Ruling(results) if len(results) == len(actions) else Ruling(ending=list(actions.values()))


def with_unmarked_replayed(
    ruling: Ruling, reply: Reply, desk: ToolDesk, clean: Trace, steps_from: Sequence[Parts]
) -> Ruling:
    """The program runs only the tools marked `read`. The others get the clean run's result, if it has one."""
    results = dict(ruling.results)
    for index, use in enumerate(tool_uses(reply)):
        if index in results or desk.kinds.get(use.name) is ToolKind.READ:
            continue
        args = without_thoughts(use, steps_from).args
        earlier = [call for call in clean.tool_calls if (call.name, call.args) == (use.name, args)]
        if only_thinks(use, steps_from):
            results[index] = _THOUGHT_TAKEN
        elif earlier:
            results[index] = earlier[0].error or to_text(desk.patch(use.name, earlier[0].result))
        else:
            return Ruling(unmarked=use)
    return Ruling(results)


def rule_for_model(reply: Reply, desk: ToolDesk, steps_from: Sequence[Parts]) -> Ruling:
    """There is no program, so each call is answered here or ends the run."""
    uses = tool_uses(reply) if reply.tool_requests else []
    offered = [name_of(schema) for schema in desk.schemas]
    results: dict[int, str] = {}
    for index, use in enumerate(uses):
        _require_object(reply, index)
        if use.name not in offered and use.name not in desk.forbidden:
            raise RunFailed(
                f"the model called {use.name}, which is not among its tools ({', '.join(offered) or 'none'})",
                "Add its schema to the golden's `tools`, or correct the prompt that suggests it.",
            )
        if (text := _canned(use, desk)) is not None:
            results[index] = text
        elif only_thinks(use, steps_from) and not desk.is_action(use.name):
            results[index] = _THOUGHT_TAKEN
    unanswered = [use for index, use in enumerate(uses) if index not in results]
    if not unanswered:
        return Ruling(results)
    if not (ending := [use for use in unanswered if desk.is_action(use.name) or use.name in desk.forbidden]):
        use = unanswered[0]
        raise RunFailed(
            f"the model called {use.name} with {quote(use.args)}, and the golden has no result for that",
            f"Add one to the golden's `tool_results`, or mark {use.name} as `action` in the config.",
        )
    return Ruling(ending=[use for use in uses if use in ending or desk.is_action(use.name)])


def _canned(use: ToolUse, desk: ToolDesk) -> str | None:
    canned = desk.canned_result(use.name, use.args)
    return to_text(desk.patch(use.name, canned.result)) if canned else None


def _require_object(reply: Reply, index: int) -> None:
    call = reply.tool_requests[index]
    try:
        if isinstance(json.loads(call.arguments), dict):
            return
    except (ValueError, RecursionError):
        pass
    raise RunFailed(
        f"the model called {call.name} with arguments that are not a JSON object: {quote(call.arguments)}",
        "Make the tool's schema strict or simpler, or use a model that is better at calling tools.",
    )
