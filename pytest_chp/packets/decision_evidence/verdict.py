"""Why the raw evidence is needed, and the status that follows."""

from collections.abc import Collection

from pytest_chp.packets.decision_evidence.source import Metadata
from pytest_chp.packets.decision_evidence.tap import Output
from pytest_chp.packets.decision_evidence.vocabulary import DOUBTS


def reasons(run: Metadata, known: Collection[str], *, failure: bool, unclassified: bool) -> list[str]:
    """`known` are the reasons that do not follow from the other arguments."""
    applies = {
        "EXIT_STATUS_MISSING": run.exit_code is None,
        "INTERRUPTED_OUTPUT": run.interrupted,
        "NONZERO_EXIT_WITHOUT_RECOGNIZED_FAILURE": bool(run.exit_code) and not failure,
        "OPERATION_ID_MISSING": run.operation_id is None,
        "RAW_EVIDENCE_REFERENCE_MISSING": run.reference is None,
        "SOURCE_IDENTITY_MISSING": run.id is None,
        "UNCLASSIFIED_EVIDENCE": unclassified,
    }
    return sorted({*known, *(reason for reason, present in applies.items() if present)})


def reasons_from_output(run: Metadata, output: Output, payload_reasons: Collection[str]) -> list[str]:
    known = list(payload_reasons)
    if output.contradicts_itself:
        known.append("AGGREGATE_CONTRADICTION")
    if output.categories["unclassified_binary"]:
        known.append("MALFORMED_UTF8")
    unclassified = bool(output.lists["unclassified_evidence"])
    return reasons(run, known, failure=output.shows_failure, unclassified=unclassified)


def status(run: Metadata, codes: Collection[str], *, failure: bool) -> str:
    if failure or run.exit_code:
        return "failed"
    return "indeterminate" if any(code in DOUBTS for code in codes) else "passed"


def disposition(codes: Collection[str]) -> str:
    return "NEEDS_RAW_EVIDENCE" if codes else "SUFFICIENT"


def raw_disposition(run: Metadata) -> str:
    return "PRESERVATION_UNCONFIRMED" if run.reference is None else "CALLER_REFERENCE_SUPPLIED"
