"""A selector in front of a LangGraph node, a CrewAI task or an AutoGen agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import wraps
from importlib import import_module
from inspect import iscoroutinefunction
from typing import Any

from pytest_chp.packets.selection.events import Selection
from pytest_chp.packets.selection.pools import text_chunk


class FrameworkWrappers(ABC):
    """The methods of `ContextSelector` that know a framework."""

    @abstractmethod
    def select(self, pool: Iterable[object], *, session_id: str | None = None) -> Selection: ...

    @abstractmethod
    async def aselect(self, pool: Iterable[object], *, session_id: str | None = None) -> Selection: ...

    def langgraph_node(self, node: Callable[..., Any], *, key: str = "context") -> Any:
        """The node sees `state[key]` narrowed to envelopes. The state's `session_id` scopes the ledger."""

        def fields(state: Any) -> Mapping[str, Any]:
            return state if isinstance(state, Mapping) else vars(state)

        def narrowed(state: Any, selection: Selection) -> Any:
            if isinstance(state, Mapping):
                return {**state, key: selection.delivered}
            state = copy(state)
            vars(state)[key] = selection.delivered
            return state

        def run(state: Any, *args: Any, **kwargs: Any) -> Any:
            selection = self.select(fields(state)[key], session_id=fields(state).get("session_id"))
            return node(narrowed(state, selection), *args, **kwargs)

        async def arun(state: Any, *args: Any, **kwargs: Any) -> Any:
            selection = await self.aselect(fields(state)[key], session_id=fields(state).get("session_id"))
            return await node(narrowed(state, selection), *args, **kwargs)

        return wraps(node)(arun if iscoroutinefunction(node) else run)

    def crewai_task(
        self, *, pool: Sequence[object] = (), session_id: str | None = None, **fields: Any
    ) -> Any:
        """A `crewai.Task(**fields)` whose context is selected from `pool` and the earlier tasks' output."""
        base: Any = import_module("crewai").Task
        divider: str = import_module("crewai.utilities.formatter").DIVIDERS

        def offered(agent: Any, context: str | None) -> list[object]:
            tasks = getattr(getattr(agent, "crew", None), "tasks", ())
            authors = {
                part: t.output.agent for t in tasks if t.output for part in t.output.raw.split(divider)
            }
            texts = enumerate(context.split(divider) if context else (), len(pool))
            return [*pool, *(text_chunk(text, turn, authors.get(text, "crew")) for turn, text in texts)]

        def joined(selection: Selection) -> str:
            return divider.join(each["content"] for each in selection.delivered)

        def selecting(execute: Any) -> Any:
            def run(task: Any, agent: Any = None, context: str | None = None, tools: Any = None) -> Any:
                selection = self.select(offered(agent or task.agent, context), session_id=session_id)
                return execute(task, agent, joined(selection), tools)

            return run

        async def arun(task: Any, agent: Any = None, context: str | None = None, tools: Any = None) -> Any:
            selection = await self.aselect(offered(agent or task.agent, context), session_id=session_id)
            return await base.aexecute_sync(task, agent, joined(selection), tools)

        methods = {name: selecting(getattr(base, name)) for name in ("execute_sync", "execute_async")}
        return type("SelectingTask", (base,), {"__module__": __name__, "aexecute_sync": arun, **methods})(
            **fields
        )

    def autogen_agent(self, agent: Any, *, session_id: str | None = None) -> Any:
        """A stand-in that passes on only selected messages. Those not from `user` are agents' output."""

        async def narrowed(messages: Sequence[Any]) -> list[Any]:
            pool = [
                text_chunk(each.to_model_text(), turn, None if each.source == "user" else each.source)
                for turn, each in enumerate(messages)
            ]
            kept = {e["chunk_id"]: e for e in (await self.aselect(pool, session_id=session_id)).delivered}
            own = [
                each for each, chunk in zip(messages, pool, strict=True) if kept.pop(chunk["chunk_id"], None)
            ]
            text = import_module("autogen_agentchat.messages").TextMessage
            return [
                text(content=each["content"], source=each["source_agent"]) for each in kept.values()
            ] + own

        async def on_messages(messages: Sequence[Any], cancellation_token: Any) -> Any:
            return await agent.on_messages(await narrowed(messages), cancellation_token)

        async def on_messages_stream(messages: Sequence[Any], cancellation_token: Any) -> Any:
            async for item in agent.on_messages_stream(await narrowed(messages), cancellation_token):
                yield item

        # One entry point calls the other, so patching the agent itself would select twice.
        outer = copy(agent)
        outer.on_messages, outer.on_messages_stream = on_messages, on_messages_stream
        for name in ("on_reset", "on_pause", "on_resume", "save_state", "load_state", "close"):
            setattr(outer, name, getattr(agent, name))
        return outer
