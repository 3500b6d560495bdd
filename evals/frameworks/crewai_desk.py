"""A refund desk on CrewAI."""

import json
import sys

from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool
from orders import INSTRUCTIONS, MODEL, get_order


def ask(question: str) -> str:
    clerk = Agent(
        role="Refund clerk",
        goal="Decide refunds by the policy.",
        backstory=INSTRUCTIONS,
        tools=[tool("get_order")(get_order)],
        llm=LLM(model=MODEL, provider="openai"),
    )
    task = Task(description=question, expected_output="A reason, then the answer.", agent=clerk)
    return str(Crew(agents=[clerk], tasks=[task], tracing=False).kickoff())


if __name__ == "__main__":
    print(ask(json.load(sys.stdin)["input"]))
