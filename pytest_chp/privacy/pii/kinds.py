"""The types of personal data, and where one was found."""

from dataclasses import dataclass
from enum import StrEnum


class PiiType(StrEnum):
    """The manifest format's fifteen types, then two that only a field's key gives away."""

    SSN = "ssn"
    CREDIT_CARD = "credit_card"
    DOB = "dob"
    PASSPORT = "passport"
    DRIVERS_LICENSE = "drivers_license"
    BANK_ACCOUNT = "bank_account"
    ROUTING_NUMBER = "routing_number"
    MRN = "mrn"
    API_KEY = "api_key"
    PASSWORD = "password"
    EMAIL = "email"
    PHONE_US = "phone_us"
    PHONE_INTL = "phone_intl"
    IPV4 = "ipv4"
    IPV6 = "ipv6"
    NAME = "name"
    ADDRESS = "address"


TEXT_TYPES = frozenset(PiiType) - {PiiType.NAME, PiiType.ADDRESS}
CONTACT_TYPES = frozenset({PiiType.EMAIL, PiiType.PHONE_US, PiiType.PHONE_INTL, PiiType.IPV4, PiiType.IPV6})
STRICT_TYPES = TEXT_TYPES - CONTACT_TYPES


@dataclass(frozen=True, slots=True)
class PiiMatch:
    """`text[start:end]` is personal data. The value is left out, so a match is safe to print."""

    type: PiiType
    start: int
    end: int


Span = tuple[int, int]
