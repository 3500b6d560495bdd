"""Whether a decision was taken up before."""

import re
from collections.abc import Iterable

from pytest_chp.packets.consensus.records import ContextCheck
from pytest_chp.packets.decisions.inputs import Proposal
from pytest_chp.packets.decisions.registry import Stored

SHARED_KEYWORDS = 3
_COMMON = {"with", "this", "that", "from", "into", "should", "would", "could", "team", "quarter"}


def check_context(proposal: Proposal, earlier: Iterable[Stored]) -> ContextCheck:
    related = [case for case in earlier if _is_related(proposal.dossier.core_problem.lower(), case)]
    repeated = any(str(case["title"]).lower() == proposal.title.lower() for case in related)
    return ContextCheck(
        memory_tools="AVAILABLE",
        prior_sessions_count=len(related),
        prior_lock_versions=["chp-v1"] if related else [],
        related_locks=[str(case["title"]) for case in related if case.get("status") == "LOCKED"],
        assessment="DUPLICATE" if repeated else "RELATED" if related else "SPARSE",
        action="HALT_DUPLICATE" if repeated else "AUTO_POPULATE" if related else "PROCEED",
    )


def _is_related(problem: str, case: Stored) -> bool:
    dossier = case.get("dossier")
    earlier_problem = dossier.get("core_problem", "") if isinstance(dossier, dict) else ""
    text = f"{case['title']} {case['domain']} {earlier_problem}".lower()
    return problem in text or len(_keywords(problem) & _keywords(text)) >= SHARED_KEYWORDS


def _keywords(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{4,}", text)) - _COMMON
