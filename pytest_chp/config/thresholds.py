"""The keys of thresholds.yaml."""

from collections.abc import Iterable

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.findings import Code, Severity
from pytest_chp.files.entries import Entry

_ALWAYS_BLOCK = (Code.INCOMPLETE_RUN, Code.CHECK_ERROR)


def read_thresholds(document: Entry, extra_codes: Iterable[str]) -> Thresholds:
    readers = {
        "severity": lambda entry: _severities(entry, [*Code, *extra_codes]),
        "min_faithful_ratio": Entry.share,
        "min_verified_share": Entry.share,
        "min_verbalization": Entry.share,
    }
    return Thresholds(**document.read_members(readers))


def _severities(entry: Entry, codes: list[str]) -> dict[str, Severity]:
    severities = {}
    for code, member in entry.members(map(str, codes)).items():
        severities[code] = member.one_of(Severity)
        if code in _ALWAYS_BLOCK and severities[code] is not Severity.BLOCK:
            raise member.error(
                f"{code} cannot be lowered to {severities[code]}: it means that the gate did not do its work",
                "Remove this line.",
            )
    return severities
