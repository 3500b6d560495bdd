"""Reducing a test run's output to a packet."""

from collections import Counter
from collections.abc import Mapping

from pytest_chp.packets.decision_evidence import verdict
from pytest_chp.packets.decision_evidence import vocabulary as v
from pytest_chp.packets.decision_evidence.canonical import (
    canonical,
    configuration_hash,
    digest,
    input_hash,
    packet_bytes,
)
from pytest_chp.packets.decision_evidence.source import Metadata, Source, UnusableSource, read_source
from pytest_chp.packets.decision_evidence.tap import Failure, Line, Output
from pytest_chp.packets.decision_evidence.vocabulary import all_entries, retained_categories
from pytest_chp.packets.reading import Unreadable, read


def reduce_test_run(
    source: Mapping[str, object] | str | bytes, *, max_output_bytes: int | None = None
) -> bytes:
    """The Decision Evidence packet of a test run, as the bytes to hand on.

    `source` is a source input, parsed or as JSON, or the run's raw output. Raises ValueError if it is
    unusable, or if no valid packet fits in `max_output_bytes`.
    """
    if max_output_bytes is not None and not v.is_integer(max_output_bytes, least=1):
        raise ValueError("max_output_bytes must be an integer from 1 to 2^53-1, or None.")
    try:
        material = read_source(read(source))
    except (Unreadable, UnusableSource) as error:
        raise ValueError(f"INVALID_SOURCE_MATERIAL: {error}") from None
    output = Output(material.streams)
    _require_usable_counts(output)
    sizes = []
    for mode in _modes(output):
        content = _sealed(_packet(material, output, mode, max_output_bytes))
        if max_output_bytes is None or len(content) <= max_output_bytes:
            _require_readable(content)
            return content
        sizes.append(len(content))
    raise ValueError(
        f"PAYLOAD_CEILING_TOO_SMALL: the smallest valid packet takes {min(sizes)} bytes, "
        f"and max_output_bytes is {max_output_bytes}. Raise it."
    )


def _require_usable_counts(output: Output) -> None:
    counts = output.counts
    if max(counts.values()) > v.MAX_COUNT:
        raise ValueError("INVALID_MEASUREMENT: the output's summary counts more than 2^53-1 tests.")
    seen = counts["passed"] + counts["failed"] + counts["skipped"]
    if seen != counts["total"] and not output.contradicts_itself:
        raise ValueError(
            f"IMPOSSIBLE_EVIDENCE_COUNTS: the output's summary covers {counts['total']} of its {seen} tests, "
            "which no valid packet can state. Have the runner print `# tests N` too."
        )


def _require_readable(content: bytes) -> None:
    try:
        read(content)
    except Unreadable as error:
        raise ValueError(f"The packet could not be checked: {error}. Set a lower max_output_bytes.") from None


def _modes(output: Output) -> list[str | None]:
    """Fullest first, each named by the reason that it declares."""
    # Compact mode drops fatal errors and timeouts. With no failed test, its status would have no grounds.
    if output.shows_failure and not (output.failures or output.counts["failed"]):
        return [None, v.REFERENCES]
    return [None, v.REFERENCES, v.COMPACT]


def _packet(source: Source, output: Output, mode: str | None, ceiling: int | None) -> v.Json:
    run = source.metadata or Metadata()
    evidence = _evidence(run, output, mode)
    retained = [entry for _, entry in all_entries(evidence) if "text" in entry]
    suppressed = output.categories - Counter(entry["category"] for entry in retained)
    version = v.REDUCER_VERSIONS[0]
    receipt = {
        "receipt_version": 1,
        "reducer": {"name": v.REDUCER, "version": version},
        "configuration": {
            "identity": configuration_hash(ceiling, v.POLICY, version),
            "max_output_bytes": ceiling,
            "policy_revision": v.POLICY,
        },
        "input_hash": input_hash(source.streams),
        "semantic_payload_hash": digest(canonical(evidence)),
        "measurements": {
            "original_bytes": sum(map(len, source.streams.values())),
            "original_event_count": len(output.lines),
            "reduced_bytes": 0,
            "retained_evidence_count": len(retained),
            "suppressed_evidence_count": suppressed.total(),
        },
        "payload_limit": {"affected": mode is not None, "honored": True, "requested_bytes": ceiling},
        "raw_evidence": {
            "destroyed_by_reducer": False,
            "escalation_available": run.reference is not None,
            "escalation_required": bool(evidence["reason_codes"]),
            "reference": run.reference,
            "source_evidence_disposition": verdict.raw_disposition(run),
            "suppressed_from_model_context": bool(suppressed),
        },
        "reduction_complete": not evidence["reason_codes"],
        "unclassified_evidence_present": bool(evidence["unclassified_evidence"]),
        "retained": {"categories": retained_categories(retained), "event_count": len(retained)},
        "suppressed": {"categories": suppressed, "event_count": suppressed.total()},
        "source": {
            **evidence["source"],
            "protocol_version": v.SOURCE_VERSION,
            "streams": [{"name": name, "byte_count": len(data)} for name, data in source.streams.items()],
        },
    }
    return {
        "protocol_version": v.PACKET_VERSION,
        "operation_id": run.operation_id,
        "decision_evidence": evidence,
        "receipt": receipt,
    }


def _evidence(run: Metadata, output: Output, mode: str | None) -> v.Json:
    reasons = verdict.reasons_from_output(run, output, [mode] if mode else [])
    evidence = {
        "counts": output.counts,
        "status": verdict.status(run, reasons, failure=output.shows_failure),
        "disposition": verdict.disposition(reasons),
        "reason_codes": reasons,
        "process": {
            "duration_ms": run.duration_ms,
            "exit_code": run.exit_code,
            "interrupted": run.interrupted,
        },
        "source": {"id": run.id, "run_id": run.run_id},
        "failures": [_failure(failure, mode) for failure in output.failures],
    }
    for name, lines in output.lists.items():
        if name in v.CRITICAL_LISTS:
            evidence[name] = [] if mode == v.COMPACT else [_entry(line) for line in lines]
        else:
            evidence[name] = [_entry(line, with_text=mode is None) for line in lines]
    return evidence


def _failure(failure: Failure, mode: str | None) -> v.Json:
    if mode == v.COMPACT:
        return {"identity": failure.identity}
    details = [_entry(line) for line in failure.details]
    return {"identity": failure.identity, "header": _entry(failure.header), "details": details}


def _entry(line: Line, with_text: bool = True) -> v.Json:
    raw = line.text.encode()
    entry = {"category": line.category, "stream": line.stream, "line": line.number, "sha256": digest(raw)}
    return {**entry, "text": line.text} if with_text else {**entry, "byte_count": len(raw)}


def _sealed(packet: v.Json) -> bytes:
    """The packet's bytes, which state their own length."""
    measurements = packet["receipt"]["measurements"]
    while len(content := packet_bytes(packet)) != measurements["reduced_bytes"]:
        measurements["reduced_bytes"] = len(content)
    return content
