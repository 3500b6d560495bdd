"""A compiled LangGraph graph as a Python agent."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from pytest_chp.agents.python.run import Run
from pytest_chp.core.errors import SetupError
from pytest_chp.core.tasks import Task


def from_langgraph(
    graph: Any,
    *,
    input: Callable[[Task], Any] | None = None,
    answer: Callable[[Any], Any] | None = None,
    steps: Sequence[str] = (),
    asynchronous: bool | None = None,
) -> Callable[[Task, Run], Any]:
    """Returns a `decide(task, run)` that runs `graph`, which is left as it is.

    `input` makes the first state from the task, and `answer` reads the decision from the last; both default
    to `messages`. `steps` names the state keys in which nodes write reasoning of their own.
    `asynchronous` chooses `ainvoke`; by default it is used if a node or a tool is only async.
    """
    if find_spec("langgraph") is None:
        raise SetupError("from_langgraph() needs LangGraph", "Install pytest-chp[langgraph].")
    from pytest_chp.agents.langgraph.agent import GraphAgent

    agent = GraphAgent(graph, input, answer, [steps] if isinstance(steps, str) else steps)
    if asynchronous is None:
        asynchronous = agent.needs_async
    return agent.adecide if asynchronous else agent.decide
