"""Entries: the parts of a packet that each point at one line of the source."""

from collections.abc import Iterable, Iterator

from pytest_chp.packets.decision_evidence.vocabulary import DERIVED_CATEGORIES, ENTRY_LISTS, Json

Placed = tuple[str, Json]
"""A JSON pointer and the entry there."""


def failure_entries(evidence: Json) -> Iterator[Placed]:
    for index, failure in enumerate(evidence["failures"]):
        at = f"/decision_evidence/failures/{index}"
        if "header" in failure:
            yield f"{at}/header", failure["header"]
        for place, detail in enumerate(failure.get("details", ())):
            yield f"{at}/details/{place}", detail


def all_entries(evidence: Json) -> Iterator[Placed]:
    yield from failure_entries(evidence)
    for name in ENTRY_LISTS:
        for index, entry in enumerate(evidence[name]):
            yield f"/decision_evidence/{name}/{index}", entry


def locator(entry: Json) -> tuple[str, int]:
    return entry["stream"], entry["line"]


def retained_categories(retained: Iterable[Json]) -> list[str]:
    return sorted({*DERIVED_CATEGORIES, *(entry["category"] for entry in retained)})
