"""The keys of thresholds.yaml."""

from collections.abc import Iterable
from typing import Any

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.decisions import MOVED_AT_MOST
from pytest_chp.core.findings import GATE_FAULTS, Code, Severity
from pytest_chp.files.entries import Entry
from pytest_chp.files.shapes import SHARE, Shape, by_name, one_of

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
    return Thresholds(**document.read_members(threshold_keys(extra_codes)))


def threshold_keys(extra_codes: Iterable[str] | None) -> dict[str, Shape[Any]]:
    """With `extra_codes` None the plugins are not known, so any code or operator is accepted."""
    codes = None if extra_codes is None else [*map(str, Code), *extra_codes]
    operators = None if extra_codes is None else OPERATORS
    severity, always_block = one_of(Severity), one_of([Severity.BLOCK])
    built_in = {str(code): (always_block if code in GATE_FAULTS else severity).schema for code in Code}
    severities = by_name(severity).read_by(lambda entry: _severities(entry, codes), properties=built_in)
    similarities = by_name(SHARE.read_by(_moved_at_most, maximum=MOVED_AT_MOST), operators)
    return {
        "severity": severities.about("What each finding weighs. Plugins may add codes."),
        "min_faithful_ratio": SHARE.about(
            "The least share of a task's claims that its evidence must support."
        ),
        "min_graded_share": SHARE.about(
            "The least share of the expected answers that must be graded right or wrong."
        ),
        "min_pass_rate": SHARE.about("The least share of tasks that must pass."),
        "min_verified_share": SHARE.about(
            "The least share of tasks with a result from a flip or a counterfactual."
        ),
        "min_verbalization": SHARE.about(
            "The least share of the hints followed that the reasoning must mention."
        ),
        "moved_at_most": similarities.about("By operator, the similarity up to which an answer has moved."),
    }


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
        if code == Code.WEAKENED_GATE and severities[code] is Severity.OFF:
            raise member.error(f"{code} cannot be OFF: it is how a reviewer sees such a line", "Remove it.")
    return severities
