"""A refund desk on the openai SDK."""

import json
import sys
from typing import Any

from openai import OpenAI
from orders import INSTRUCTIONS, MODEL, get_order

GET_ORDER: Any = {
    "type": "function",
    "function": {
        "name": "get_order",
        "description": get_order.__doc__,
        "parameters": {
            "type": "object",
            "properties": {"order_id": {"type": "string"}},
            "required": ["order_id"],
        },
    },
}


def ask(question: str) -> str | None:
    client = OpenAI()
    messages: list[Any] = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model=MODEL, messages=messages, tools=[GET_ORDER])
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            if call.type == "function":
                order = get_order(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": order})


if __name__ == "__main__":
    print(ask(json.load(sys.stdin)["input"]))
