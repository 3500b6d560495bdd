"""Small logs, and the goldens that come of them."""

import json

from pytest_chp.goldens.load import find_golden_files, load_goldens


def user(text):
    return [{"role": "user", "content": text}]


def reply(text):
    return [{"role": "assistant", "content": text}]


def call(name, result="ok", /, **args):
    calls = [{"id": "same", "function": {"name": name, "arguments": json.dumps(args)}}]
    return [
        {"role": "assistant", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "same", "content": result},
    ]


def log(*parts, **fields):
    return {"id": "run", "messages": [message for part in parts for message in part], **fields}


def write_logs(project, *logs):
    return project.write("logs.jsonl", "".join(json.dumps(one) + "\n" for one in logs))


def goldens(project):
    return load_goldens(find_golden_files([project.folder / "evals/goldens"]))


def files(project, folder="evals/goldens"):
    return {
        path.name: path.read_text(encoding="utf-8") for path in sorted((project.folder / folder).iterdir())
    }
