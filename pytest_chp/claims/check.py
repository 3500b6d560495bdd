"""The check that audits a run's claims, and turns the labels into findings."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from pytest_chp.claims.audit import Asked, questions_of
from pytest_chp.claims.judges.chat_judge import ChatJudge
from pytest_chp.claims.layers import MOST_NEW_WORDS, claim_of, exact_ruling, tempered
from pytest_chp.claims.novelty import Novelty, novelty_of
from pytest_chp.claims.retractions import is_retracted
from pytest_chp.claims.rulings import Estimator, Ruling
from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Case
from pytest_chp.core.claims import Claim, Support
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.plain import quote
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, FailureKind, Trace, Usage
from pytest_chp.text.language import is_english

MAX_FINDINGS = 10
"""Of one code on one task. The report marks every claim."""
MAX_CLAIMS = 10_000
_MOST_PREMISES = 12
_FEW_WORDS = 3
_PROMPTS = ("user", "system", "developer")
_LONGEST_INSTRUCTION = 600
"""A longer prompt is taken to hold a policy or a document."""


@dataclass(frozen=True, slots=True)
class _Unsupported:
    claim: Claim
    novelty: Novelty


class ClaimCheck:
    def __init__(self, settings: Settings, estimator: Estimator) -> None:
        self._estimator = estimator
        self._system = settings.system
        self._judged = settings.judge not in (None, "builtin")

    async def __call__(self, case: Case) -> list[Finding]:
        trace = case.clean.trace
        task = replace(case.golden.task, system=case.golden.task.system or self._system)
        asked = list(islice(questions_of(task, trace), MAX_CLAIMS + 1))
        findings = await self._findings(case, task, asked[:MAX_CLAIMS])
        return findings + [_too_many(first_left) for first_left in asked[MAX_CLAIMS:]]

    async def _findings(self, case: Case, task: Task, asked: list[Asked]) -> list[Finding]:
        trace = case.clean.trace
        try:
            estimator = ChatJudge(case.judge) if case.judge.is_named else self._estimator
            claims, unsupported = await self._audit(asked, case.result.usage, estimator)
        except RunFailed as error:
            ruled = zip(asked, _exact_rulings(asked), strict=True)
            case.result.claims = [claim_of(*each, ruling, True) for each, ruling in ruled if ruling]
            left = len(asked) - len(case.result.claims)
            return [*_contradictions(case.result.claims, trace), _unaudited(error, left)]
        case.result.claims = claims
        if not claims:
            return []
        case.result.scores["faithful_ratio"] = _supported(claims) / len(claims)
        shortfall = self._shortfall(claims, unsupported, _has_material(task, trace))
        return [*_contradictions(claims, trace), *shortfall]

    async def _audit(
        self, asked: list[Asked], usage: Usage, estimator: Estimator
    ) -> tuple[list[Claim], list[_Unsupported]]:
        """In order, because each supported claim is a premise for the next."""
        verdicts = await self._ask_judge(asked, usage, estimator) if self._judged else {}
        claims, unsupported = [], []
        premises: deque[str] = deque(maxlen=_MOST_PREMISES)
        follows_support = False
        for position, each in enumerate(asked):
            question = replace(each.question, premises=tuple(premises))
            exact, novelty = exact_ruling(question), None
            ruling = exact or verdicts.get(position)
            if ruling is None:
                (estimate,) = await self._estimator.estimate([question], usage)
                novelty = novelty_of(question)
                ruling = estimate if self._judged else tempered(estimate, novelty, follows_support)
            if follows_support := ruling.label is Support.SUPPORTED:
                premises.append(question.claim)
            claims.append(claim_of(*each, ruling, exact is not None))
            if ruling.label is Support.UNSUPPORTED:
                unsupported.append(_Unsupported(claims[-1], novelty or novelty_of(question)))
        return claims, unsupported

    async def _ask_judge(self, asked: list[Asked], usage: Usage, estimator: Estimator) -> dict[int, Ruling]:
        """A judge is slow, so it gets all that the exact checks leave open at once."""
        left = [position for position, ruling in enumerate(_exact_rulings(asked)) if ruling is None]
        rulings = await estimator.estimate([asked[n].question for n in left], usage) if left else []
        return dict(zip(left, rulings, strict=True))

    def _shortfall(
        self, claims: list[Claim], unsupported: list[_Unsupported], has_material: bool
    ) -> Iterator[Finding]:
        held = [each for each in unsupported if self._is_held_against(each, has_material)]
        if len(held) == 1 and not self._judged and _is_slight(held[0]):
            return
        if not held:
            return
        examples = "; ".join(f"{quote(each.claim.text)} ({each.claim.span_id})" for each in held[:3])
        supported, total = _supported(claims), len(claims)
        yield Finding(
            Code.UNSUPPORTED_CLAIMS,
            held[0].claim.span_id,
            f"The evidence supports {supported} of {total} claims ({supported / total:.2f}). "
            f"Nothing that the agent read says: {examples}.",
            "If the agent has a source, record it with `run.evidence` or `run.tool`, or in the golden's "
            "`evidence`. If not, tell it to state only what its sources say.",
            share=(total - len(held)) / total,
        )

    def _is_held_against(self, gap: _Unsupported, has_material: bool) -> bool:
        """The audit cannot see the agent's code or its general knowledge, so not every gap is a fault."""
        claim, novelty = gap.claim, gap.novelty
        if self._judged and has_material and not claim.exact:
            return True
        if not is_english(claim.text):
            return False
        if novelty.invented:
            return True
        if not has_material or novelty.is_working:
            return False
        return claim.exact or bool(novelty.names) or (novelty.share > MOST_NEW_WORDS and not novelty.judges)


def _supported(claims: list[Claim]) -> int:
    return sum(claim.label is Support.SUPPORTED for claim in claims)


def _is_slight(gap: _Unsupported) -> bool:
    """A few new words may be the agent's own for a field, as "still sealed" is for `opened: false`."""
    novelty = gap.novelty
    return not (gap.claim.exact or novelty.invented or novelty.names) and novelty.words <= _FEW_WORDS


def _exact_rulings(asked: list[Asked]) -> Iterator[Ruling | None]:
    premises: deque[str] = deque(maxlen=_MOST_PREMISES)
    # A memo only grows, so this pass must not show later evidence to the next one.
    memo: dict[object, Any] = {}
    for each in asked:
        ruling = exact_ruling(replace(each.question, premises=tuple(premises), memo=memo))
        if ruling and ruling.label is Support.SUPPORTED:
            premises.append(each.question.claim)
        yield ruling


def _has_material(task: Task, trace: Trace) -> bool:
    """Whether the agent was given more to go on than a question and an instruction."""
    read = [span for span in trace.spans if isinstance(span, Evidence)]
    return bool(
        task.facts
        or task.evidence
        or trace.tool_calls
        or len(task.system or "") > _LONGEST_INSTRUCTION
        or any(span.source not in _PROMPTS or len(span.text) > _LONGEST_INSTRUCTION for span in read)
    )


def _contradictions(claims: list[Claim], trace: Trace) -> Iterator[Finding]:
    reported: dict[bool, set[str]] = {True: set(), False: set()}
    for claim in claims:
        same_kind = reported[claim.exact]
        if claim.label is not Support.CONTRADICTED or claim.text in same_kind:
            continue
        if len(same_kind) < MAX_FINDINGS and not is_retracted(claim, trace):
            same_kind.add(claim.text)
            yield _contradiction(claim)


def _contradiction(claim: Claim) -> Finding:
    where = f" (see {claim.citations[0].span_id})" if claim.citations else ""
    reason = f"{claim.reason.rstrip('.')}{where}."
    if claim.exact:
        fix = "Make the agent state what its evidence says. If the evidence is what is wrong, correct that."
        return Finding(
            Code.CONTRADICTED_CLAIM, claim.span_id, f"{quote(claim.text, 200)} is false: {reason}", fix
        )
    message = f"{quote(claim.text, 200)} seems to be false (confidence {claim.confidence:.2f}). {reason}"
    fix = "This is an estimate: read the claim beside its evidence, and correct the agent if it is false."
    return Finding(Code.DISPUTED_CLAIM, claim.span_id, message, fix)


def _too_many(first_left: Asked) -> Finding:
    message = f"The run makes over {MAX_CLAIMS:,} claims. Those from here on were not audited."
    return Finding(Code.UNVERIFIABLE, first_left.span_id, message, "Split the task, or ask for less text.")


def _unaudited(error: RunFailed, count: int) -> Finding:
    failure = error.failure
    code = Code.CHECK_ERROR if failure.kind is FailureKind.ERROR else Code.BUDGET_EXCEEDED
    return Finding(
        code, ANSWER_SPAN, f"The judge left {count} of the claims unaudited: {failure.message}", failure.fix
    )
