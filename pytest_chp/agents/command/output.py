"""Finding the answer in what a program printed."""

import re
from collections.abc import Sequence

from pytest_chp.agents.command.process import Exit
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.agents.written_reasoning import split_reply
from pytest_chp.core.errors import RunFailed
from pytest_chp.text.answers.final_answer import final_answer
from pytest_chp.text.markup import without_markup

_ESCAPE_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_JSON_START = re.compile(r"^(?:```|[{\[])", re.MULTILINE)
_STDERR_SHOWN = 600


def read_answer(ended: Exit, last_reply: str, choices: Sequence[str]) -> str:
    """Logs come first, so the answer is at the end: a JSON value, the model's reply, or else one line."""
    printed = _plain(ended.stdout)
    if ended.status or not printed:
        raise _no_answer(ended)
    for start in list(_JSON_START.finditer(printed))[:-20:-1]:
        if json_replies.parsed(printed[start.start() :]) is not None:
            return printed[start.start() :]
    reply, line = _plain(last_reply), printed.rpartition("\n")[2].strip()
    if reply and (printed == reply or printed.endswith(f"\n{reply}")):
        answer = split_reply(reply)[1]
        return answer if final_answer(reply) or _may_decide(answer, choices) else reply
    if stated := final_answer(printed):
        ends_there = without_markup(line).rstrip(".").endswith(stated.text.rpartition("\n")[2].strip())
        stands_alone = final_answer(line) or "\n" in stated.text
        if (ends_there and stands_alone) or not _may_decide(line, choices):
            return stated.text
    return line


def _may_decide(text: str, choices: Sequence[str]) -> bool:
    """False only of a text that names none of the choices. Their stems count: "denied" names "deny"."""
    stems = (re.escape(choice[: max(3, len(choice) - 1)]) for choice in choices)
    return not choices or any(re.search(rf"(?<!\w){stem}", text, re.I) for stem in stems)


def _plain(text: str) -> str:
    return _ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def _no_answer(ended: Exit) -> RunFailed:
    if ended.status < 0:
        problem = f"the program was killed by signal {-ended.status}"
    elif ended.status:
        problem = f"the program exited with status {ended.status}"
    else:
        problem = "the program printed no answer"
    stderr = _plain(ended.stderr)
    if len(stderr) > _STDERR_SHOWN:
        # Cut between words: half a key would get past the scrubber.
        stderr = "... " + re.sub(r"\A\S*\s*", "", stderr[-_STDERR_SHOWN:])
    return RunFailed(
        f"{problem}; its stderr ends: {stderr}" if stderr else problem,
        "Run it by hand with a task as JSON on stdin. It must print its answer and exit with status 0.",
    )
