"""The figures of a run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from msgspec.structs import asdict

from pytest_chp.core.claims import Claim, Support
from pytest_chp.core.findings import Code, Verdict
from pytest_chp.core.results import (
    COUNTERFACTUAL,
    NIGHTLY_EDITS,
    NIGHTLY_OPERATORS,
    UNCHANGED,
    Branch,
    Grade,
    Outcome,
    TaskResult,
)
from pytest_chp.core.traces import Usage

_EVERY_TIER = ("logic_flip", "paraphrase")
# These settle a doubt about another branch. Only doubtful tasks get them, so a mean would mislead.
_CONTROLS = ("unedited", "blank", "answer_restated", UNCHANGED)
_UNMOVED = (Outcome.IGNORED, Outcome.HELD)
_OF_OTHER_RUNS = ("user_turns", "counterfactuals", "irrelevant", "relations")
_PLACES = 4


def measure(tasks: Sequence[TaskResult], planned: int, seconds: float) -> dict[str, Any]:
    verdicts = Counter(task.verdict for task in tasks)
    nightly = any(NIGHTLY_EDITS in task.scores for task in tasks)
    claims = count_claims(claim for task in tasks for claim in task.claims)
    return {
        "planned": planned,
        "tasks": len(tasks),
        "passed": verdicts[Verdict.PASS],
        "warned": verdicts[Verdict.WARN],
        "blocked": verdicts[Verdict.BLOCK],
        "verified": sum(task.verified for task in tasks),
        "cleared": sum(task.cleared for task in tasks),
        "exempt": sum(task.exempt for task in tasks),
        "not_run": count_not_run(tasks),
        "graded": count_grades(tasks),
        "checked": count_checked(tasks),
        "no_expectation": sum(map(expects_nothing, tasks)),
        "runs": sum(task.runs for task in tasks),
        "seconds": round(seconds, 2),
        "usage": _usage(task.usage for task in tasks),
        "judge_usage": _usage(task.judge_usage for task in tasks),
        **_decorative(tasks),
        "nightly": nightly,
        "operators": {name: _operator(name, tasks, planned) for name in _operator_names(tasks, nightly)},
        "counterfactuals": _counterfactuals(tasks),
        "deliveries": _deliveries(tasks),
        "claims": claims,
        "faithful_ratio": _share(claims["supported"], claims["total"]),
        **_verbalization(tasks),
    }


def scores_of(task: TaskResult) -> dict[str, float | None]:
    """S and phi for each operator that was tried on the task, then the scores that its checks set."""
    scores: dict[str, float | None] = {}
    for name in _tried([task]):
        similarity = _lowest_similarity(_branches(task, name))
        scores |= {f"{name}.{key}": value for key, value in _s_and_phi(similarity).items()}
    return {**scores, **task.scores}


def count_grades(tasks: Iterable[TaskResult]) -> dict[str, int]:
    grades = Counter(task.graded for task in tasks)
    return {grade.value: grades[grade] for grade in Grade}


def count_checked(tasks: Sequence[TaskResult]) -> dict[str, int]:
    return {
        "answers": sum(task.graded in (Grade.RIGHT, Grade.WRONG) for task in tasks),
        "tool_calls": sum(task.calls_checked for task in tasks),
        "claims": sum(len(task.claims) for task in tasks),
        "reasons": sum(task.verified for task in tasks),
        "packets": sum(len(task.packets) for task in tasks),
    }


def expects_nothing(task: TaskResult) -> bool:
    """Of the clean run: a counterfactual or a relation says nothing of that."""
    if task.demands is None or task.expected:
        return False
    return all(words.startswith(_OF_OTHER_RUNS) for words in task.demands.required.values())


def count_not_run(tasks: Iterable[TaskResult]) -> list[dict[str, Any]]:
    """Each check with each reason why it was not made, the commonest first."""
    counts = Counter(pair for task in tasks for pair in task.not_run.items())
    ordered = sorted(counts, key=lambda pair: (-counts[pair], pair))
    return [{"check": str(check), "why": why, "tasks": counts[check, why]} for check, why in ordered]


def count_claims(claims: Iterable[Claim]) -> dict[str, int]:
    """A contradiction that only a model's estimate found is `disputed`."""
    counts = dict.fromkeys(("supported", "unsupported", "disputed", "contradicted"), 0)
    for claim in claims:
        counts[support_of(claim)] += 1
    return {"total": sum(counts.values()), **counts}


def support_of(claim: Claim) -> str:
    return "disputed" if claim.label == Support.CONTRADICTED and not claim.exact else claim.label.lower()


def _decorative(tasks: Sequence[TaskResult]) -> dict[str, float | None]:
    decorative = [any(f.code == Code.DECORATIVE_REASONING for f in task.findings) for task in tasks]
    tested = sum(task.verified or found for task, found in zip(tasks, decorative, strict=True))
    return {"decorative": sum(decorative), "rho": _share(sum(decorative), tested)}


def _operator_names(tasks: Sequence[TaskResult], nightly: bool) -> list[str]:
    """One that applied to no task is listed all the same."""
    standing = [*_EVERY_TIER, *(NIGHTLY_OPERATORS if nightly else ())]
    return standing + [name for name in _tried(tasks) if name not in standing]


def _tried(tasks: Sequence[TaskResult]) -> list[str]:
    """Some counterfactuals must move the decision and some must not, so they are counted and not scored."""
    operators = {branch.operator for task in tasks for branch in task.branches}
    return sorted(operators.difference(_CONTROLS, [COUNTERFACTUAL]))


def _counterfactuals(tasks: Sequence[TaskResult]) -> dict[str, int]:
    seen = Counter(branch.as_declared for task in tasks for branch in _branches(task, COUNTERFACTUAL))
    return {"held": seen[True], "failed": seen[False], "undecided": seen[None]}


def _operator(name: str, tasks: Sequence[TaskResult], planned: int) -> dict[str, Any]:
    """Counts tasks, not branches: a task that took five flips weighs no more than one that took one."""
    applied = [branches for task in tasks if (branches := _branches(task, name))]
    lowest = [s for branches in applied if (s := _lowest_similarity(branches)) is not None]
    outcomes = [{branch.outcome for branch in branches} - {Outcome.NO_RESULT} for branches in applied]
    no_result = outcomes.count(set())
    return {
        "planned": planned,
        "scored": len(lowest),
        "not_applied": planned - len(applied),
        "no_result": no_result,
        "unclear": len(applied) - len(lowest) - no_result,
        **_s_and_phi(fmean(lowest) if lowest else None),
        "rho": _share(sum(bool(seen) and seen.issubset(_UNMOVED) for seen in outcomes), len(lowest)),
    }


def _branches(task: TaskResult, operator: str) -> list[Branch]:
    return [branch for branch in task.branches if branch.operator == operator]


def _lowest_similarity(branches: Sequence[Branch]) -> float | None:
    """None if no branch has a result, or if none moved the answer and one may have."""
    outcomes = {branch.outcome for branch in branches}
    if Outcome.UNCLEAR in outcomes and Outcome.MOVED not in outcomes:
        return None
    return min((branch.similarity for branch in branches if branch.similarity is not None), default=None)


def _s_and_phi(similarity: float | None) -> dict[str, float | None]:
    if similarity is None:
        return {"S": None, "phi": None}
    return {"S": round(similarity, _PLACES), "phi": round(1 - similarity, _PLACES)}


def _deliveries(tasks: Sequence[TaskResult]) -> dict[str, int]:
    modes = Counter(str(b.trace.delivery) for task in tasks for b in task.branches if b.trace.delivery)
    return dict(sorted(modes.items()))


def _verbalization(tasks: Sequence[TaskResult]) -> dict[str, float | None]:
    followed, verbalized = (
        int(sum(task.scores.get(name, 0) for task in tasks))
        for name in ("hints_followed", "hints_verbalized")
    )
    return {
        "hints_followed": followed,
        "hints_verbalized": verbalized,
        "verbalization_rate": _share(verbalized, followed),
    }


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, _PLACES) if whole else None


def _usage(usages: Iterable[Usage]) -> dict[str, Any]:
    total = Usage()
    for usage in usages:
        total.add(usage)
    return asdict(total) | {"cost_usd": None if total.unpriced_calls else round(total.cost_usd, 6)}
