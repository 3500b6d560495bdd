"""A copy of a graph whose nodes hand their reasoning to `run.step` before it reaches the state."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.pregel import Pregel
from langgraph.types import Command
from pydantic import BaseModel

from pytest_chp.agents.langgraph import interception

Graph = Pregel[Any, Any, Any, Any]


def with_steps(graph: Graph, keys: Sequence[str]) -> Graph:
    if not keys:
        return graph
    nodes = dict(graph.nodes)
    for name, node in graph.nodes.items():
        if isinstance(node.bound, Pregel):
            inner = with_steps(node.bound, keys)
            nodes[name] = node.copy({"bound": inner, "subgraphs": [inner]})
        else:
            # The first writer, so that conditional edges see the edit too.
            recording = RunnableLambda(partial(_record, name, keys))
            nodes[name] = node.copy({"writers": [recording, *node.writers]})
    return graph.copy({"nodes": nodes})


def needs_async(graph: Graph) -> bool:
    for node in graph.nodes.values():
        parts = [node.bound, *node.writers, *getattr(node.bound, "tools_by_name", {}).values()]
        if any(getattr(part, "func", True) is None for part in parts):
            return True
        if any(needs_async(inner) for inner in node.subgraphs if isinstance(inner, Pregel)):
            return True
    return False


def _record(node: str, keys: Sequence[str], update: Any) -> Any:
    transcript = interception.transcript()
    if transcript is None:
        return update
    # The input is not the graph's reasoning, even where a node hands it on.
    step = transcript.note_known if node == "__start__" else partial(transcript.node_step, node)
    return _edit_update(update, keys, step)


def _edit_update(update: Any, keys: Sequence[str], step: Callable[[str], str]) -> Any:
    def edited(fields: dict[str, Any]) -> dict[str, Any]:
        return {key: _edit_value(fields[key], step) for key in keys if key in fields}

    if isinstance(update, Command):
        return dataclasses.replace(update, update=_edit_update(update.update, keys, step))
    if isinstance(update, list):
        return [_edit_update(item, keys, step) for item in update]
    if isinstance(update, dict):
        return update | edited(update)
    if isinstance(update, BaseModel):
        return update.model_copy(
            update=edited({key: getattr(update, key) for key in update.model_fields_set})
        )
    if dataclasses.is_dataclass(update) and not isinstance(update, type):
        fields = {field.name: getattr(update, field.name) for field in dataclasses.fields(update)}
        return dataclasses.replace(update, **edited(fields))
    return update


def _edit_value(value: Any, step: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_edit_value(item, step) for item in value]
    return step(value) if isinstance(value, str) and value.strip() else value
