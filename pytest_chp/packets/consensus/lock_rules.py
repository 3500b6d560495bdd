"""How a case came by its status: final statuses stay, and only a third party locks."""

from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.records import Case
from pytest_chp.packets.consensus.vocabulary import COUNCIL_BELOW, FINAL, LOCKS, Status

DEFAULT_FLOOR = 100
FINANCE_DOMAINS = frozenset(
    {
        "ap_optimizer",
        "board_decision",
        "board_reporting",
        "capital_allocation",
        "cash_forecast_13w",
        "decision_impact_simulator",
        "forecast",
        "investment_committee",
        "saas_kpi_dashboard",
        "saas_operating_model",
        "variance_studio",
    }
)


def floor_misses(case: Case, floor: int) -> list[str]:
    misses = {
        f"a foundation score under {floor}": (case.foundation_score or 0) < floor,
        "structural vulnerabilities": case.structural_vulnerabilities,
        "blind spots": case.blind_spots,
    }
    return [miss for miss, found in misses.items() if found]


def check_status(case: Case, at: str, floor: int | None, notes: Notes) -> None:
    _check_history(case, at, notes)
    _check_locks(case, at, notes)
    _check_validators(case, at, notes)
    place = f"{at}.status"
    if case.status in (Status.PROVISIONAL_LOCK, Status.REQUIRES_HUMAN_VERIFICATION):
        notes.warn("CH-PENDING", place, f"the case is {case.status}: nobody may act on it yet")
    if case.status not in LOCKS:
        return
    if case.high_stakes and case.foundation_score is not None and case.foundation_score < COUNCIL_BELOW:
        notes.warn(
            "CH-COUNCIL", place, f"a high-stakes lock that scored under {COUNCIL_BELOW} needs a council"
        )
    misses = floor_misses(case, DEFAULT_FLOOR if floor is None else floor)
    if misses and (floor is not None or case.domain in FINANCE_DOMAINS):
        report = notes.warn if floor is None else notes.error
        report("CH-ACCURACY-FLOOR", place, f"the case is locked with {' and '.join(misses)}")


def _check_history(case: Case, at: str, notes: Notes) -> None:
    statuses = [snapshot.status for snapshot in case.state_snapshots]
    for index, (status, following) in enumerate(zip(statuses, [*statuses, case.status][1:], strict=True), 1):
        if status in FINAL and following is not status:
            field = "status" if index == len(statuses) else f"state_snapshots[{index}].STATUS"
            notes.error("CH-AFTER-HALT", f"{at}.{field}", f"{following} follows {status}, which is final")
    if not statuses or case.status in (statuses[-1], Status.HALT, Status.REQUIRES_HUMAN_VERIFICATION, *LOCKS):
        return
    if not (case.status is Status.EXPLORING and _last_result(case) == "REJECT"):
        message = f"the case is {case.status}, but its last snapshot is {statuses[-1]}"
        notes.error("CH-STATE-DRIFT", f"{at}.status", message)


def _check_locks(case: Case, at: str, notes: Notes) -> None:
    statuses = [snapshot.status for snapshot in case.state_snapshots]
    first_lock = next((index for index, status in enumerate(statuses) if status in LOCKS), None)
    if case.status in LOCKS and _last_result(case) != "CONFIRM":
        message = f"the case is {case.status}, but its log does not end with a CONFIRM"
        notes.error("CH-LOCK-UNVALIDATED", f"{at}.status", message)
    if first_lock is not None and all(entry.result != "CONFIRM" for entry in case.third_party_log):
        place = f"{at}.state_snapshots[{first_lock}].STATUS"
        notes.error("CH-LOCK-UNVALIDATED", place, "the snapshot is locked, but the log has no CONFIRM")
    _check_locked_items(case, at, notes)
    locked = case.status in LOCKS or first_lock is not None or case.locked_decisions
    if (locked or case.third_party_log) and Status.PROVISIONAL_LOCK not in statuses[:first_lock]:
        message = "the case was validated or locked without first reaching PROVISIONAL_LOCK"
        notes.error("CH-LOCK-SKIPPED", f"{at}.state_snapshots", message)


def _check_locked_items(case: Case, at: str, notes: Notes) -> None:
    latest = {entry.item: entry.result for entry in case.third_party_log}
    for index, item in enumerate(case.locked_decisions):
        if latest.get(item) != "CONFIRM":
            message = "this item has no CONFIRM as its latest validation"
            notes.error("CH-LOCK-UNVALIDATED", f"{at}.locked_decisions[{index}]", message)


def _check_validators(case: Case, at: str, notes: Notes) -> None:
    names = (case.origin_system, case.origin_model, case.partner_system, case.partner_model)
    parties = {name.strip().casefold() for name in names}
    for index, entry in enumerate(case.third_party_log):
        place = f"{at}.third_party_log[{index}]"
        for field in ("validator", "item", "challenge", "rationale"):
            if not getattr(entry, field).strip():
                notes.error("CH-VALIDATOR", f"{place}.{field}", f"the validation's {field} is empty")
        if entry.validator.strip().casefold() in parties:
            notes.error("CH-VALIDATOR", f"{place}.validator", "the validator is one of the two parties")


def _last_result(case: Case) -> str | None:
    return case.third_party_log[-1].result if case.third_party_log else None
