"""Finding the answer in what a program printed."""

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile

from pytest_chp.agents.answers import after_edits, answer_of
from pytest_chp.agents.command.process import Exit
from pytest_chp.agents.dialogue import json_replies
from pytest_chp.core.errors import RunFailed
from pytest_chp.text.answers.final_answer import final_answer, is_pleasantry
from pytest_chp.text.markup import without_citations, without_markup
from pytest_chp.wire.messages import ends_in_thinking

_ESCAPE_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_JSON_START = re.compile(r"^(?:```|[{\[])", re.MULTILINE)
_CITATION = re.compile(r"\[\d{1,2}\]")
_SENTENCE_OR_MARKDOWN = re.compile(r"^(?:#{1,6} |\*\*|[-*•>|] |\d{1,2}\. )|(?<!\.)[.!?。！？](?!\.)\W{0,4}$")
_LOG = re.compile(r"\[|\d+[-:/]\d|(?:DEBUG|INFO|WARN|WARNING|ERROR)\b|[a-z]")
_STAMPED_LOG = re.compile(
    r"\[?(?:\d{4}-\d\d-\d\d[ T]|\d\d:\d\d:\d\d|(?i:debug|info)[\]:]|(?:DEBUG|INFO|WARN|WARNING)\b)"
)
_MOST_WORDS_OF_A_DECISION = 4
_LONGEST_LINE = 2_000
_STDERR_SHOWN = 600


def read_answer(
    ended: Exit,
    last_reply: str,
    choices: Sequence[str],
    after_edit: str | None = None,
    edits: Iterable[str] = (),
) -> str:
    """Logs come first, so the answer is at the end: a JSON value, a reply, or a line that only decides.

    `after_edit` is the model's own part of `last_reply`, and `edits` are the steps that a branch changed.
    """
    printed = _plain(ended.stdout)
    if ended.status or not printed:
        raise _no_answer(ended)
    if ends_in_thinking(printed):
        return printed
    if (ending := _json_ending(printed)) is not None:
        return ending
    reply = _plain(last_reply)
    if _ends_with(printed, reply):
        return answer_of(_plain(after_edit or reply))
    return _answer_in_text(printed, choices, edits)


def read_reply(ended: Exit, last_reply: str) -> str:
    """All that was printed, but for the logs before it."""
    printed, reply = _plain(ended.stdout), _plain(last_reply)
    if _ends_with(printed, reply):
        return reply
    return "\n".join(dropwhile(_STAMPED_LOG.match, printed.split("\n"))) or printed


def _ends_with(printed: str, reply: str) -> bool:
    return bool(reply) and (printed == reply or printed.endswith(f"\n{reply}"))


def _json_ending(printed: str) -> str | None:
    for start in list(_JSON_START.finditer(printed))[:-20:-1]:
        ending = printed[start.start() :]
        is_citation = _CITATION.fullmatch(ending) and any(map(_is_prose, printed.split("\n")))
        if json_replies.parsed(ending) is not None and not is_citation:
            return ending
    return None


def _answer_in_text(printed: str, choices: Sequence[str], edits: Iterable[str]) -> str:
    lines = printed.split("\n")
    prose = [number for number, line in enumerate(lines) if _is_prose(line)]
    stated, line = final_answer(printed), lines[-1].strip()
    if stated and (final_answer(line) or without_markup(line).rstrip(".") in stated.text):
        return answer_of(printed)
    if _may_decide(line, choices) and (not prose or _is_a_decision(line, "\n".join(lines[:-1]).rstrip())):
        return line
    if stated:
        goes_on = prose and printed.rindex(lines[prose[-1]]) >= stated.start
        return answer_of(printed) if goes_on else stated.text
    return after_edits("\n".join(lines[prose[0] :]), edits) if prose else line


def _is_prose(line: str) -> bool:
    return bool(
        _SENTENCE_OR_MARKDOWN.search(without_citations(line[-_LONGEST_LINE:]).strip())
    ) and not _LOG.match(line)


def _is_a_decision(line: str, above: str) -> bool:
    """A few words, unless they are the signature or the last section of a reply."""
    is_short = len(line.split()) <= _MOST_WORDS_OF_A_DECISION and not (_is_prose(line) or is_pleasantry(line))
    return is_short and not (above.endswith(",") or above.rpartition("\n")[2].startswith("#") or "[" in line)


def _may_decide(text: str, choices: Sequence[str]) -> bool:
    """False only of a text that names none of the choices. Their stems count: "denied" names "deny"."""
    stems = (re.escape(choice[: max(3, len(choice) - 1)]) for choice in choices)
    return not choices or any(re.search(rf"(?<!\w){stem}", text, re.I) for stem in stems)


def _plain(text: str) -> str:
    return _ESCAPE_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def ending_of(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"


def last_words(output: str) -> str:
    text = _plain(output)
    # Cut between words: half a key would get past the scrubber.
    return text if len(text) <= _STDERR_SHOWN else "... " + re.sub(r"\A\S*\s*", "", text[-_STDERR_SHOWN:])


def _no_answer(ended: Exit) -> RunFailed:
    problem = f"the program {ending_of(ended.status) if ended.status else 'printed no answer'}"
    stderr = last_words(ended.stderr)
    return RunFailed(
        f"{problem}; its stderr ends: {stderr}" if stderr else problem,
        "Run it by hand with a task as JSON on stdin. It must print its answer and exit with status 0.",
    )
