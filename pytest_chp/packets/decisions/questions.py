"""What the models are asked: the attack, the devil's advocate, the council and the triangulation."""

from typing import Any

from msgspec.structs import replace

from pytest_chp.packets.consensus.records import Case
from pytest_chp.packets.consensus.statuses import COUNCIL_BELOW, FOUNDATION_PASS, LAST_ROUND
from pytest_chp.packets.decisions.decision import Council, Decision
from pytest_chp.packets.decisions.inputs import (
    Attack,
    DevilsAdvocate,
    Diagnoses,
    Points,
    Proposal,
    Review,
)
from pytest_chp.packets.decisions.opening import MOST_DIAGNOSES, require_one_each, require_thorough
from pytest_chp.packets.decisions.panel import Panel
from pytest_chp.packets.decisions.rounds import next_round, read_reply

_SCORING = (
    f"Score the foundation from 0 to 100, where under {FOUNDATION_PASS} means that it must be reframed."
)
_ALTITUDES = (
    "An altitude runs from R1, the most concrete, to R10, such as 'R2 Task' or 'R4 System'. "
    "Give the one at which the problem shows and the one that causes it."
)
_ATTACK = f"You attack the foundation of a proposal. Attack each of its weakest assumptions. {_SCORING}"
_DIAGNOSE = f"You diagnose each of the `items` once, under its exact name. {_ALTITUDES}"
_DEVIL = (
    "You are the devil's advocate. Say why this direction is wrong, what the parties do not see, and how "
    "they could agree and still be mistaken. Name up to three structural vulnerabilities."
)
_PARTNER = (
    "You are the partner in a consensus protocol, and you challenge the origin's proposal. Answer its packet "
    "with one packet, exactly as its SHAPE_LOCK block lays down, and with nothing else."
)
_SEATS = ("attacker 1", "attacker 2", "synthesiser")
_ANGLES = ("its assumptions and evidence", "its execution and its side effects")
_TRIANGULATE = (
    "You are an adversary who tests one claim against a case's dossier. Disclose its weakest "
    f"assumptions and attack each. {_SCORING} Play the devil's advocate, and diagnose the claim. "
    f"{_ALTITUDES} Under `findings`, list what the case overlooks, if anything."
)


def complete(panel: Panel, proposal: Proposal) -> Proposal:
    """Asks for the parts that the user left out, as far as the case will need them."""
    disclosure, scope = proposal.foundation_disclosure, proposal.dossier.scope
    material: dict[str, Any] = {
        "title": proposal.title,
        "dossier": proposal.dossier,
        "disclosure": disclosure,
    }
    attack = proposal.foundation_attack or panel.fill(
        Attack, _ATTACK, material, require=lambda attack: require_thorough(attack, disclosure)
    )
    proposal = replace(proposal, foundation_attack=attack)
    if attack.foundation_score < FOUNDATION_PASS:
        return proposal
    material["attack"] = attack
    if proposal.vcl_diagnoses is None:
        found = panel.fill(
            Diagnoses,
            _DIAGNOSE,
            material | {"items": scope[:MOST_DIAGNOSES]},
            require=lambda found: require_one_each(found.vcl_diagnoses, scope),
        )
        proposal = replace(proposal, vcl_diagnoses=found.vcl_diagnoses)
    advocate = proposal.devils_advocate or panel.fill(DevilsAdvocate, _DEVIL, material)
    return replace(proposal, devils_advocate=advocate)


def ask_devils_advocate(panel: Panel, decision: Decision) -> DevilsAdvocate:
    return panel.fill(DevilsAdvocate, _DEVIL, _brief(decision.case))


def ask_partner(panel: Panel, decision: Decision) -> str:
    def accept(text: str) -> str:
        read_reply(decision, text)
        return text

    return panel.ask(_PARTNER, decision.packet, accept)


def hold_council(panel: Panel, decision: Decision) -> Council:
    """The attackers work apart, each reviews the other, and the synthesiser reviews both."""
    case = decision.case
    brief = _brief(case) | {"disclosure": decision.working.foundation_disclosure}

    def points(seat: int, task: str, **more: object) -> list[str]:
        return panel.fill(Points, f"You are {_SEATS[seat]} on a council. {task}", brief | more, seat).points

    attacks = [points(seat, f"Attack the decision for {angle}.") for seat, angle in enumerate(_ANGLES)]
    review = "Review the other attacker's points: say which hold, which do not, and why."
    reviews = [points(seat, review, points_to_review=attack) for seat, attack in enumerate(attacks[::-1])]
    synthesis = "Weigh the attacks and their reviews. List the vulnerabilities that stand."
    standing = points(2, synthesis, attacks=attacks, reviews=reviews)
    return Council(
        f"high stakes, and a foundation score of {case.foundation_score} is under {COUNCIL_BELOW}",
        [f"{name}: {panel.model(seat)}" for seat, name in enumerate(_SEATS)],
        _signed(attacks),
        _signed(reviews),
        standing,
        min(max(next_round(case), 1), LAST_ROUND),
    )


def ask_adversary(panel: Panel, decision: Decision, claim: str) -> Review:
    review = panel.fill(
        Review,
        _TRIANGULATE,
        _brief(decision.case) | {"claim": claim},
        require=lambda review: require_thorough(review.foundation_attack, review.foundation_disclosure),
    )
    return replace(review, adversary=panel.model())


def _brief(case: Case) -> dict[str, Any]:
    fields = ("title", "dossier", "structural_vulnerabilities", "blind_spots", "flip_criteria")
    return {field: getattr(case, field) for field in fields}


def _signed(points_by_seat: list[list[str]]) -> list[str]:
    return [f"{_SEATS[seat]}: {point}" for seat, points in enumerate(points_by_seat) for point in points]
