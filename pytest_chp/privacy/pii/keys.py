"""What a JSON field's key says about its value."""

from functools import lru_cache

from pytest_chp.privacy.pii.kinds import PiiType
from pytest_chp.text.patterns import lazy_pattern

_PERSON = "customer|passenger|patient|guest|contact|recipient|holder|cardholder|employee|traveller|traveler"
_NUMBER = "(?: ?(?:number|num|no|id))?"
# How a key ends, first match winning. A bare `name`, `city` or `token` is too often about something else.
_ENDINGS = {
    PiiType.SSN: f"(?:ssn|social security){_NUMBER}",
    PiiType.CREDIT_CARD: "(?:credit|debit) ?card|(?:card|cc) ?(?:number|num|no)|cvv|cvc",
    PiiType.DOB: "dob|date ?of ?birth|birth ?(?:date|day)",
    PiiType.PASSPORT: f"passport{_NUMBER}",
    PiiType.DRIVERS_LICENSE: f"driv(?:er ?s?|ing) ?licen[cs]e{_NUMBER}|dl number",
    PiiType.BANK_ACCOUNT: "iban|bank account|(?:account|acct) ?(?:number|num|no)",
    PiiType.ROUTING_NUMBER: "(?:routing|aba) ?(?:number|num|no)",
    PiiType.MRN: f"mrn|medical record{_NUMBER}",
    PiiType.API_KEY: "(?:api|secret|private|access) ?key|(?:access|refresh|auth|api|bearer) ?token|secret"
    "|authorization",
    PiiType.PASSWORD: "password|passwd|pwd|passphrase",
    PiiType.EMAIL: "e ?mail(?: ?address)?",
    PiiType.PHONE_US: f"(?:phone|telephone|tel|mobile|fax){_NUMBER}",
    PiiType.IPV6: "ipv6(?: address)?",
    PiiType.IPV4: "ip(?:v4)?(?: ?addr(?:ess)?)?",
    PiiType.NAME: f"(?:first|last|middle|given|family|full|maiden|legal|sur|fore|{_PERSON}) ?name",
    PiiType.ADDRESS: "(?<!mac )(?<!server )(?<!memory )(?<!bind )address(?: ?line)?|street(?: name)?"
    "|zip(?: ?code)?|post(?:al)? ?code",
}
_PATTERNS = {kind: lazy_pattern(rf"(?:^| )(?:{ending})(?:e?s)? ?\d?$") for kind, ending in _ENDINGS.items()}
_WORD = lazy_pattern(r"IPv[46]|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_FLAG_WORDS = frozenset({"is", "has", "use", "send", "show", "include", "require", "requires", "verify"})


@lru_cache(maxsize=4096)
def pii_type_of_key(key: str) -> PiiType | None:
    """The type that a field so named holds, in any naming style. Every phone field is `PHONE_US`."""
    words = [word.lower() for word in _WORD.findall(key[-100:])]
    if not words or words[0] in _FLAG_WORDS:
        return None
    phrase = " ".join(words)
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(phrase)), None)
