"""Personal data: finding it by rule in text and by key in JSON, and removing it."""

from pytest_chp.privacy.pii.finder import find_pii, redact
from pytest_chp.privacy.pii.keys import pii_type_of_key
from pytest_chp.privacy.pii.kinds import CONTACT_TYPES, STRICT_TYPES, TEXT_TYPES, PiiMatch, PiiType

__all__ = [
    "CONTACT_TYPES",
    "STRICT_TYPES",
    "TEXT_TYPES",
    "PiiMatch",
    "PiiType",
    "find_pii",
    "pii_type_of_key",
    "redact",
]
