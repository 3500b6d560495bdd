"""What the agent's tool calls may have changed, and a claim of an action that none of them took."""

import re
from collections.abc import Sequence

from pytest_chp.claims.records import Record
from pytest_chp.claims.rulings import LIKELY, Ruling, Source
from pytest_chp.core.claims import Support
from pytest_chp.core.json_values import to_text
from pytest_chp.core.traces import ToolCall
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import Kind, find_values
from pytest_chp.text.words import key_stems, stem

_READS = frozenset(
    key_stems("get list search find lookup look read fetch retrieve view show describe think calculate check")
)
_DONE = lazy_pattern(
    r"^(?:I(?: have|['’]ve)|Your [\w #]{1,40} (?:has|have) been) "
    r"(?:(?:now|just|successfully|gone ahead and) )*"
    r"(refunded|cancell?ed|booked|rescheduled|issued|emailed|escalated|transferred|deleted|charged)\b(?! by)"
)


def may_have_written(call: ToolCall) -> bool:
    failed = call.error is not None or (isinstance(call.result, str) and call.result.startswith("Error"))
    return not failed and (call.action or _READS.isdisjoint(key_stems(call.name)[:2]))


def may_have_changed(call: ToolCall, record: Record) -> bool:
    """A call that names other things only is taken to leave this one alone."""
    arguments = to_text(call.args)
    names = [name for each in record.lineage() for name in each.names]
    names_things = names and any(value.kind is Kind.ID for value in find_values(arguments))
    return may_have_written(call) and (not names_things or any(name in arguments for name in names))


def deed_ruling(claim: str, calls: Sequence[ToolCall], sources: Sequence[Source]) -> Ruling | None:
    if not (said := _DONE.match(claim)) or any(map(may_have_written, calls)):
        return None
    reports = (source.text for source in sources if source.data is not None or source.tool or source.by_user)
    told = re.compile(rf'{stem(said[1])[:6]}\w*ed\b(?!": (?:false|null))', re.I)
    if any(map(told.search, reports)):
        return None
    made = "only " + ", ".join(dict.fromkeys(call.name for call in calls)) if calls else "no tool"
    return Ruling(Support.CONTRADICTED, f"No call did that: the agent called {made}.", confidence=LIKELY)
