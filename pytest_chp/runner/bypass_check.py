"""A program that calls its model past the proxy: what follows from that, and how to mend it."""

import re
from contextlib import suppress

from pytest_chp.config.settings import CommandSpec, Settings, ToolKind
from pytest_chp.core.cases import Case, Check
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.observations import Causation, Observation
from pytest_chp.core.reruns import Recording
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import ANSWER_SPAN, Failure, FailureKind
from pytest_chp.models.sdks import SDKS

_MOST_CHARACTERS = 10**6
_UNSERVED = re.compile(
    r"Bedrock\w*\(|bedrock-runtime|Vertex\w*\(|\bvertexai\b|Foundry\(|\.interactions\.create\("
)
_UNSEEN = "no model call of the program went through the proxy"
NOT_RERUN = Failure(
    FailureKind.ERROR,
    "the program was not run again, as its actions cannot be held back",
    "See `chp doctor`. If it calls no model here, or its tools are test doubles, set `safe_to_rerun: true`.",
)


def may_act_unseen(settings: Settings, golden: Golden, clean: Recording) -> bool:
    """Actions are held back in a model's replies, and the proxy got none."""
    bans = any(each.forbidden_tools for each in golden.with_earlier_turns)
    acts = bans or ToolKind.ACTION in settings.tools.values()
    return bool(settings.command and acts and not (clean.requests or settings.safe_to_rerun))


def bypass_check(settings: Settings) -> Check:
    def check_proxy_use(case: Case) -> Observation:
        if not may_act_unseen(settings, case.golden, case.clean):
            return Observation(not_run={} if case.clean.requests else {"tool calls": _UNSEEN})
        message = f"An action or a forbidden tool may have run: {_UNSEEN}. It was not run again."
        why = f"{_UNSEEN}, so an action may have run; see `safe_to_rerun`"
        finding = Finding(Code.UNVERIFIABLE, ANSWER_SPAN, message, NOT_RERUN.fix)
        not_run = dict.fromkeys(("tool calls", "reruns"), why)
        return Observation([finding], not_run=not_run, causation=Causation(exempt=True))

    return check_proxy_use


def remedy_for_bypass(program: CommandSpec) -> str | None:
    """By the clients that occur in the files which its command names. None if there is no sign of one."""
    source = "\n".join(_text_named_by(word, program) for word in program.arguments)
    if _UNSERVED.search(source):
        return (
            "The proxy cannot read Bedrock, Vertex, Foundry or Gemini's Interactions API. Under the gate, "
            "have the program use a client that reads ANTHROPIC_BASE_URL, GOOGLE_GEMINI_BASE_URL or "
            "OPENAI_BASE_URL."
        )
    variables = [sdk.url_variables[0] for sdk in SDKS.values() if re.search(sdk.signs, source)]
    return heed(variables) if variables else None


def heed(variables: list[str]) -> str:
    return f"Have the program take its model's URL from {' or '.join(variables)}, which the gate sets."


def _text_named_by(word: str, program: CommandSpec) -> str:
    """A word may name a file, or a module as in `uvicorn desk.app:api`."""
    for name in (word, word.partition(":")[0].replace(".", "/") + ".py"):
        path = program.folder / name
        with suppress(OSError, ValueError):
            if path.is_file():
                with path.open(encoding="utf-8") as file:
                    return file.read(_MOST_CHARACTERS)
    return ""
