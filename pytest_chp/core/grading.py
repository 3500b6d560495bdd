"""The judge's rung for answers: what the exact rung could not tell, asked once a task."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from pytest_chp.core.choosing import Choice, choose
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.questions import Judge
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ANSWER_SPAN, Failure, FailureKind
from pytest_chp.text.answers.exact import closed_set, sure_choice
from pytest_chp.text.answers.final_answer import final_answer

NONE_OF_THESE = "none of these"
SAME, OTHER, NO_ANSWER = "agrees", "disagrees", "gives no answer"

WHICH_CHOICE = """\
`text` is an assistant's reply to `question`, in any language. Quote the words in which it decides, and pick \
the option that means the same. Report what it decided, even if you would decide otherwise. \
If it decides nothing, pick "none of these"."""
# Without the examples, a small model finds that nearly everything agrees.
WHICH_ANSWER = """\
Two people answered `question`: one wrote `reference`, the other `text`. Quote the answer that `text` gives, \
and say whether it agrees with `reference`. They often disagree, so compare them closely. \
Other wording or more detail agrees. Another name, number, date or thing disagrees.
For "What is the roof made of?" and the reference "slate":
"The roof is made of copper." disagrees.
"The roof is made of good materials." disagrees.
"It is covered in grey slate tiles." agrees.
"I could not find that out." gives no answer."""

_LONGEST_TEXT = 12_000
_LONGEST_QUESTION = 2_000


class Grader:
    """A judge that the user named must not fail unseen, so its failure is kept, and becomes a finding."""

    def __init__(self) -> None:
        self._verdicts: dict[str, str | None] = {}
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._failure: Failure | None = None

    async def gives(self, judge: Judge, task: Task, expected: str, reply: str) -> bool | None:
        """Whether the reply gives the expected answer. Giving no answer is not giving it."""
        choices = closed_set(expected, task.input, task.choices)
        if not choices:
            verdict = await self._compared(judge, task, expected, reply)
            return None if verdict is None else verdict == SAME
        wanted = sure_choice(expected, task.input, choices)
        if wanted.chosen is None or (given := await self._chosen(judge, task, choices, reply)) is None:
            return None
        if given == NONE_OF_THESE and sure_choice(reply, task.input, choices).ruled_out:
            return None  # To turn one choice down may be to take another.
        # The judge has read the choice, and not an amount that goes with it.
        return given == wanted.chosen and (None if wanted.sums else True)

    async def agree(self, judge: Judge, task: Task, a: str, b: str) -> bool | None:
        """Whether two replies take one decision. One that takes none has neither moved nor held."""
        if not task.choices:
            return {SAME: True, OTHER: False}.get(await self._compared(judge, task, a, b) or "")
        ours = await self._chosen(judge, task, task.choices, a)
        if ours in (None, NONE_OF_THESE):
            return None
        theirs = await self._chosen(judge, task, task.choices, b)
        return None if theirs in (None, NONE_OF_THESE) else ours == theirs

    def findings(self) -> list[Finding]:
        if (failure := self._failure) is None:
            return []
        code = Code.CHECK_ERROR if failure.kind is FailureKind.ERROR else Code.BUDGET_EXCEEDED
        return [Finding(code, ANSWER_SPAN, f"An answer could not be graded: {failure.message}", failure.fix)]

    async def _chosen(self, judge: Judge, task: Task, choices: Sequence[str], reply: str) -> str | None:
        read = sure_choice(reply, task.input, choices)
        if read.chosen:
            return read.chosen
        options = list(dict.fromkeys([*choices, NONE_OF_THESE]))
        chosen = await self._ask(judge, Choice(WHICH_CHOICE, _readable(reply), options, _question(task)))
        return None if chosen in read.ruled_out else chosen

    async def _compared(self, judge: Judge, task: Task, reference: str, reply: str) -> str | None:
        if not (reference := _readable(reference)):
            return None
        # The reference comes after the text, so that the model reads it last.
        context = {**_question(task), "text": (text := _readable(reply)), "reference": reference}
        return await self._ask(judge, Choice(WHICH_ANSWER, text, (OTHER, SAME, NO_ANSWER), context))

    async def _ask(self, judge: Judge, choice: Choice) -> str | None:
        key = repr(choice)
        async with self._turns[key]:
            if key not in self._verdicts and choice.text and not self._failure:
                try:
                    chosen = await choose(judge, choice)
                    self._verdicts[key] = chosen and chosen.option
                except RunFailed as error:
                    self._failure = error.failure
        return self._verdicts.get(key)


def unclear_fix(task: Task) -> str:
    """The remedy for an answer that no rung could read."""
    if task.choices:
        return "Have the agent end with `Answer:` and one of the choices, or name a `judge` that can read it."
    return (
        "Give the golden `choices`, have the agent end with a short `Answer:`, or name a `judge` to read it."
    )


def _question(task: Task) -> dict[str, str]:
    return {"question": task.input[-_LONGEST_QUESTION:]}


def _readable(reply: str) -> str:
    """From its statement of the answer, if any. Empty if too long, as a cut could hide the decision."""
    text = reply[stated.start :] if (stated := final_answer(reply)) else reply
    return text.strip() if len(text) <= _LONGEST_TEXT else ""
