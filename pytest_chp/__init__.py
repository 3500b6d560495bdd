"""A merge gate for LLM agents. The names in `__all__` and in `hooks` are public; the rest is internal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_chp.agents.langgraph import from_langgraph
    from pytest_chp.agents.python.run import Run
    from pytest_chp.claims.single_claim import audit_claim
    from pytest_chp.core.tasks import Task
    from pytest_chp.packets.checking import check_packet
    from pytest_chp.packets.cmchp.producer import compress_context, expand_context, probe_context
    from pytest_chp.packets.decision_evidence.reducer import reduce_test_run
    from pytest_chp.packets.deliberation.decisions import Decisions
    from pytest_chp.packets.ledgers.opening import open_ledger
    from pytest_chp.packets.manifest.pii_rules import PiiRules
    from pytest_chp.packets.selection.drafting import draft_manifest
    from pytest_chp.packets.selection.events import TokenSavings
    from pytest_chp.packets.selection.selector import ContextSelector
    from pytest_chp.text.answers.compare import compare_answers

__all__ = [
    "ContextSelector",
    "Decisions",
    "PiiRules",
    "Run",
    "Task",
    "TokenSavings",
    "audit_claim",
    "check_packet",
    "compare_answers",
    "compress_context",
    "draft_manifest",
    "expand_context",
    "from_langgraph",
    "open_ledger",
    "probe_context",
    "reduce_test_run",
]

# Every pytest run imports this package, so nothing is loaded until it is asked for.
_HOMES = {
    "ContextSelector": "packets.selection.selector",
    "PiiRules": "packets.manifest.pii_rules",
    "TokenSavings": "packets.selection.events",
    "draft_manifest": "packets.selection.drafting",
    "open_ledger": "packets.ledgers.opening",
    "Run": "agents.python.run",
    "Decisions": "packets.deliberation.decisions",
    "Task": "core.tasks",
    "audit_claim": "claims.single_claim",
    "check_packet": "packets.checking",
    "compare_answers": "text.answers.compare",
    "compress_context": "packets.cmchp.producer",
    "expand_context": "packets.cmchp.producer",
    "probe_context": "packets.cmchp.producer",
    "from_langgraph": "agents.langgraph",
    "reduce_test_run": "packets.decision_evidence.reducer",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
