"""Third-party validation, the only way to a lock, and the accuracy floor that can withhold it."""

import msgspec

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.packets.consensus import records
from pytest_chp.packets.consensus.lock_rules import DEFAULT_FLOOR, FINANCE_DOMAINS, floor_misses
from pytest_chp.packets.consensus.statuses import FINAL, Status
from pytest_chp.packets.decisions.decision import Decision, joined
from pytest_chp.packets.decisions.inputs import Validation
from pytest_chp.packets.decisions.rounds import agreed_items


def record_validation(decision: Decision, validation: Validation) -> None:
    case, item = decision.case, validation.item
    if case.status is not Status.PROVISIONAL_LOCK:
        problem = f"{decision.id!r} is {case.status}, and only a PROVISIONAL_LOCK can be validated"
        raise SetupError(problem, "Receive a reply in which the partner agrees first.")
    if (agreed := agreed_items(case)) and item not in agreed:
        raise SetupError(f"the partner has not agreed to {item!r}", suggest(item, agreed))
    parties = (case.origin_system, case.origin_model, case.partner_system, case.partner_model)
    if _bare(validation.validator) in map(_bare, parties):
        problem = f"{validation.validator!r} is a party to this decision"
        raise SetupError(problem, "Have someone else validate it.")
    case.third_party_log.append(records.Validation(**msgspec.structs.asdict(validation)))
    if validation.result == "CONFIRM":
        case.status = Status.LOCKED
        case.locked_decisions = joined(case.locked_decisions, [item])
        apply_floor(decision)
    else:
        case.status = Status.EXPLORING
        case.locked_decisions = [locked for locked in case.locked_decisions if locked != item]
        case.flip_criteria = joined(case.flip_criteria, [f"Validation rejected: {item}"])


def apply_floor(decision: Decision) -> None:
    case, floor = decision.case, decision.working.accuracy_floor
    if floor is None and case.domain in FINANCE_DOMAINS:
        floor = DEFAULT_FLOOR
    if floor is None or case.status in FINAL:
        return
    if misses := floor_misses(case, floor):
        case.status = Status.REQUIRES_HUMAN_VERIFICATION
        decision.working.reason = f"it misses the accuracy floor, with {' and '.join(misses)}"


def _bare(name: str) -> str:
    """A model is the same party with or without its provider."""
    return name.rpartition("/")[2].strip().casefold()
