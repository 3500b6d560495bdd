"""Stage 3: a well-formed packet agrees with the bytes that it was reduced from."""

from collections import Counter

from pytest_chp.packets.decision_evidence.canonical import digest, input_hash
from pytest_chp.packets.decision_evidence.faults import CRYPTOGRAPHIC, Audit
from pytest_chp.packets.decision_evidence.source import Metadata, Source
from pytest_chp.packets.decision_evidence.tap import Line, Output
from pytest_chp.packets.decision_evidence.verdict import reasons_from_output
from pytest_chp.packets.decision_evidence.vocabulary import (
    COMPACT,
    CRITICAL_LISTS,
    REFERENCES,
    Json,
    all_entries,
    failure_entries,
    locator,
)

_SOURCE = "the source"
_METADATA = {
    "operation_id": "/operation_id",
    "id": "/decision_evidence/source/id",
    "run_id": "/decision_evidence/source/run_id",
    "reference": "/receipt/raw_evidence/reference",
    "exit_code": "/decision_evidence/process/exit_code",
    "duration_ms": "/decision_evidence/process/duration_ms",
    "interrupted": "/decision_evidence/process/interrupted",
}


def check_provenance(audit: Audit, source: Source) -> None:
    evidence, output = audit.packet["decision_evidence"], Output(source.streams)
    _receipt(audit, source)
    _lines(audit, evidence, output)
    before = len(audit.faults)
    for check in (_summary, _locators, _suppression):
        check(audit, evidence, output)
    audit.record("source_accounting", len(audit.faults) == before)


def _receipt(audit: Audit, source: Source) -> None:
    real_hash = input_hash(source.streams)
    held = audit.expect("INPUT_HASH_MISMATCH", "/receipt/input_hash", real_hash, _SOURCE, CRYPTOGRAPHIC)
    audit.record("input_hash", held)
    real = [(name, len(content)) for name, content in source.streams.items()]
    if real != [(s["name"], s["byte_count"]) for s in audit.packet["receipt"]["source"]["streams"]]:
        sizes = " and ".join(f"{size} bytes of {name}" for name, size in real)
        audit.add("SOURCE_STREAM_RECEIPT_MISMATCH", "/receipt/source/streams", f"The source has {sizes}.")
    if source.metadata is not None:
        claimed = Metadata.claimed_by(audit.packet)
        for field, path in _METADATA.items():
            if getattr(claimed, field) != getattr(source.metadata, field):
                audit.add("SOURCE_METADATA_MISMATCH", path, "It differs from the source input's.")


def _lines(audit: Audit, evidence: Json, output: Output) -> None:
    entries = list(all_entries(evidence))
    if not entries:
        return
    lines = {(line.stream, line.number): line for line in output.lines}
    # Many entries may point at one long line, which is then hashed only once.
    described = {
        place: _described(lines[place]) for place in {locator(e) for _, e in entries} if place in lines
    }
    held = True
    for path, entry in entries:
        real = described.get(locator(entry))
        if real is None:
            message = "The source has no such line."
        elif wrong := [key for key, value in real.items() if entry.get(key, value) != value]:
            message = f"The source's line has another {', '.join(wrong)}."
        else:
            continue
        held = False
        audit.add("SOURCE_LINE_MISMATCH", path, message, CRYPTOGRAPHIC)
    audit.record("line_evidence_hashes", held)


def _described(line: Line) -> Json:
    raw = line.text.encode()
    return {"category": line.category, "sha256": digest(raw), "text": line.text, "byte_count": len(raw)}


def _summary(audit: Audit, evidence: Json, output: Output) -> None:
    for key, count in output.counts.items():
        audit.expect("SOURCE_AGGREGATE_MISMATCH", f"/decision_evidence/counts/{key}", count, _SOURCE)
    payload_reasons = [code for code in evidence["reason_codes"] if code in (COMPACT, REFERENCES)]
    reasons = reasons_from_output(Metadata.claimed_by(audit.packet), output, payload_reasons)
    audit.expect("SOURCE_REASON_MISMATCH", "/decision_evidence/reason_codes", reasons, _SOURCE)
    unclassified = bool(output.lists["unclassified_evidence"])
    audit.expect(
        "SOURCE_UNCLASSIFIED_MISMATCH", "/receipt/unclassified_evidence_present", unclassified, _SOURCE
    )
    path = "/receipt/measurements/original_event_count"
    audit.expect("SOURCE_EVENT_COUNT_MISMATCH", path, len(output.lines), _SOURCE)
    if [f["identity"] for f in evidence["failures"]] != [f.identity for f in output.failures]:
        message = (
            f"These are not the names of the source's failed tests, in order. It has {len(output.failures)}."
        )
        audit.add("SOURCE_FAILURE_IDENTITY_MISMATCH", "/decision_evidence/failures", message)


def _locators(audit: Audit, evidence: Json, output: Output) -> None:
    lists = {name: (evidence[name], lines) for name, lines in output.lists.items()}
    lists["failures"] = (
        [entry for _, entry in failure_entries(evidence)],
        [line for failure in output.failures for line in (failure.header, *failure.details)],
    )
    dropped = ("failures", *CRITICAL_LISTS) if COMPACT in evidence["reason_codes"] else ()
    for name, (entries, lines) in lists.items():
        if name not in dropped and [*map(locator, entries)] != [(line.stream, line.number) for line in lines]:
            message = (
                f"The entries must point at the source's lines of this kind, in order. It has {len(lines)}."
            )
            audit.add("SOURCE_EVIDENCE_LOCATOR_MISMATCH", f"/decision_evidence/{name}", message)


def _suppression(audit: Audit, evidence: Json, output: Output) -> None:
    retained = {locator(entry) for _, entry in all_entries(evidence) if "text" in entry}
    suppressed = Counter(line.category for line in output.lines if (line.stream, line.number) not in retained)
    for path, value in (
        ("retained/event_count", len(output.lines) - suppressed.total()),
        ("suppressed/event_count", suppressed.total()),
        ("suppressed/categories", dict(suppressed)),
    ):
        audit.expect("SOURCE_SUPPRESSION_ACCOUNTING_MISMATCH", f"/receipt/{path}", value, _SOURCE)
