"""The gate's check of the packets that a run handed on."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.json_values import to_text
from pytest_chp.core.observations import Observation
from pytest_chp.core.packets import WHOLE, CheckedPacket, HandOff, PacketCheck, Violation
from pytest_chp.core.traces import ANSWER_SPAN, Evidence
from pytest_chp.packets.checking import CHECK_FAILED, UNKNOWN_FORMAT, check_with
from pytest_chp.packets.formats import PacketFormat
from pytest_chp.packets.listing import list_packet
from pytest_chp.packets.reading import read
from pytest_chp.packets.spotting import spot_packets

_MOST_FINDINGS = 20
"""Of one code on one packet."""
_FIXES = {
    UNKNOWN_FORMAT: "Hand on a packet in one of these formats, or add yours with `chp_packet_formats`.",
    CHECK_FAILED: "This is no fault of the agent. Mend the format, or report it if it is a built-in one.",
}
_WANTED = {
    "manifest": "chunks or a hand-off record",
    "probes": "a CMCHP packet whose source has probes",
}


class PacketsCheck:
    def __init__(self, formats: Sequence[PacketFormat]) -> None:
        self._formats = formats

    def __call__(self, case: Case) -> Observation:
        seen = Observation()
        unapplied = [name for name in _WANTED if getattr(case.golden, name)]
        for handed in case.clean.packets or spot_packets(case.clean, self._formats):
            check, applied = self._check(handed, case)
            unapplied = [name for name in unapplied if name != applied]
            lines, personal = list_packet(handed.packet, check)
            seen.personal += personal
            counts = len(check.violations), len(check.warnings)
            seen.packets.append(CheckedPacket(handed.id, handed.agent, check.format, *counts, lines))
            seen.findings += _findings(handed, check)
        seen.findings += map(_unapplied, unapplied)
        return seen

    def _check(self, handed: HandOff, case: Case) -> tuple[PacketCheck, str | None]:
        """The result, and the name of the golden's field that went into it."""
        packet, golden = handed.packet, case.golden
        own = check_with(self._formats, packet, source=handed.source, manifest=handed.manifest)
        if golden.manifest and own.format == "manifest" and _delivers(read(packet).data):
            demanded = check_with(self._formats, packet, source=handed.source, manifest=golden.manifest)
            # A manifest of the agent's own holds too, and cannot loosen the golden's.
            has_own = handed.manifest is not None or "manifest" in read(packet).data
            return (_merged(own, demanded) if has_own else demanded), "manifest"
        if golden.probes and own.format == "cmchp" and (probes := _probes_for(handed, golden.probes)):
            source = _source_of(case) if handed.source is None else handed.source
            return check_with(self._formats, packet, source=source, probes=probes), "probes"
        return own, None


def _unapplied(field: str) -> Finding:
    return Finding(
        Code.INVALID_PACKET,
        ANSWER_SPAN,
        f"The golden has `{field}`, but the run handed on no packet to apply that to.",
        f"Pass {_WANTED[field]} to `run.packet`, or remove `{field}` from the golden.",
    )


def _delivers(data: object) -> bool:
    """A manifest on its own holds nothing that another could judge."""
    return not isinstance(data, dict) or "delivered" in data or "chunk_id" in data


def _probes_for(handed: HandOff, probes: list[object] | dict[str, object]) -> object:
    if isinstance(probes, list):
        return probes
    try:
        name = read(handed.source).data["name"]
    except (ValueError, TypeError, KeyError):
        return next(iter(probes.values())) if len(probes) == 1 else None
    return probes.get(str(name))


def _source_of(case: Case) -> dict[str, object]:
    """What the run was given and read. Its own reasoning is no source for its own summary."""
    task, trace = case.golden.task, case.clean.trace
    messages = [(each["role"], to_text(each.get("content") or "")) for each in task.messages]
    messages = messages or [("user", task.input)]
    said = {text for _, text in messages}
    messages += [("user", s.text) for s in trace.spans if isinstance(s, Evidence) and s.text not in said]
    return {
        "conversation": [{"role": role, "content": text} for role, text in messages],
        "tool_history": [
            {"tool": call.name, "input": to_text(call.args), "output": to_text(call.result)}
            for call in trace.tool_calls
        ],
    }


def _merged(first: PacketCheck, second: PacketCheck) -> PacketCheck:
    return replace(
        second,
        violations=list(dict.fromkeys([*first.violations, *second.violations])),
        warnings=list(dict.fromkeys([*first.warnings, *second.warnings])),
    )


def _findings(handed: HandOff, check: PacketCheck) -> Iterator[Finding]:
    groups = {
        Code.PII_LEAK: [each for each in check.violations if each.is_pii],
        Code.INVALID_PACKET: [each for each in check.violations if not each.is_pii],
        Code.PACKET_WARNING: check.warnings,
    }
    subject = f"the {check.format} packet" if check.format else "the packet"
    subject += f" from {handed.agent}" if handed.agent else ""
    for code, violations in groups.items():
        for violation in violations[:_MOST_FINDINGS]:
            place = "in" if violation.path == WHOLE else f"at {violation.path} of"
            message = f"{violation.rule} {place} {subject}: {violation.message}"
            yield Finding(code, handed.id, message, _fix(violation, handed.agent or "the agent"))
        if len(violations) > _MOST_FINDINGS:
            message = f"{len(violations) - _MOST_FINDINGS:,} more in {subject}."
            yield Finding(code, handed.id, message, "Save the packet and run `chp packet check` to see all.")


def _fix(violation: Violation, agent: str) -> str:
    place = "the packet" if violation.path == WHOLE else f"`{violation.path}`"
    if violation.is_pii:
        return f"Have {agent} drop or redact the personal data in {place} before the hand-off."
    return _FIXES.get(violation.rule, f"Have {agent} write {place} as the packet's format requires.")
