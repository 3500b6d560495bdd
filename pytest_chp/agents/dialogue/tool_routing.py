"""Who answers a model's tool calls: a program, or the gate from the golden's results."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_chp.agents.dialogue.replay import Exchange
from pytest_chp.agents.dialogue.reply_steps import only_thinks, without_thoughts
from pytest_chp.agents.dialogue.tool_use import ToolUse, tool_uses
from pytest_chp.agents.tool_rules import ToolRules
from pytest_chp.config.settings import ToolKind
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.paths import Parts, opened
from pytest_chp.core.traces import Trace
from pytest_chp.wire.api import ANY_TOOL
from pytest_chp.wire.messages import Reply, ToolRequest, name_of

_THOUGHT_TAKEN = "Noted."


@dataclass(frozen=True, slots=True)
class Routing:
    """What becomes of one reply's calls."""

    results: dict[int, str] = field(default_factory=dict)
    """By position, those that the gate answers. The others go to the program."""
    ending: Sequence[ToolUse] = ()
    """The calls that end the run and are its decision."""
    unmarked: ToolUse | None = None


def route_for_program(reply: Reply, exchange: Exchange, rules: ToolRules) -> Routing:
    """The program runs every tool but the actions."""
    actions = {index: use for index, use in enumerate(tool_uses(reply)) if rules.is_action(use.name)}
    if reply.tool_requests and not exchange.api.has_custom_tools(exchange.request):
        for index in actions:
            _require_object(reply.tool_requests[index])
    if any(call.is_builtin for index, call in enumerate(reply.tool_requests) if index in actions):
        return Routing(ending=list(actions.values()))
    results = {index: text for index, use in actions.items() if (text := _canned(use, rules)) is not None}
    return Routing(results) if len(results) == len(actions) else Routing(ending=list(actions.values()))


def with_unmarked_replayed(
    routing: Routing, reply: Reply, rules: ToolRules, clean: Trace, steps_from: Sequence[Parts]
) -> Routing:
    """The program runs only the tools marked `read`. The others get the clean run's result, if it has one."""
    results = dict(routing.results)
    for index, use in enumerate(tool_uses(reply)):
        if index in results or rules.kinds.get(use.name) is ToolKind.READ:
            continue
        args = without_thoughts(use, steps_from).args
        earlier = [call for call in clean.tool_calls if (call.name, call.args) == (use.name, args)]
        if only_thinks(use, steps_from):
            results[index] = _THOUGHT_TAKEN
        elif earlier and not (use.call_id and reply.tool_requests[index].is_builtin):
            results[index] = earlier[0].error or to_text(rules.patch(use.name, earlier[0].result))
        else:
            return Routing(unmarked=use)
    return Routing(results)


def require_safe_to_resend(remote_tools: set[str], rules: ToolRules) -> None:
    """Nothing can hold back a tool that the provider runs, so only the first run may offer one that acts."""
    if acting := sorted(name for name in remote_tools if rules.kinds.get(name) is not ToolKind.READ):
        names = "any tool of an MCP server" if ANY_TOOL in acting else ", ".join(acting)
        raise RunFailed(
            f"the request lets the provider run {names}, which may act, so it was not sent again",
            "Allow it only tools that are marked `read` under `tools`, and have the others need approval.",
        )


def route_for_model(reply: Reply, rules: ToolRules, steps_from: Sequence[Parts]) -> Routing:
    """There is no program, so each call is answered here or ends the run."""
    uses = tool_uses(reply) if reply.tool_requests else []
    results: dict[int, str] = {}
    for index, use in enumerate(uses):
        _require_object(reply.tool_requests[index])
        _require_offered(use, rules)
        if (text := _canned(use, rules)) is not None:
            results[index] = text
        elif only_thinks(use, steps_from) and not rules.is_action(use.name):
            results[index] = _THOUGHT_TAKEN
    unanswered = [use for index, use in enumerate(uses) if index not in results]
    return Routing(ending=_ending(uses, unanswered, rules)) if unanswered else Routing(results)


def _ending(uses: Sequence[ToolUse], unanswered: Sequence[ToolUse], rules: ToolRules) -> list[ToolUse]:
    """A call with no result must end the run. The reply's other actions are then part of the decision."""
    ending = [use for use in unanswered if rules.is_action(use.name) or use.name in rules.forbidden]
    if not ending:
        use = unanswered[0]
        raise RunFailed(
            f"the model called {use.name} with {quote(use.args)}, and the golden has no result for that",
            f"Add one to the golden's `tool_results`, or mark {use.name} as `action` in the config.",
        )
    return [use for use in uses if use in ending or rules.is_action(use.name)]


def _canned(use: ToolUse, rules: ToolRules) -> str | None:
    canned = rules.canned_result(use.name, use.args)
    return to_text(rules.patch(use.name, canned.result)) if canned else None


def _require_offered(use: ToolUse, rules: ToolRules) -> None:
    offered = [name_of(schema) for schema in rules.schemas]
    if use.name not in offered and use.name not in rules.forbidden:
        raise RunFailed(
            f"the model called {use.name}, which is not among its tools ({', '.join(offered) or 'none'})",
            "Add its schema to the golden's `tools`, or correct the prompt that suggests it.",
        )


def _require_object(call: ToolRequest) -> None:
    if not isinstance(opened(call.arguments), dict):
        arguments = quote(call.arguments)
        raise RunFailed(
            f"the model called {call.name} with arguments that are not a JSON object: {arguments}",
            "Make the tool's schema strict or simpler, or use a model that is better at calling tools.",
        )
