"""The keys that travel in a request's headers."""

import re
from collections.abc import Mapping

from pytest_chp.models.providers import Endpoint
from pytest_chp.models.wires import Wire

_KEY_HEADER = re.compile(r"auth|key|token|secret|password|cookie", re.I)


def request_headers(endpoint: Endpoint, wire: Wire, programs: Mapping[str, str]) -> dict[str, str]:
    """The endpoint's key, if it has one, replaces the program's."""
    own = {name.lower(): value for name, value in programs.items()}
    if endpoint.key:
        own = {name: value for name, value in own.items() if name not in ("authorization", "x-api-key")}
    return {name.lower(): value for name, value in wire.authorise(endpoint.key).items()} | own


def keys_in(headers: Mapping[str, str]) -> list[str]:
    """Without a scheme such as `Bearer`. A program may hold a key that no variable does."""
    keys = [value.rpartition(" ")[2] for name, value in headers.items() if _KEY_HEADER.search(name)]
    # A plain word is a dummy for a local server, and may well occur in its replies.
    return [key for key in keys if not key.isalpha()]
