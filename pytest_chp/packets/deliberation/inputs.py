"""What only a person or a model can say about a decision. None of it has a default that speaks for them."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from pytest_chp.core.errors import SetupError

Text = Annotated[str, Meta(pattern=r"\S")]
Texts = Annotated[list[Text], Meta(min_length=1)]
Score = Annotated[int, Meta(ge=0, le=100)]
Altitude = Annotated[str, Meta(pattern=r"^R([1-9]|10)( [\w ]+)?$")]
Tier = Literal["small", "mid", "high", "frontier"]
_T = TypeVar("_T")


class Input(Struct, forbid_unknown_fields=True):
    pass


class Dossier(Input):
    core_problem: Text
    goal_state: list[Text] = []
    current_state: list[Text] = []
    prior_decisions: list[Text] = []
    constraints: list[Text] = []
    unknowns: list[Text] = []
    scope: list[Text] = []
    origin_direction: list[Text] = []


class Disclosure(Input):
    weakest_assumptions: Annotated[list[Text], Meta(min_length=1, max_length=3)]
    invalidation_conditions: Annotated[list[Text], Meta(min_length=1, max_length=2)]
    key_vulnerability: Text


class Diagnosis(Input):
    item: Text
    symptom_altitude: Altitude
    constraint_altitude: Altitude
    diagnosis: Text


class Attack(Input):
    assumption_attacks: Texts
    vulnerability_strike: Text
    foundation_score: Score
    attack_summary: Text
    invalidation_exploitation: list[Text] = []


class DevilsAdvocate(Input):
    why_direction_wrong: Text
    what_not_seeing: Text
    false_consensus_risk: Text
    structural_vulnerabilities: Annotated[list[Text], Meta(max_length=3)]


class Proposal(Input):
    title: Text
    domain: Text
    owner: Text
    solvable: bool
    origin_model: Text
    dossier: Dossier
    foundation_disclosure: Disclosure
    decision_id: Annotated[str, Meta(pattern=r"^\w[\w.-]*\Z")] | None = None
    high_stakes: bool = False
    origin_system: Text = "Origin"
    partner_system: Text = "Partner"
    partner_model: Text | None = None
    origin_tier: Tier | None = None
    partner_tier: Tier | None = None
    accuracy_floor: Score | None = None
    blind_spots: list[Text] = []
    foundation_attack: Attack | None = None
    devils_advocate: DevilsAdvocate | None = None
    vcl_diagnoses: list[Diagnosis] | None = None


class Review(Input):
    """An adversary's pass over one claim."""

    foundation_disclosure: Disclosure
    foundation_attack: Attack
    devils_advocate: DevilsAdvocate
    vcl_diagnosis: Diagnosis
    findings: list[Text]
    adversary: Text | None = None


class Validation(Input):
    validator: Text
    item: Text
    challenge: Text
    result: Literal["CONFIRM", "REJECT"]
    rationale: Text


class Diagnoses(Input):
    vcl_diagnoses: list[Diagnosis]


class Points(Input):
    points: Texts


def read_as(kind: type[_T], value: object, what: str, path: Path | None = None) -> _T:
    try:
        return msgspec.convert(value, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SetupError(
            f"{what} is not usable: {error}", "docs/consensus.md lists its fields.", path
        ) from None


def read_text_of(value: object, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise SetupError(f"{what} is empty, or is not text", "Give its words.")
    return value
