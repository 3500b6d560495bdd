"""Is the answer one that the golden accepts?"""

from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.plain import quote
from pytest_chp.core.tasks import Golden
from pytest_chp.core.text.compare import Agreement, compare_decisions
from pytest_chp.core.traces import ANSWER_SPAN, Trace


def answer_findings(golden: Golden, trace: Trace) -> list[Finding]:
    task, answer = golden.task, trace.answer or ""
    labels = {
        compare_decisions(accepted, answer, task.input, task.choices).label for accepted in golden.expected
    }
    if not labels or Agreement.SAME in labels:
        return []
    expected = " or ".join(map(quote, golden.expected))
    if Agreement.UNCERTAIN in labels:
        message = f"It is unclear whether the answer {quote(answer)} means {expected}."
        fix = "Give the golden `choices`, add this wording to `expected`, or have the agent answer briefly."
        return [Finding(Code.UNVERIFIABLE, ANSWER_SPAN, message, fix)]
    message = f"Expected {expected}, but the agent answered {quote(answer)}."
    fix = "Find the first step that goes wrong and correct the agent, or correct `expected` in the golden."
    return [Finding(Code.WRONG_ANSWER, ANSWER_SPAN, message, fix)]
