"""`chp packet check`: one packet, outside the gate."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

import msgspec

from pytest_chp.core.json_values import to_plain
from pytest_chp.core.packets import MAX_BYTES, PacketCheck
from pytest_chp.files.atomic import write_atomically
from pytest_chp.packets.checking import BUILT_IN, check_with
from pytest_chp.packets.decision_evidence.vocabulary import NAME as DECISION_EVIDENCE
from pytest_chp.packets.reading import UNREADABLE_RULES, Unreadable, read
from pytest_chp.privacy.pii import redact
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.report.display import counted, shown

FORMAT = 1
VALID, INVALID, UNREADABLE = range(3)
_LINE_LIMIT = 2000


def configure(parser: ArgumentParser) -> None:
    summary = "check one packet; the exit status is 0 if it is valid, 1 if invalid and 2 if unreadable"
    verbs = parser.add_subparsers(metavar="VERB", required=True)
    check = verbs.add_parser("check", help=summary, description=summary)
    check.add_argument("file", metavar="FILE", help="the packet, or - for standard input")
    check.add_argument("--source", metavar="FILE", help="what the packet was made from or answers")
    check.add_argument("--manifest", metavar="FILE", help="what its receiver asked for")
    check.add_argument(
        "--value-receipt",
        metavar="FILE",
        help="write a value receipt for the check of a Decision Evidence packet",
    )
    check.add_argument("--json", action="store_true", help="print the result as JSON")


def run(arguments: Namespace) -> int:
    names = [arguments.file, arguments.source, arguments.manifest]
    if names.count("-") > 1:
        print("chp: only one file can come from standard input", file=sys.stderr)
        return UNREADABLE
    packet, source, manifest = map(_opened, names)
    receipt = arguments.value_receipt
    if receipt is not None:
        # The receipt needs the packet too, and a pipe can be read only once.
        with suppress(Unreadable):
            packet = read(packet)
    check = check_with(BUILT_IN, packet, source=source, manifest=manifest)
    scrubber = Redactor().secrets()
    print(scrubber.json(_as_json(check)) if arguments.json else scrubber.text(_as_text(check)))
    if receipt is not None and (obstacle := _write_receipt(receipt, packet, check, names)):
        print(scrubber.text(f"chp: no value receipt was written: {obstacle}"), file=sys.stderr)
        return UNREADABLE
    if _is_unreadable(check):
        return UNREADABLE
    return VALID if check.valid else INVALID


def _is_unreadable(check: PacketCheck) -> bool:
    return any(violation.rule in UNREADABLE_RULES for violation in check.violations)


def _write_receipt(name: str, packet: object, check: PacketCheck, inputs: list[str | None]) -> str | None:
    """Returns what prevented it, if anything did."""
    from pytest_chp.packets.decision_evidence.value_receipt.issuing import receipt_for

    if _is_unreadable(check):
        return "a file is unreadable"
    if check.format != DECISION_EVIDENCE or not check.details:
        return f"only the check of a {DECISION_EVIDENCE} packet has one"
    path = Path(os.path.realpath(name))
    try:
        if name == "-" or (path.exists() and not path.is_file()):
            return f"{name!r} is not a regular file"
        if any(other and os.path.realpath(other) == str(path) for other in inputs):
            return f"it would replace the input {name}"
        write_atomically(path, receipt_for(read(packet).data, check))
    except OSError as error:
        return f"{name} cannot be written: {error.strerror}"
    return None


def _opened(name: str | None) -> object:
    if name == "-":
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    return None if name is None else Path(name)


def _as_json(check: PacketCheck) -> str:
    document = {
        "version": FORMAT,
        "format": check.format,
        "valid": check.valid,
        "violations": msgspec.to_builtins(check.violations),
        "warnings": msgspec.to_builtins(check.warnings),
        "details": _redacted(to_plain(check.details)),
    }
    return json.dumps(document, indent=2)


def _redacted(value: object) -> object:
    if isinstance(value, dict):
        return {redact(key): _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def _as_text(check: PacketCheck) -> str:
    lines = [
        shown(f"{kind} {violation.rule} at {violation.path}: {violation.message}", _LINE_LIMIT)
        for kind, violations in (("error", check.violations), ("warning", check.warnings))
        for violation in violations
    ]
    verdict = " ".join(filter(None, ["valid" if check.valid else "invalid", check.format, "packet"]))
    counts = f"{counted(len(check.violations), 'error')}, {counted(len(check.warnings), 'warning')}"
    return "\n".join([*lines, f"{verdict}: {counts}"])
