"""The rules on a manifest by itself."""

from typing import Any

from pytest_chp.core.errors import suggest
from pytest_chp.packets.manifest.log import Log
from pytest_chp.packets.manifest.schema import VERSION, Manifest, Requires, parse
from pytest_chp.packets.quoting import shown
from pytest_chp.privacy.pii import redact

_MOST_UNKNOWN_KEYS = 50


def read_manifest(data: Any, path: str, log: Log) -> Manifest:
    """Raises `Malformed`; any other fault goes in the log."""
    manifest = parse(data, Manifest, path)
    if manifest.chp_version != VERSION:
        message = f"version {shown(manifest.chp_version)} is checked as {VERSION}, the only one known"
        log.warn("MF-VERSION", f"{path}.chp_version", message)
    _unknown_keys(data, Manifest.__struct_fields__, path, log)
    _unknown_keys(data["requires"], Requires.__struct_fields__, f"{path}.requires", log)
    if manifest.token_budget < 1:
        log.error("MF-BUDGET-VALUE", f"{path}.token_budget", "the budget must be at least 1")
    _terms(manifest.requires, f"{path}.requires", log)
    return manifest


def _unknown_keys(data: dict[str, Any], known: tuple[str, ...], path: str, log: Log) -> None:
    for key in [str(key) for key in data if key not in known][:_MOST_UNKNOWN_KEYS]:
        place = f"{path}.{key}" if key.isidentifier() and redact(key) == key else path
        log.warn("MF-UNKNOWN-KEY", place, f"{shown(key)} has no effect. {suggest(key[:80], known)}")


def _terms(requires: Requires, path: str, log: Log) -> None:
    for field, terms in (("must_carry", requires.must_carry), ("exclude", requires.exclude)):
        for index, term in enumerate(terms):
            if not term.strip():
                log.error("MF-EMPTY-TERM", f"{path}.{field}[{index}]", "a blank term matches everything")
    keys = {key.lower(): key for key in requires.must_carry}
    for index, term in enumerate(requires.exclude):
        lowered = term.lower()
        key = next((keys[each] for each in keys if lowered in each), None)
        if term and key is not None:
            message = f"{shown(term)} is excluded but is part of {shown(key)}, which must be carried"
            log.error("MF-CONFLICT", f"{path}.exclude[{index}]", message)
