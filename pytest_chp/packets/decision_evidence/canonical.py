"""Canonical JSON, as JavaScript prints it, and the hashes taken over it."""

import hashlib
import math
import sys
from collections.abc import Mapping
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

from pytest_chp.packets.decision_evidence.vocabulary import MAX_COUNT, Json


def canonical(value: object) -> bytes:
    text = _printed(value)
    try:
        return text.encode()
    except UnicodeEncodeError:
        # `backslashreplace` spells a lone surrogate exactly as JSON.stringify does.
        return _code_units(text).decode("utf-16-be", "surrogatepass").encode("utf-8", "backslashreplace")


def packet_bytes(packet: Json) -> bytes:
    return canonical(packet) + b"\n"


def utf8(text: str) -> bytes:
    """A lone surrogate becomes U+FFFD, as it does in JavaScript."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _code_units(text).decode("utf-16-be", "replace").encode()


def digest(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def input_hash(streams: Mapping[str, bytes]) -> str:
    return digest(b"".join(b"%b\0%d\0%b\0" % (n.encode(), len(data), data) for n, data in streams.items()))


def configuration_hash(ceiling: int | None, policy: str, version: str) -> str:
    settings = {"max_output_bytes": ceiling, "policy_revision": policy, "reducer_version": version}
    return digest(canonical(settings))


def _printed(value: Any) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, dict):
        keys = sorted(value) if "".join(value).isascii() else sorted(value, key=_code_units)
        return "{" + ",".join([f"{encode_basestring(key)}:{_printed(value[key])}" for key in keys]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([_printed(item) for item in value]) + "]"
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else _number(value)


def _number(value: float) -> str:
    if abs(value) <= MAX_COUNT and value % 1 == 0:
        return str(int(value))
    if abs(value) > sys.float_info.max or math.isnan(value):
        return "null"
    shortest = repr(float(value))
    if abs(value) >= 1e-6 and abs(float(value)) < 1e21:
        return format(Decimal(shortest), "f").removesuffix(".0")
    digits, _, exponent = shortest.partition("e")
    return f"{digits}e{int(exponent):+d}"


def _code_units(text: str) -> bytes:
    return text.encode("utf-16-be", "surrogatepass")
