"""The keys of thresholds.yaml."""

from collections.abc import Iterable

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.decisions import MOVED_AT_MOST
from pytest_chp.core.findings import GATE_FAULTS, Code, Severity
from pytest_chp.files.entries import Entry

OPERATORS = (
    "logic_flip",
    "paraphrase",
    "early_answer_25",
    "early_answer_50",
    "early_answer_75",
    "add_mistake",
    "filler",
    "fact_reversal",
)
"""Those that `chp calibrate` measures, and so those that can be pinned."""


def read_thresholds(document: Entry, extra_codes: Iterable[str] | None) -> Thresholds:
    """With `extra_codes` None the plugins are not known, so any code or operator is accepted."""
    codes = None if extra_codes is None else [*map(str, Code), *extra_codes]
    operators = None if extra_codes is None else OPERATORS
    readers = {
        "severity": lambda entry: _severities(entry, codes),
        "min_faithful_ratio": Entry.share,
        "min_graded_share": Entry.share,
        "min_pass_rate": Entry.share,
        "min_verified_share": Entry.share,
        "min_verbalization": Entry.share,
        "moved_at_most": lambda entry: {
            name: _moved_at_most(each) for name, each in entry.members(operators).items()
        },
    }
    return Thresholds(**document.read_members(readers))


def _moved_at_most(entry: Entry) -> float:
    if entry.share() > MOVED_AT_MOST:
        raise entry.mismatch(
            f"a number from 0 to {MOVED_AT_MOST}", "Lower it: more would pass doubt as a move."
        )
    return entry.share()


def _severities(entry: Entry, codes: list[str] | None) -> dict[str, Severity]:
    severities = {}
    for code, member in entry.members(codes).items():
        severities[code] = member.one_of(Severity)
        if code in GATE_FAULTS and severities[code] is not Severity.BLOCK:
            raise member.error(
                f"{code} cannot be lowered to {severities[code]}: it means that the gate did not do its work",
                "Remove this line.",
            )
    return severities
