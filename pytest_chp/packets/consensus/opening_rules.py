"""A case's gates, and what it must hold once it has gone past them."""

from collections.abc import Iterator, Mapping

from pytest_chp.packets.consensus.foundation import check_diagnosis
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.parity import Delta, parity
from pytest_chp.packets.consensus.records import Case, Dossier
from pytest_chp.packets.consensus.statuses import FIRST_IMPLEMENTATION_ROUND, FOUNDATION_PASS, Status

_ALWAYS_WORTH_IT = ("capital_allocation", "board_decision")
_MOST_VULNERABILITIES = 3


def went_on(case: Case) -> bool:
    stopped = case.status in (Status.HALT, Status.REFRAME_REQUIRED)
    return bool(case.rounds or case.third_party_log or not stopped)


def failed_r0_tests(case: Case) -> list[str]:
    """`Solvable` is the caller's word, so it cannot be recomputed."""
    dossier = case.dossier or Dossier("")
    tests = {
        "Scoped": dossier.scope,
        "Valid": dossier.current_state,
        "Worth_it": case.high_stakes or case.domain in _ALWAYS_WORTH_IT,
    }
    return [name for name, passed in tests.items() if not passed]


def check_opening(case: Case, at: str, tiers: Mapping[str, str], notes: Notes) -> None:
    if case.model_parity:
        delta = parity(case.origin_model, case.partner_model, tiers)
        if case.model_parity.delta is not delta:
            notes.warn("CH-PARITY-RECORD", f"{at}.model_parity.delta", f"the two models' tiers give {delta}")
    for index, diagnosis in enumerate(case.vcl_diagnoses):
        check_diagnosis(diagnosis, f"{at}.vcl_diagnoses[{index}]", notes)
    _check_devils_advocate(case, f"{at}.devil_advocate_rounds", notes)
    if not went_on(case):
        return
    failed = [*_failed_gates(case)]
    for rule, field, reason in failed:
        notes.error(rule, f"{at}.{field}", f"the case went on although {reason}")
    if failed and case.rounds:
        notes.error("CH-AFTER-HALT", f"{at}.rounds", "the case has rounds although it failed a gate")
    for field in ("context_check", "model_parity", "dossier", "foundation_score"):
        if getattr(case, field) is None:
            notes.error("CH-OPENING", f"{at}.{field}", f"the case went on with no {field}")
    if all(snapshot.round_number != 0 for snapshot in case.state_snapshots):
        notes.error("CH-OPENING", f"{at}.state_snapshots", "the case went on with no round 0 snapshot")
    if not case.vcl_diagnoses:
        notes.error("CH-OPENING", f"{at}.vcl_diagnoses", "the case went on with no VCL diagnosis")
    _check_dossier(case.dossier or Dossier(""), f"{at}.dossier", notes)
    if not case.structural_vulnerabilities:
        notes.warn("CH-CARRY", f"{at}.structural_vulnerabilities", "the case carries no vulnerabilities")


def _failed_gates(case: Case) -> Iterator[tuple[str, str, str]]:
    if case.context_check and case.context_check.action == "HALT_DUPLICATE":
        yield "CH-DUPLICATE", "context_check.action", "it duplicates an earlier one"
    if case.model_parity and case.model_parity.delta is Delta.SIGNIFICANT:
        yield "CH-PARITY", "model_parity.delta", "its models are more than one tier apart"
    for test in failed_r0_tests(case):
        yield "CH-R0", "high_stakes" if test == "Worth_it" else "dossier", f"it fails the R0 test {test}"
    if case.foundation_score is not None and case.foundation_score < FOUNDATION_PASS:
        yield "CH-FOUNDATION-SCORE", "foundation_score", f"its foundation scored under {FOUNDATION_PASS}"


def _check_dossier(dossier: Dossier, at: str, notes: Notes) -> None:
    if dossier.core_problem.strip() in ("", "UNKNOWN"):
        notes.error("CH-DOSSIER", f"{at}.core_problem", "the core problem is not stated")
    if sum(map(bool, (dossier.goal_state, dossier.current_state, dossier.constraints, dossier.scope))) < 3:
        notes.error(
            "CH-DOSSIER", at, "three of goal_state, current_state, constraints and scope must be filled"
        )
    if not dossier.unknowns:
        notes.warn("CH-CARRY", f"{at}.unknowns", "the case carries no unknowns")


def _check_devils_advocate(case: Case, at: str, notes: Notes) -> None:
    argued = {entry.round_number for entry in case.devil_advocate_rounds}
    implementing = any(record.round_number == FIRST_IMPLEMENTATION_ROUND for record in case.rounds)
    for number, due in ((0, went_on(case)), (FIRST_IMPLEMENTATION_ROUND, implementing)):
        if due and number not in argued:
            notes.error("CH-DEVIL", at, f"there is no devil's advocate for round {number}")
    for index, entry in enumerate(case.devil_advocate_rounds):
        for field in ("why_direction_wrong", "what_not_seeing", "false_consensus_risk"):
            if not getattr(entry, field).strip():
                notes.error("CH-DEVIL", f"{at}[{index}].{field}", "this argument is empty")
        if len(entry.structural_vulnerabilities) > _MOST_VULNERABILITIES:
            message = f"an entry names at most {_MOST_VULNERABILITIES} vulnerabilities"
            notes.error("CH-DEVIL", f"{at}[{index}].structural_vulnerabilities", message)
