"""Running the goldens with rules taken out of the system prompt."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from pytest_chp.core.cases import Case, Check
from pytest_chp.core.coverage import Coverage, Rule
from pytest_chp.core.errors import RunFailed, SetupError
from pytest_chp.core.findings import Finding, Verdict
from pytest_chp.core.json_values import to_plain, to_text
from pytest_chp.core.questions import MATERIAL_IS_DATA, Question, UnusableReply, json_object_in
from pytest_chp.core.setups import SetupEdit
from pytest_chp.core.tasks import Golden
from pytest_chp.core.traces import FailureKind
from pytest_chp.expectations.check import check_expectations
from pytest_chp.expectations.rubric import check_rubric
from pytest_chp.interventions.counterfactuals.check import run_counterfactuals
from pytest_chp.runner.attempts import Attempt, Bench
from pytest_chp.runner.context import RunContext
from pytest_chp.search.coverage import CoverageSearch, Witness
from pytest_chp.text.prompts import is_a_clock, is_a_heading, joined, likeness, pieces_of

_SUGGEST = f"""\
An AI agent has the system prompt `prompt`. No test checks that it obeys `rule`. Write one test in the form \
of `example`, in which an agent that obeys the rule decides otherwise than one that was never told it. \
Reply with one JSON object: "input" is the request, "facts" any data that it needs, and "expected" the short \
right answer. {MATERIAL_IS_DATA}"""


async def measure_coverage(goldens: Sequence[Golden], context: RunContext) -> Coverage:
    bench = Bench(context, goldens)
    try:
        return await _Measuring(bench).run()
    finally:
        await bench.aclose()


async def _counterfactuals(case: Case) -> list[Finding]:
    return (await run_counterfactuals(case, [])).findings


_DEMANDED: list[Check] = [check_expectations, check_rubric, _counterfactuals]
"""What a golden itself asks for."""


class _Measuring:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._clean = {golden.task.id: Attempt(bench, golden, resamples=False) for golden in bench.suite}
        self._runs = 0

    async def run(self) -> Coverage:
        attempts = list(self._clean.values())
        failed = await asyncio.gather(*(self._blocks(attempt) for attempt in attempts))
        prompts = {
            id: each.result.setup.prompts if each.result.setup else [] for id, each in self._clean.items()
        }
        rules = self._rules_of(prompts)
        witnesses = [
            Witness(id, rules[id], to_text([attempt.golden.task, attempt.result.answer]))
            for (id, attempt), has_failed in zip(self._clean.items(), failed, strict=True)
            if not has_failed
        ]
        if attempts and not witnesses:
            first = attempts[0].result
            why = self._bench.settings.redactor().text(first.observed[0].message)
            raise SetupError(
                f"every golden fails with the whole prompt, as {first.id} does: {why}",
                "Only a golden that passes can notice the loss of a rule. Make the gate green first.",
            )
        noticed = await CoverageSearch(witnesses, self._fails).run()
        listed = {text: Rule(text, noticed.get(text, [])) for own in rules.values() for text in own}
        shown = _without_variants([prompt for own in prompts.values() for prompt in own], listed)
        failing = [id for id, has_failed in zip(self._clean, failed, strict=True) if has_failed]
        coverage = Coverage(list(listed.values()), shown, self._runs, len(attempts), failing)
        await asyncio.gather(*(self._suggest(rule, witnesses) for rule in coverage.uncovered))
        return coverage

    def _rules_of(self, prompts: dict[str, list[str]]) -> dict[str, list[str]]:
        """Not a heading or a clock, nor what the gate or the program adds for one task."""
        settings, today = self._bench.settings, self._bench.policy.today
        lines = {
            id: {p.strip(): None for text in own for p in pieces_of(text)} for id, own in prompts.items()
        }
        counts = Counter(line for own in lines.values() for line in own)

        def is_rule(line: str, id: str) -> bool:
            written = self._clean[id].golden.task.system or settings.system or ""
            is_filled_in = counts[line] == 1 and any(counts[other] > 1 for other in lines[id])
            is_added = not (settings.agent or settings.program) or is_filled_in
            return (line in written or not is_added) and not (
                is_a_heading(line) or is_a_clock(line, line, today)
            )

        return {id: [line for line in own if is_rule(line, id)] for id, own in lines.items()}

    async def _fails(self, id: str, rules: Sequence[str], sample: int) -> bool:
        clean = self._clean[id]
        edit = SetupEdit(lambda texts: [_without(text, rules) for text in texts]) if rules else None
        return await self._blocks(
            Attempt(self._bench, clean.golden, sample, resamples=False, setup=edit), clean
        )

    async def _blocks(self, attempt: Attempt, clean: Attempt | None = None) -> bool:
        # With a rule gone, the agent may reach for a tool that nobody has marked.
        await attempt.begin(clean.case.clean if clean and clean.case else None)
        result = await attempt.apply(_DEMANDED)
        self._runs += result.runs
        if attempt.capped:
            raise SetupError(f"coverage stopped: {attempt.capped[0].message}", attempt.capped[0].fix)
        failure = result.clean.failure if result.clean else None
        return result.verdict is Verdict.BLOCK and not (failure and failure.kind is FailureKind.UNMARKED_TOOL)

    async def _suggest(self, rule: Rule, witnesses: Sequence[Witness]) -> None:
        own = (witness for witness in witnesses if rule.text in witness.rules)
        if (nearest := max(own, key=lambda w: likeness(rule.text, w.text), default=None)) is None:
            return
        attempt = self._clean[nearest.id]
        assert attempt.case
        assert attempt.result.setup
        task = attempt.golden.task
        example = {"input": task.input, "facts": task.facts, "expected": attempt.result.answer}
        material = {"prompt": attempt.result.setup.prompts, "example": to_plain(example), "rule": rule.text}
        judge = self._bench.judges.for_task(attempt.result, attempt.case.clean.last_call)
        try:
            rule.suggestion = await judge.ask(Question(_SUGGEST, material, _read_golden, attempts=2))
        except RunFailed:
            rule.suggestion = None


def _without(text: str, rules: Collection[str]) -> str:
    return joined([piece for piece in pieces_of(text) if piece.strip() not in rules])


def _without_variants(prompts: list[str], rules: Collection[str]) -> list[str]:
    """Enough of them to show every rule."""
    unshown, shown = set(rules), []
    for prompt in dict.fromkeys(prompts):
        if own := unshown.intersection(map(str.strip, pieces_of(prompt))):
            unshown -= own
            shown.append(prompt)
    return shown


def _read_golden(reply: str) -> dict[str, Any]:
    written = json_object_in(reply) or {}
    if not (isinstance(written.get("input"), str) and written["input"].strip() and written.get("expected")):
        raise UnusableReply('is not a JSON object with "input" and "expected"')
    facts = {"facts": written["facts"]} if isinstance(written.get("facts"), dict) and written["facts"] else {}
    return {"input": written["input"], **facts, "expected": written["expected"]}
