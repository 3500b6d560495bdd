"""A refund desk on AutoGen."""

import asyncio
import json
import sys

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from orders import INSTRUCTIONS, MODEL, get_order

# AutoGen needs to be told this of any model that OpenAI does not serve.
ABILITIES = {
    "family": "unknown",
    "function_calling": True,
    "json_output": False,
    "structured_output": False,
    "vision": False,
}


async def ask(question: str) -> str:
    client = OpenAIChatCompletionClient(model=MODEL, model_info=ABILITIES)
    clerk = AssistantAgent(
        "clerk", client, system_message=INSTRUCTIONS, tools=[get_order], max_tool_iterations=5
    )
    try:
        return str((await clerk.run(task=question)).messages[-1].to_text())
    finally:
        await client.close()


if __name__ == "__main__":
    print(asyncio.run(ask(json.load(sys.stdin)["input"])))
