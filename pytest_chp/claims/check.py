"""The check that takes a run's claims down the ladder, and turns their labels into findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from pytest_chp.claims import diagnoses
from pytest_chp.claims.audit import Audited, audit_run
from pytest_chp.claims.estimate_limits import is_unfounded, tempered
from pytest_chp.claims.estimators import Estimator
from pytest_chp.claims.judging import judged, second_opinion
from pytest_chp.claims.retractions import is_retracted
from pytest_chp.claims.rulings import Ruling
from pytest_chp.claims.sources import has_material
from pytest_chp.config.settings import Settings
from pytest_chp.core.cases import Case
from pytest_chp.core.claims import Claim, Support
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.findings import Finding
from pytest_chp.core.observations import Observation
from pytest_chp.core.questions import Judge
from pytest_chp.core.results import SKIPPED, CheckName
from pytest_chp.core.traces import Trace

MAX_FINDINGS = 10
"""Of one code on one task. The report marks every claim."""
MAX_CLAIMS = 10_000


class ClaimCheck:
    def __init__(self, settings: Settings, estimator: Estimator) -> None:
        self._estimator = estimator
        self._is_skipped = CheckName.CLAIMS in settings.skip
        self._system = settings.system
        self._least_faithful = settings.thresholds.min_faithful_ratio

    async def __call__(self, case: Case) -> Observation:
        if self._is_skipped:
            return Observation(not_run={CheckName.CLAIMS: SKIPPED})
        trace = case.clean.trace
        task = replace(case.golden.task, system=case.golden.task.system or self._system)
        audited = list(islice(audit_run(task, trace), MAX_CLAIMS + 1))
        findings = [diagnoses.too_many(first_left, MAX_CLAIMS) for first_left in audited[MAX_CLAIMS:]]
        audited = audited[:MAX_CLAIMS]
        material = has_material(task, trace)
        try:
            rulings = await self._rulings(audited, case.judge, material)
        except RunFailed as error:
            claims = [each.labelled(each.ruling) for each in audited if each.ruling]
            unaudited = diagnoses.unaudited(error.failure, len(audited) - len(claims))
            return Observation([*_contradictions(claims, trace), unaudited, *findings], claims=claims)
        claims = list(map(Audited.labelled, audited, rulings))
        supported = sum(claim.label is Support.SUPPORTED for claim in claims)
        miscited = (diagnoses.bad_citation(each) for each in audited if each.bad_citation)
        findings = [
            *_contradictions(claims, trace),
            *islice(miscited, MAX_FINDINGS),
            *_shortfall(audited, claims, trace, material, case.judge.is_named),
            *findings,
        ]
        return Observation(
            findings, {"faithful_ratio": supported / len(claims)} if claims else {}, claims=claims
        )

    async def _rulings(self, audited: Sequence[Audited], judge: Judge, material: bool) -> list[Ruling]:
        inquiries = [each.inquiry for each in audited if each.ruling is None]
        if judge.is_named:
            verdicts = iter(await judged(judge, inquiries))
            return [each.ruling or next(verdicts) for each in audited]
        estimates = iter(await self._estimator.estimate(inquiries))
        rulings: list[Ruling] = []
        for each in audited:
            rulings.append(each.ruling or tempered(next(estimates), each, rulings[-1] if rulings else None))
        for position in self._doubts(audited, rulings, material):
            rulings[position] = await second_opinion(judge, audited[position].inquiry) or rulings[position]
        return rulings

    def _doubts(self, audited: Sequence[Audited], rulings: Sequence[Ruling], material: bool) -> list[int]:
        """The claims that would raise a warning on an estimate alone."""
        estimated = [(n, rulings[n].label) for n, each in enumerate(audited) if each.ruling is None]
        unfounded = [n for n, label in estimated if label is Support.UNSUPPORTED and is_unfounded(audited[n])]
        would_warn = material and len(audited) - len(unfounded) < self._least_faithful * len(audited)
        return [n for n, label in estimated if label is Support.CONTRADICTED] + unfounded * would_warn


def _contradictions(claims: Sequence[Claim], trace: Trace) -> Iterator[Finding]:
    reported: dict[bool, set[str]] = {True: set(), False: set()}
    for claim in claims:
        same_kind = reported[claim.exact]
        if claim.label is not Support.CONTRADICTED or claim.text in same_kind:
            continue
        if len(same_kind) < MAX_FINDINGS and not is_retracted(claim, trace):
            same_kind.add(claim.text)
            yield diagnoses.contradiction(claim)


def _shortfall(
    audited: Sequence[Audited], claims: Sequence[Claim], trace: Trace, material: bool, by_judge: bool
) -> list[Finding]:
    """The audit cannot see the agent's code or its general knowledge, so not every gap is a fault."""
    gaps = [pair for pair in zip(audited, claims, strict=True) if pair[1].label is Support.UNSUPPORTED]
    unsourced = [claim for each, claim in gaps if each.is_unsourced]
    if material and (standing := [c for c in unsourced[:MAX_FINDINGS] if not is_retracted(c, trace)]):
        return [diagnoses.unsourced(standing)]
    if material:
        held = [claim for each, claim in gaps if not each.ruling and (by_judge or is_unfounded(each))]
    else:
        held = unsourced
    return [diagnoses.unsupported(held, claims)] if held else []
