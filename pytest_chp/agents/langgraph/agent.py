"""One run of a graph: its first state, its isolation from other runs, and its answer."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel

from pytest_chp.agents.answers import after_edits, answer_of, split_reply
from pytest_chp.agents.langgraph import interception
from pytest_chp.agents.langgraph.continuing import GraphContinuer
from pytest_chp.agents.langgraph.nodes import Graph, needs_async, with_steps
from pytest_chp.agents.langgraph.transcript import Transcript, is_json
from pytest_chp.agents.python.run import Run
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.tasks import Task
from pytest_chp.wire.messages import Reply, ends_in_thinking

# Steps are known by their position, so parallel nodes take turns. Each run has a checkpointer of its own.
_CONFIG: RunnableConfig = {"max_concurrency": 1, "configurable": {"thread_id": "chp"}}


class GraphAgent:
    def __init__(
        self,
        graph: object,
        input: Callable[[Task], Any] | None,
        answer: Callable[[Any], Any] | None,
        steps: Sequence[str],
    ) -> None:
        if not isinstance(graph, Pregel):
            problem = f"from_langgraph() takes a compiled graph, not a {type(graph).__name__}"
            raise SetupError(problem, "Pass what `builder.compile()` returns.")
        keys = sorted(key for key in graph.channels if not key.startswith(("__", "branch:", "join:")))
        if unknown := [key for key in steps if key not in keys]:
            raise SetupError(f"the graph's state has no {unknown[0]!r}", f"Give `steps` some of {keys}.")
        if "messages" not in keys and not (input and answer):
            remedy = "Give from_langgraph() both `input=lambda task: {...}` and `answer=lambda state: ...`."
            raise SetupError("the graph's state has no 'messages'", remedy)
        self.needs_async = needs_async(graph)
        self._graph = with_steps(graph, steps)
        self._input = input or _conversation
        self._answer = answer
        self._continuer = GraphContinuer()
        interception.install()

    def decide(self, task: Task, run: Run) -> Any:
        with interception.listening(transcript := Transcript(run, self._continuer)):
            state = self._isolated().invoke(self._start(task, run), _CONFIG)
        return self._finish(state, transcript)

    async def adecide(self, task: Task, run: Run) -> Any:
        with interception.listening(transcript := Transcript(run, self._continuer)):
            state = await self._isolated().ainvoke(self._start(task, run), _CONFIG)
        return self._finish(state, transcript)

    def _isolated(self) -> Graph:
        checkpointer = InMemorySaver() if self._graph.checkpointer else None
        return self._graph.copy({"checkpointer": checkpointer, "cache": None})

    def _start(self, task: Task, run: Run) -> Any:
        for document in task.evidence:
            run.evidence(document)
        return self._input(task)

    def _finish(self, state: Any, transcript: Transcript) -> Any:
        if isinstance(state, dict) and state.get("__interrupt__"):
            fix = "Mark the tool that needs approval as `action`, and gate a graph that does not interrupt."
            raise RunFailed("the graph stopped at an interrupt, with no decision", fix)
        if self._answer:
            transcript.close(answer := self._answer(state))
            return answer
        text = str(convert_to_messages(state["messages"][-1:])[0].text)
        if ends_in_thinking(text):
            return text
        transcript.close(text if is_json(text) else split_reply(text)[1])
        transcript.note_reply(Reply({}, text).said)
        return text if is_json(text) else answer_of(after_edits(text, transcript.edits.values()))


def _conversation(task: Task) -> dict[str, Any]:
    parts = [document.text for document in task.evidence]
    if task.facts:
        parts.append(f"Facts: {json.dumps(task.facts, ensure_ascii=False)}")
    messages = [{"role": "system", "content": task.system}] if task.system else []
    ends_with_input = task.messages[-1:] == [{"role": "user", "content": task.input}]
    messages += task.messages[:-1] if ends_with_input else task.messages
    if question := "\n\n".join([*parts, task.input]).strip():
        messages.append({"role": "user", "content": question})
    return {"messages": convert_to_messages(messages)}
