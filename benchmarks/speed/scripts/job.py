"""What every rival does: ask each task's question several times in a row, and match the last answer."""

import asyncio
import json
import sys
from pathlib import Path

URL, CONCURRENCY, CALLS = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
MODEL = "refunds"
SYSTEM = "Reason step by step, one step per line. End with a line of the form `Answer: ...`."
TASKS = [json.loads(line) for line in Path("tasks.jsonl").read_text().splitlines()]


def question(task):
    facts = task["facts"] | task.get("tool_results", {}).get("get_order", {})
    return "\n\n".join([*task.get("evidence", []), f"Facts: {json.dumps(facts)}", task["input"]])


def request(text):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": text}]
    return {"model": MODEL, "messages": messages, "temperature": 0}


def answer(reply):
    return reply.rpartition("Answer:")[2].strip()


def sdk_client():
    # Imported here, so that the aiohttp script does not pay for it.
    from openai import AsyncOpenAI, DefaultAioHttpClient

    # The SDK is faster over aiohttp than over its default transport.
    return AsyncOpenAI(base_url=URL, max_retries=0, http_client=DefaultAioHttpClient())


async def ask(client, text):
    for _ in range(CALLS):
        completion = await client.chat.completions.create(**request(text))
    return answer(completion.choices[0].message.content)


async def ask_all():
    slots = asyncio.Semaphore(CONCURRENCY)

    async def solve(task):
        async with slots:
            return await ask(client, question(task))

    async with sdk_client() as client:
        return await asyncio.gather(*map(solve, TASKS))


def finish(correct):
    if correct != len(TASKS):
        sys.exit(f"only {correct} of {len(TASKS)} answers matched")
