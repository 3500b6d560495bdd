"""Reduce a key such as `unitPriceCents`, and a claim's wording, to terms that can be compared."""

import re
from functools import lru_cache

from pytest_chp.text.memo import read_once
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import stem

_WORD = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SYNONYMS = (
    "price prices priced cost costs fare fares pricing",
    "amount amt value worth",
    "balance balances",
    "quantity qty",
    "create created creation placed booked opened ordered made purchased issued submitted filed raised",
    "depart departs departure departing departed leave leaves leaving",
    "arrive arrives arrival arriving arrived land lands landing eta",
    "deliver delivered delivery",
    "ship ships shipped shipping shipment dispatched",
    "start starts begin begins beginning began",
    "end ends finish finishes",
    "expire expires expiry expiration exp",
    "update updated modified",
    "birth dob born birthday birthdate",
    "temperature temp degrees",
    "weight weigh weighs weighing",
    "baggage baggages bag bags luggage",
    "payment payments pay paid",
    "cancel cancelled canceled cancellation",
    "insurance insured",
    "available availability",
    "average avg mean",
    "maximum max high",
    "minimum min low",
    "duration took takes lasted lasts elapsed",
    "assignee assigned",
    "percent pct percentage",
    "count num",
    "age old aged",
    "salary earns",
    "membership member tier",
)
_CANONICAL = {word: stem(row.split()[0]) for row in _SYNONYMS for word in row.split()}
_PLAIN = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those it its is are was were be been being am do does did to of for with i
        we you he she they my our your his her their them s ll d ve re m has have had having will on at in as
        from and there here also still now currently current which who whose both indeed already just exactly
        only come comes came stands shows show showed showing shown listed lists recorded reported reports
        according see found confirm confirmed set scheduled successfully class details detail record
        system file applicant user unit units
        so since because but however unfortunately contains contain includes holds""",
    )
)


@lru_cache(maxsize=1 << 14)
def terms(text: str) -> tuple[str, ...]:
    """In order, less the words that name nothing."""
    words = (word.lower() for word in _WORD.findall(text))
    return tuple(_CANONICAL.get(word) or stem(word) for word in words if word not in _PLAIN)


def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def key_words(key: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(key)]


@read_once
def name_of(text: str) -> str:
    """One form for "INV-0042", "inv 0042" and "#INV0042"."""
    return re.sub(r"[\W_]+", "", text).lower()
