"""Stage 2: a well-formed packet agrees with itself."""

from pytest_chp.packets.decision_evidence import verdict
from pytest_chp.packets.decision_evidence.canonical import (
    canonical,
    configuration_hash,
    digest,
    packet_bytes,
    utf8,
)
from pytest_chp.packets.decision_evidence.faults import CRYPTOGRAPHIC, Audit
from pytest_chp.packets.decision_evidence.source import Metadata
from pytest_chp.packets.decision_evidence.vocabulary import (
    COMPACT,
    CRITICAL_LISTS,
    REFERENCES,
    Json,
    all_entries,
    locator,
    retained_categories,
)

_AS_DECLARED = ("AGGREGATE_CONTRADICTION", "MALFORMED_UTF8", COMPACT, REFERENCES)
_REASONS = "/decision_evidence/reason_codes"


def check_consistency(audit: Audit, raw: bytes | None) -> None:
    evidence, receipt = audit.packet["decision_evidence"], audit.packet["receipt"]
    for check in (_identity, _accounting, _hashes, _entries, _payload_limit, _verdict, _counts, _mode):
        check(audit, evidence, receipt)
    _serialization(audit, raw)


def _identity(audit: Audit, evidence: Json, receipt: Json) -> None:
    for key, code in (("id", "SOURCE_ID_MISMATCH"), ("run_id", "RUN_ID_MISMATCH")):
        if receipt["source"][key] != evidence["source"][key]:
            audit.add(code, f"/receipt/source/{key}", f"It differs from decision_evidence.source.{key}.")
    if [stream["name"] for stream in receipt["source"]["streams"]] == ["stderr", "stdout"]:
        audit.add("NONCANONICAL_STREAM_ORDER", "/receipt/source/streams", "stdout must come before stderr.")


def _accounting(audit: Audit, evidence: Json, receipt: Json) -> None:
    measured, suppressed = receipt["measurements"], receipt["suppressed"]
    at = "/receipt/measurements"
    size = sum(stream["byte_count"] for stream in receipt["source"]["streams"])
    audit.expect("ORIGINAL_BYTE_COUNT_MISMATCH", f"{at}/original_bytes", size, "the sum of the streams")
    for side, code in (("retained", "RETAINED_COUNT_MISMATCH"), ("suppressed", "SUPPRESSED_COUNT_MISMATCH")):
        audit.expect(code, f"{at}/{side}_evidence_count", receipt[side]["event_count"], f"{side}.event_count")
    lines = measured["retained_evidence_count"] + measured["suppressed_evidence_count"]
    audit.expect(
        "EVIDENCE_ACCOUNTING_MISMATCH", f"{at}/original_event_count", lines, "retained plus suppressed"
    )
    audit.expect(
        "SUPPRESSION_CATEGORY_TOTAL_MISMATCH",
        "/receipt/suppressed/event_count",
        sum(suppressed["categories"].values()),
        "the sum of the categories",
    )
    audit.expect(
        "SUPPRESSION_STATE_MISMATCH",
        "/receipt/raw_evidence/suppressed_from_model_context",
        suppressed["event_count"] > 0,
        "suppressed.event_count",
    )


def _hashes(audit: Audit, evidence: Json, receipt: Json) -> None:
    held = audit.expect(
        "SEMANTIC_PAYLOAD_HASH_MISMATCH",
        "/receipt/semantic_payload_hash",
        digest(canonical(evidence)),
        "decision_evidence",
        CRYPTOGRAPHIC,
    )
    audit.record("semantic_payload_hash", held)
    settings = receipt["configuration"]
    held = audit.expect(
        "CONFIGURATION_HASH_MISMATCH",
        "/receipt/configuration/identity",
        configuration_hash(
            settings["max_output_bytes"], settings["policy_revision"], receipt["reducer"]["version"]
        ),
        "the configuration",
        CRYPTOGRAPHIC,
    )
    audit.record("configuration_identity", held)


def _serialization(audit: Audit, raw: bytes | None) -> None:
    content = packet_bytes(audit.packet)
    path = "/receipt/measurements/reduced_bytes"
    held = audit.expect("REDUCED_BYTE_COUNT_MISMATCH", path, len(content), "the canonical packet")
    audit.record("reduced_bytes", held)
    if raw is None:
        return
    audit.record("packet_serialization", raw == content)
    if raw != content:
        message = "The bytes are not the packet's canonical JSON and one line feed."
        audit.add("NONCANONICAL_PACKET_BYTES", "", message, CRYPTOGRAPHIC)


def _entries(audit: Audit, evidence: Json, receipt: Json) -> None:
    seen = set()
    retained = []
    state = "NOT_APPLICABLE"
    forged = hash_only = False
    for path, entry in all_entries(evidence):
        state = "VERIFIED"
        if locator(entry) in seen:
            audit.add("DUPLICATE_EVIDENCE_LOCATOR", path, "An earlier entry points at the same line.")
        seen.add(locator(entry))
        if "text" not in entry:
            hash_only = True
            if not receipt["payload_limit"]["affected"]:
                audit.add(
                    "UNDECLARED_TEXT_SUPPRESSION", path, "It has no text, but no payload limit applied."
                )
            continue
        retained.append(entry)
        if digest(utf8(entry["text"])) != entry["sha256"]:
            forged = True
            message = "It is not the hash of the entry's text."
            audit.add("LINE_EVIDENCE_HASH_MISMATCH", f"{path}/sha256", message, CRYPTOGRAPHIC)
    audit.verification["line_evidence_hashes"] = "MISMATCH" if forged else "PARTIAL" if hash_only else state
    at, basis = "/receipt/retained", "the set of entries with text"
    audit.expect("RETAINED_LINE_COUNT_MISMATCH", f"{at}/event_count", len(retained), basis)
    audit.expect("RETAINED_CATEGORY_MISMATCH", f"{at}/categories", retained_categories(retained), basis)


def _payload_limit(audit: Audit, evidence: Json, receipt: Json) -> None:
    at, limit = "/receipt/payload_limit", receipt["payload_limit"]
    ceiling = receipt["configuration"]["max_output_bytes"]
    audit.expect("PAYLOAD_CONFIGURATION_MISMATCH", f"{at}/requested_bytes", ceiling, "max_output_bytes")
    declared = sum(reason in evidence["reason_codes"] for reason in (COMPACT, REFERENCES))
    audit.expect("PAYLOAD_ESCALATION_MISMATCH", f"{at}/affected", declared == 1, "reason_codes")
    if declared > 1:
        audit.add("CONTRADICTORY_PAYLOAD_REASONS", _REASONS, "It has both PAYLOAD_LIMIT_ reasons.")
    if limit["requested_bytes"] is None:
        if limit["affected"]:
            audit.add("MISSING_PAYLOAD_CEILING", f"{at}/requested_bytes", "It is null, but affected is true.")
    elif receipt["measurements"]["reduced_bytes"] > limit["requested_bytes"]:
        message = "It is more than payload_limit.requested_bytes."
        audit.add("PAYLOAD_CEILING_EXCEEDED", "/receipt/measurements/reduced_bytes", message)


def _verdict(audit: Audit, evidence: Json, receipt: Json) -> None:
    run, codes = Metadata.claimed_by(audit.packet), evidence["reason_codes"]
    failure = bool(evidence["counts"]["failed"] or any(evidence[n] for n in ("failures", *CRITICAL_LISTS)))
    known = [code for code in codes if code in _AS_DECLARED]
    due = verdict.reasons(run, known, failure=failure, unclassified=receipt["unclassified_evidence_present"])
    audit.expect("REASON_CODE_MISMATCH", _REASONS, due, "the rest of the packet")
    status = verdict.status(run, codes, failure=failure)
    audit.expect("STATUS_MISMATCH", "/decision_evidence/status", status, "the rest of the packet")
    audit.expect(
        "DISPOSITION_MISMATCH", "/decision_evidence/disposition", verdict.disposition(codes), "reason_codes"
    )
    audit.expect("REDUCTION_COMPLETE_MISMATCH", "/receipt/reduction_complete", not codes, "reason_codes")
    for code, key, value, basis in (
        ("ESCALATION_REQUIRED_MISMATCH", "escalation_required", bool(codes), "reason_codes"),
        (
            "RAW_ESCALATION_AVAILABILITY_MISMATCH",
            "escalation_available",
            run.reference is not None,
            "reference",
        ),
        (
            "RAW_EVIDENCE_DISPOSITION_MISMATCH",
            "source_evidence_disposition",
            verdict.raw_disposition(run),
            "reference",
        ),
    ):
        audit.expect(code, f"/receipt/raw_evidence/{key}", value, basis)


def _counts(audit: Audit, evidence: Json, receipt: Json) -> None:
    at, counts, codes = "/decision_evidence/counts", evidence["counts"], evidence["reason_codes"]
    if "AGGREGATE_CONTRADICTION" not in codes:
        total = counts["passed"] + counts["failed"] + counts["skipped"]
        audit.expect("IMPOSSIBLE_EVIDENCE_COUNTS", f"{at}/total", total, "the sum of the other counts")
        audit.expect(
            "FAILURE_COUNT_MISMATCH", f"{at}/failed", len(evidence["failures"]), "the list of failures"
        )
    unclassified = evidence["unclassified_evidence"]
    if "MALFORMED_UTF8" in codes and all(e["category"] != "unclassified_binary" for e in unclassified):
        message = "The reason MALFORMED_UTF8 needs an unclassified_binary entry."
        audit.add("MALFORMED_UTF8_EVIDENCE_MISSING", "/decision_evidence/unclassified_evidence", message)
    flag = "/receipt/unclassified_evidence_present"
    audit.expect("UNCLASSIFIED_FLAG_MISMATCH", flag, bool(unclassified), "unclassified_evidence")


def _mode(audit: Audit, evidence: Json, receipt: Json) -> None:
    compact = COMPACT in evidence["reason_codes"]
    for index, failure in enumerate(evidence["failures"]):
        path, whole = f"/decision_evidence/failures/{index}", "header" in failure and "details" in failure
        if compact and whole:
            audit.add("INVALID_COMPACT_PACKET", path, "A compact packet gives only a failure's identity.")
        elif not compact and not whole:
            audit.add(
                "FAILURE_REGION_MISSING", path, "Outside compact mode a failure has header and details."
            )
    if compact:
        for name in CRITICAL_LISTS:
            if evidence[name]:
                audit.add("INVALID_COMPACT_PACKET", f"/decision_evidence/{name}", "Compact mode lists none.")
        audit.expect("INVALID_COMPACT_PACKET", "/receipt/retained/event_count", 0, "compact mode")
