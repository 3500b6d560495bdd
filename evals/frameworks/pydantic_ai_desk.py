"""A refund desk on pydantic-ai."""

import json
import sys

from orders import INSTRUCTIONS, MODEL, get_order
from pydantic_ai import Agent

desk = Agent(f"openai:{MODEL}", instructions=INSTRUCTIONS, tools=[get_order])

if __name__ == "__main__":
    print(desk.run_sync(json.load(sys.stdin)["input"]).output)
