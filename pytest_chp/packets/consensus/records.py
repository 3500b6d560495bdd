"""The JSON forms: a case, a report and a structured partner packet. Fields are in the order written."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from pytest_chp.packets.consensus.vocabulary import Delta, Phase, Status, Verdict

Score = Annotated[int, Meta(ge=0, le=100)]
RoundText = Annotated[str, Meta(pattern=r"\A-?[0-9]{1,9}(/5)?\Z")]


class Snapshot(Struct, rename="upper"):
    phase: int
    round: RoundText | int
    status: Status
    payload_echo: str
    foundation_score: int | None = None
    locked: list[str] = []
    provisional: list[str] = []
    provisional_lock: list[str] = []
    flip_active: list[str] = []
    blind_spots_acknowledged: dict[str, list[str]] = {}
    structural_vulnerabilities: list[str] = []
    third_party_pending: list[str] = []

    @property
    def round_number(self) -> int:
        return self.round if isinstance(self.round, int) else int(self.round.partition("/")[0])


class Item(Struct):
    item: str
    score: int | float
    status: Status
    disagreement: str = ""
    revision: str = ""
    flip_criteria: str = ""
    third_party_status: str = "N/A"


class Option(Struct):
    """The scores are as stated: that they are integers is a rule."""

    name: str
    clarity: Any
    leverage: Any
    risk: Any
    winner: bool = False
    total: Any = None


class PartnerPacket(Struct, kw_only=True):
    item_agreements: list[Item] = []
    winner_framing: str = ""
    scoring_table: list[Option] = []
    objections: list[str] = []
    frameworks: list[str] = []
    convergence_plan: list[str] = []
    state_snapshot: Snapshot


class ContextCheck(Struct, kw_only=True):
    memory_tools: Literal["AVAILABLE", "UNAVAILABLE"]
    prior_sessions_count: int
    prior_lock_versions: list[str] = []
    legacy_warning: bool = False
    related_locks: list[str] = []
    assessment: Literal["DUPLICATE", "RELATED", "SPARSE"]
    action: Literal["HALT_DUPLICATE", "AUTO_POPULATE", "PROCEED"]


class ModelParity(Struct):
    origin: str
    partner: str
    delta: Delta
    advisory: str | None = None


class Dossier(Struct):
    core_problem: str
    goal_state: list[str] = []
    current_state: list[str] = []
    prior_decisions: list[str] = []
    constraints: list[str] = []
    unknowns: list[str] = []
    scope: list[str] = []
    origin_direction: list[str] = []
    prior_round_summary: list[str] = []
    unknowns_carried: list[str] = []
    foundation_score: Score | None = None
    structural_vulnerabilities: list[str] = []


class DevilsAdvocate(Struct):
    phase: Phase
    round_number: int
    why_direction_wrong: str
    what_not_seeing: str
    false_consensus_risk: str
    structural_vulnerabilities: list[str] = []


class Diagnosis(Struct):
    item: str
    symptom_altitude: str
    constraint_altitude: str
    diagnosis: str


class Validation(Struct):
    validator: str
    item: str
    challenge: str
    result: Literal["CONFIRM", "REJECT"]
    rationale: str


class Round(Struct, kw_only=True):
    decision_id: str
    phase: int
    round_number: int
    payload_id: str
    origin_packet: str = ""
    partner_packet: str = ""
    payload_echo_confirmed: bool
    state_snapshot: Snapshot


class Case(Struct):
    decision_id: str
    title: str
    domain: str
    created_at: str
    owner: str
    status: Status = Status.EXPLORING
    high_stakes: bool = False
    current_phase: Phase = Phase.FOUNDATION
    current_round: int = 0
    origin_system: str = "Claude"
    origin_model: str = "UNKNOWN"
    partner_system: str = "UNKNOWN"
    partner_model: str = "UNKNOWN"
    context_check: ContextCheck | None = None
    model_parity: ModelParity | None = None
    dossier: Dossier | None = None
    foundation_score: Score | None = None
    locked_decisions: list[str] = []
    structural_vulnerabilities: list[str] = []
    blind_spots: list[str] = []
    flip_criteria: list[str] = []
    devil_advocate_rounds: list[DevilsAdvocate] = []
    vcl_diagnoses: list[Diagnosis] = []
    state_snapshots: list[Snapshot] = []
    third_party_log: list[Validation] = []
    rounds: list[Round] = []


class Disclosure(Struct):
    weakest_assumptions: list[str] = []
    invalidation_conditions: list[str] = []
    key_vulnerability: str = ""


class Attack(Struct, kw_only=True):
    assumption_attacks: list[str] = []
    invalidation_exploitation: list[str] = []
    vulnerability_strike: str = ""
    foundation_score: int
    attack_summary: str = ""


class Triangulation(Struct):
    status: Status | None = None
    foundation_score: int | None = None
    findings: list[Any] = []


class AccuracyGuard(Struct):
    requires_human_verification: bool = False
    violations: list[Any] = []
    triangulation: Triangulation | None = None


class Report(Struct):
    case: Case
    foundation_disclosure: Disclosure | None = None
    foundation_attack: Attack | None = None
    r0_verdict: Verdict | None = None
    foundation_verdict: Verdict | None = None
    initial_packet: str = ""
    accuracy_guard: AccuracyGuard | None = None
