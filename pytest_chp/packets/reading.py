"""From whatever was handed over to a `Given`, within limits."""

import dataclasses
import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from pytest_chp.core.errors import SetupError
from pytest_chp.core.packets import MAX_BYTES, MAX_DEPTH, MAX_VALUES, WHOLE
from pytest_chp.files.entries import Entry
from pytest_chp.packets.formats import Given
from pytest_chp.text.patterns import lazy_pattern

# "[INFO] ..." and "[2024-05-15] ..." are prose.
_MEANT_AS_JSON = lazy_pattern(r"""\s*+(?:\{|\[\s*+(?:[\[{"\]]|\Z))""")
_YAML_START = lazy_pattern(r"""(?:\s*+\#[^\n]*+)*+\s*+(?:---|%YAML|-\s|[\[{]|["']?[\w.-]++["']?:\s)""")
_YAML_KEY = lazy_pattern(
    r"""(?:^[ -]*+["']?|[{,]\s*+)"""
    r"""(chp_version|agent_id|requires|chunk_id|content|manifest|delivered)["']?:\s""",
    re.MULTILINE,
)
# Much prose parses as YAML, so only a text with the keys of a format that allows it is tried.
_YAML_MARKS = ({"chp_version"}, {"agent_id", "requires"}, {"chunk_id", "content"}, {"manifest", "delivered"})
_MOST_INTEGER_BITS = 4096

UNREADABLE_RULES = frozenset(
    f"PACKET-{name}"
    for name in ("FILE", "SIZE", "DEPTH", "ENCODING", "SYNTAX", "DUPLICATE-KEY", "NUMBER", "TYPE")
)


class Unreadable(ValueError):
    def __init__(self, rule: str, message: str, path: str = WHOLE) -> None:
        super().__init__(message)
        self.rule = rule
        self.path = path


def read(packet: object) -> Given:
    """Bytes, text, parsed JSON or a `Path`. Raises `Unreadable`, and nothing else."""
    if isinstance(packet, Given):
        return packet
    if isinstance(packet, Path):
        packet = _file_bytes(packet)
    if isinstance(packet, str):
        _require_size(len(packet))
        raw = packet.encode("utf-8", "surrogatepass")
        _require_size(len(raw))
        text = str(packet)
    elif isinstance(packet, bytes | bytearray | memoryview):
        raw = bytes(packet)
        _require_size(len(raw))
        text = _decoded(raw)
    else:
        return Given(_Copier().copy(packet))
    text = text.removeprefix("\ufeff")
    return Given(_parsed(text), text, raw)


def _file_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise Unreadable("PACKET-FILE", f"the file cannot be read: {reason}") from None


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Unreadable("PACKET-SIZE", f"it is larger than {MAX_BYTES // 2**20} MiB")


def _decoded(raw: bytes) -> str:
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        # The decoder may have been given the bytes without their byte-order mark.
        offset = error.start + len(raw) - len(error.object)
        raise Unreadable("PACKET-ENCODING", f"byte {offset} is not valid {error.encoding.upper()}") from None


def _parsed(text: str) -> Any:
    if meant := _MEANT_AS_JSON.match(text):
        try:
            return _json(text)
        except json.JSONDecodeError as error:
            if not _is_yaml(text):
                message = f"it is not valid JSON: {error.msg} (column {error.colno})"
                raise Unreadable("PACKET-SYNTAX", message, f"line {error.lineno}") from None
    return _yaml(text) if meant or _is_yaml(text) else None


def _json(text: str) -> Any:
    try:
        data = _DECODER.decode(text)
    except RecursionError:
        raise _too_deep() from None
    except (Unreadable, json.JSONDecodeError):
        raise
    except ValueError:
        _refuse_number()
    # With so few brackets and commas, no limit can have been passed.
    if text.count("{") + text.count("[") > MAX_DEPTH or text.count(",") >= MAX_VALUES:
        _require_shallow(data)
    return data


def _require_shallow(data: Any) -> None:
    level, count = [data], 1
    for _ in range(MAX_DEPTH):
        children = [child for each in level for child in (each.values() if type(each) is dict else each)]
        count += len(children)
        if count > MAX_VALUES:
            raise _too_many()
        level = [child for child in children if type(child) is dict or type(child) is list]
        if not level:
            return
    raise _too_deep()


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                name = f" {key!a}" if key.isidentifier() and len(key) <= 60 else ""
                raise Unreadable("PACKET-DUPLICATE-KEY", f"an object has the key{name} twice")
            seen.add(key)
    return members


def _finite(spelling: str | float) -> float:
    number = float(spelling)
    return number if math.isfinite(number) else _refuse_number()


def _integer(spelling: str | int) -> int:
    number = int(spelling)
    return number if number.bit_length() <= _MOST_INTEGER_BITS else _refuse_number()


def _refuse_number() -> NoReturn:
    raise Unreadable("PACKET-NUMBER", "a number is NaN, infinite or too large") from None


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite, parse_int=_integer
)


def _is_yaml(text: str) -> bool:
    text = text.replace("\r", "\n")
    if not _YAML_START.match(text):
        return False
    keys = set(_YAML_KEY.findall(text))
    return any(marks <= keys for marks in _YAML_MARKS)


def _yaml(text: str) -> Any:
    from pytest_chp.files.yaml_parser import parse_yaml

    try:
        documents = [Entry("the packet", document).data() for document in parse_yaml(text, Path())]
    except SetupError as error:
        raise Unreadable(
            "PACKET-SYNTAX", error.problem, f"line {error.line}" if error.line else WHOLE
        ) from None
    except UnicodeError:
        raise Unreadable("PACKET-ENCODING", "it holds half of a surrogate pair") from None
    if len(documents) != 1:
        raise Unreadable("PACKET-SYNTAX", f"it holds {len(documents)} YAML documents, not one")
    return _Copier().copy(documents[0])


class _Copier:
    """Parsed input as plain JSON values. A shared part counts each time, so a small graph cannot explode."""

    def __init__(self) -> None:
        self._values = 0
        self._characters = 0

    def copy(self, value: Any, depth: int = 0) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise _too_many()
        if isinstance(value, str):
            self._characters += len(value)
            _require_size(self._characters)
            return str.__str__(value)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int):
            return _integer(value)
        if isinstance(value, float):
            return _finite(value)
        if depth >= MAX_DEPTH:
            raise _too_deep()
        if isinstance(value, list | tuple):
            return [self.copy(item, depth + 1) for item in value]
        members = value if isinstance(value, dict | Mapping) else _fields_of(value)
        if not all(isinstance(key, str) for key in members):
            raise Unreadable("PACKET-TYPE", "an object has a key that is not text")
        self._characters += sum(map(len, members))
        _require_size(self._characters)
        return {str.__str__(key): self.copy(item, depth + 1) for key, item in members.items()}


def _fields_of(value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if callable(getattr(type(value), "model_dump", None)):
        try:
            return dict(value.model_dump(mode="json"))
        except Exception as error:
            raise Unreadable("PACKET-TYPE", f"model_dump() raised {type(error).__name__}") from None
    raise Unreadable("PACKET-TYPE", f"a value of type {type(value).__name__} is not JSON")


def _too_deep() -> Unreadable:
    return Unreadable("PACKET-DEPTH", f"values are nested more than {MAX_DEPTH} deep, or contain themselves")


def _too_many() -> Unreadable:
    return Unreadable("PACKET-SIZE", f"it holds more than {MAX_VALUES:,} values")
