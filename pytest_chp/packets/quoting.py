"""Quoting a packet in a violation's message."""

from pytest_chp.privacy.pii import redact


def shown(text: object) -> str:
    """Words of a packet or its source, fit for a message. Even a term or an id can be personal data."""
    safe = redact(str(text)[:1000])
    return repr(safe if len(safe) <= 80 else safe[:77] + "...")
