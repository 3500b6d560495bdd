"""The test run that a packet was reduced from."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass

from pytest_chp.packets.decision_evidence.canonical import utf8
from pytest_chp.packets.decision_evidence.vocabulary import (
    MAX_EXIT_CODE,
    SOURCE_VERSION,
    STREAMS,
    Json,
    is_duration,
    is_integer,
)
from pytest_chp.packets.formats import Given
from pytest_chp.text.patterns import lazy_pattern

_BASE64 = lazy_pattern(r"[A-Za-z0-9+/]*+={0,2}")


class UnusableSource(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Metadata:
    operation_id: str | None = None
    id: str | None = None
    run_id: str | None = None
    reference: str | None = None
    exit_code: int | None = None
    duration_ms: float | None = None
    interrupted: bool = False

    @classmethod
    def claimed_by(cls, packet: Json) -> "Metadata":
        evidence = packet["decision_evidence"]
        source, process = evidence["source"], evidence["process"]
        return cls(
            packet["operation_id"],
            source["id"],
            source["run_id"],
            packet["receipt"]["raw_evidence"]["reference"],
            process["exit_code"],
            None if process["duration_ms"] is None else float(process["duration_ms"]),
            process["interrupted"],
        )


@dataclass(frozen=True, slots=True)
class Source:
    streams: Mapping[str, bytes]
    """Stdout first."""
    metadata: Metadata | None = None
    """None if only the raw streams were given."""


def read_source(given: Given) -> Source:
    """A source input; or raw streams: the text of stdout, a list of streams, or texts by stream name."""
    data = given.data
    if data is None and given.raw is not None:
        return Source({"stdout": given.raw})
    if isinstance(data, list):
        return Source(_streams(data))
    if not isinstance(data, dict):
        raise UnusableSource("The source must be a source input object, or the test run's output.")
    if data and all(name in STREAMS for name in data):
        return Source(_streams([{"name": name, "data": text} for name, text in data.items()]))
    if data.get("protocol_version") != SOURCE_VERSION:
        raise UnusableSource(f"The source's protocol_version must be {SOURCE_VERSION}.")
    return Source(_streams(data.get("streams")), _metadata(data))


def _streams(listed: object) -> dict[str, bytes]:
    if not isinstance(listed, list) or not 1 <= len(listed) <= len(STREAMS):
        raise UnusableSource("The source's streams must be a list of one or two streams.")
    found: dict[str, bytes] = {}
    for stream in listed:
        if not isinstance(stream, dict) or stream.get("name") not in STREAMS or stream["name"] in found:
            raise UnusableSource("Each of the source's streams must be named stdout or stderr, once each.")
        found[stream["name"]] = _content(stream)
    return {name: found[name] for name in STREAMS if name in found}


def _content(stream: Json) -> bytes:
    name, encoding, data = stream["name"], stream.get("encoding"), stream.get("data")
    if not isinstance(data, str):
        raise UnusableSource(f"The data of the source's {name} must be a string.")
    if encoding in (None, "utf8"):
        return utf8(data)
    if encoding != "base64":
        raise UnusableSource(f"The encoding of the source's {name} must be utf8 or base64.")
    if len(data) % 4 or not _BASE64.fullmatch(data):
        raise UnusableSource(f"The source's {name} must be standard base64, padded, with no whitespace.")
    return base64.b64decode(data)


def _metadata(data: Json) -> Metadata:
    origin = data["source"] if isinstance(data.get("source"), dict) else {}
    process = {} if data.get("process") is None else data["process"]
    if not isinstance(process, dict):
        raise UnusableSource("The source's process must be an object.")
    exit_code, duration, interrupted = map(process.get, ("exit_code", "duration_ms", "interrupted"))
    if exit_code is not None and not is_integer(exit_code, most=MAX_EXIT_CODE):
        raise UnusableSource("The source's process.exit_code must be an integer from 0 to 255, or null.")
    if duration is not None and not is_duration(duration):
        raise UnusableSource("The source's process.duration_ms must be a number from 0, or null.")
    if not isinstance(interrupted, bool | None):
        raise UnusableSource("The source's process.interrupted must be true or false.")
    return Metadata(
        _identifier(data.get("operation_id")),
        _identifier(origin.get("id")),
        _identifier(origin.get("run_id")),
        _identifier(origin.get("raw_evidence_ref")),
        exit_code,
        None if duration is None else float(duration),
        bool(interrupted),
    )


def _identifier(value: object) -> str | None:
    return value if isinstance(value, str) and value else None
