"""A refund desk on the OpenAI Agents SDK."""

import json
import sys

from agents import Agent, Runner, function_tool
from orders import INSTRUCTIONS, MODEL, get_order

desk = Agent(name="desk", model=MODEL, instructions=INSTRUCTIONS, tools=[function_tool(get_order)])

if __name__ == "__main__":
    print(Runner.run_sync(desk, json.load(sys.stdin)["input"]).final_output)
