"""Run in the frameworks' own venv. Prints what each receiver's model was sent."""

import asyncio
import json

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.messages import TextMessage
from autogen_ext.models.replay import ReplayChatCompletionClient
from crewai import Agent, BaseLLM, Crew, Task

from pytest_chp import ContextSelector

requires = {"exclude": ["zzz"], "accept_upstream_output": ["clerk"]}
selector = ContextSelector({"agent_id": "b", "task": "t", "token_budget": 200, "requires": requires})
sent = []


class Model(BaseLLM):
    def call(self, messages, *args, **kwargs):
        sent.append(str(messages))
        return "Final Answer: from the clerk"


clerk = Agent(role="clerk", goal="g", backstory="b", llm=Model(model="m"))
fields = {"description": "d", "expected_output": "e", "agent": clerk}
tasks = [Task(**fields), selector.crewai_task(pool=["sku 9", "zzz"], **fields)]
Crew(agents=[clerk], tasks=tasks, tracing=False).kickoff()

client = ReplayChatCompletionClient(["ok"])
said = [("user", "sku 9"), ("user", "zzz"), ("clerk", "from the clerk")]
messages = [TextMessage(source=source, content=text) for source, text in said]
asyncio.run(selector.autogen_agent(AssistantAgent("b", client)).run(task=messages))
print("\n" + json.dumps([sent[-1], str(client.create_calls)]))
