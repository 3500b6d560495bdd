"""Finding the packets in a run whose agent did not hand them to `run.packet`."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pytest_chp.core.packets import HandOff
from pytest_chp.core.reruns import Recording
from pytest_chp.core.traces import ANSWER_SPAN, Step, ToolCall
from pytest_chp.packets.formats import Given, PacketFormat
from pytest_chp.packets.reading import Unreadable, read
from pytest_chp.text.patterns import lazy_pattern

_FENCED = lazy_pattern(r"^```[\w-]*+[ \t]*+\n(.*?)^```", re.DOTALL | re.MULTILINE)
_OPENING = lazy_pattern(r"""(?:^|:)[ \t]*+(?=(?:\[\s*+)?\{\s*+")""", re.MULTILINE)
_ANSWER_LABEL = lazy_pattern(r"^Answer: *", re.MULTILINE)
_MOST_OPENINGS = 50
_LENIENT = json.JSONDecoder()


def spot_packets(run: Recording, formats: Sequence[PacketFormat]) -> list[HandOff]:
    """Each has the id of the span that holds it. One that is repeated counts once."""
    found: dict[str, HandOff] = {}
    for span_id, agent, value in _places(run):
        for packet in _packets_in(value, formats):
            found.setdefault(repr(packet), HandOff(span_id, packet, agent=agent))
    return list(found.values())


def _places(run: Recording) -> Iterator[tuple[str, str | None, object]]:
    trace = run.trace
    # Where there are replies, the steps are mere pieces of them.
    for span_id, text in run.replies:
        yield span_id, None, _ANSWER_LABEL.sub("", text).strip()
    for span in trace.spans:
        if isinstance(span, ToolCall):
            yield span.id, None, span.args
        elif isinstance(span, Step) and not run.replies:
            yield span.id, span.agent, span.text
    answer = "" if trace.ended_by_action else (trace.answer or "").strip()
    if answer and not any(answer in text for _, text in run.replies):
        yield ANSWER_SPAN, None, answer


def _packets_in(value: object, formats: Sequence[PacketFormat]) -> Iterator[object]:
    if isinstance(value, str):
        yield from _packets_in_text(value, formats)
    elif isinstance(value, dict | list):
        if _is_known(Given(value), formats):
            yield value
        elif isinstance(value, dict):
            for member in value.values():
                yield from _packets_in(member, formats)


def _packets_in_text(text: str, formats: Sequence[PacketFormat]) -> Iterator[object]:
    found = False
    for spelling, lenient in _json_in(text):
        try:
            # Parsed, as the bytes of a reply are not the packet's own.
            packets = list(_packets_in(read(spelling).data, formats))
        except Unreadable:
            packets = [spelling] if _is_known(Given(lenient), formats) else []
        found |= bool(packets)
        yield from packets
    if found:
        return
    blocks = [block for block in _FENCED.findall(text) if _is_packet(block, formats)]
    if blocks:
        yield from blocks
    elif _is_packet(text, formats):
        yield text


def _json_in(text: str) -> Iterator[tuple[str, object]]:
    """Values that start a line or follow a colon, each with a reading that allows NaN and duplicate keys."""
    position = failures = 0
    while failures < _MOST_OPENINGS and (opening := _OPENING.search(text, position)):
        try:
            value, position = _LENIENT.raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            position, failures = opening.end() + 1, failures + 1
        else:
            yield text[opening.end() : position], value


def _is_packet(text: str, formats: Sequence[PacketFormat]) -> bool:
    with suppress(Unreadable):
        return _is_known(read(text), formats)
    return False


def _is_known(given: Given, formats: Sequence[PacketFormat]) -> bool:
    try:
        return any(format.recognises(given) for format in formats)
    except Exception:
        # Checking it reports the format's crash.
        return True
