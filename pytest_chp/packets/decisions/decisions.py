"""The steps of a decision, each one change to a registry. Models are asked before the lock is taken."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.models.blocking import ProjectModels
from pytest_chp.packets.consensus.statuses import FINAL, LAST_ROUND
from pytest_chp.packets.decisions import questions
from pytest_chp.packets.decisions.decision import Council, Decision, joined
from pytest_chp.packets.decisions.inputs import (
    DevilsAdvocate,
    Proposal,
    Review,
    Validation,
    read_as,
    read_text_of,
)
from pytest_chp.packets.decisions.locking import record_validation
from pytest_chp.packets.decisions.opening import open_case, screen, send_first_packet
from pytest_chp.packets.decisions.origin_text import origin_packet
from pytest_chp.packets.decisions.panel import Panel
from pytest_chp.packets.decisions.registry import Registry, Stored
from pytest_chp.packets.decisions.rounds import (
    needs_devils_advocate,
    next_round,
    read_reply,
    record_reply,
    require_open,
)
from pytest_chp.packets.decisions.triangulation import record_triangulation

Fields = Mapping[str, object]


class Decisions:
    """The registry at `path`, or else one in memory. The first of `models` is the partner."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        models: Sequence[str] = (),
        base_url: str | None = None,
    ) -> None:
        self._registry = Registry(None if path is None else Path(path))
        self._panel: Panel | None = None
        if models:
            names = [models] if isinstance(models, str) else models
            self._panel = Panel(names, ProjectModels(names[0], base_url).ask)
        elif base_url:
            raise SetupError("there is a base URL but no model", "Name one with --model.")

    def start(self, proposal: Fields) -> Decision:
        parts, council = read_as(Proposal, proposal, "the proposal"), None
        if self._panel:
            parts = replace(parts, partner_model=parts.partner_model or self._panel.model())
            earlier = self._registry.cases()
            screened = screen(parts, earlier.values())
            if screened.status not in FINAL:
                _require_new(screened.id, earlier)
                parts = questions.complete(self._partner(screened), parts)
                council = self._council(open_case(parts, earlier.values()))
        with self._registry.editing() as cases:
            decision = open_case(parts, cases.values())
            if decision.case.context_check and decision.case.context_check.action == "HALT_DUPLICATE":
                return decision
            _require_new(decision.id, cases)
            if decision.status not in FINAL:
                _heed(decision, council)
                send_first_packet(decision)
            _store(decision, cases)
        return decision

    def answer(self, decision_id: str, text: str) -> Decision:
        """Writes the waiting packet anew, with the origin's answer to the last round in it."""
        text = read_text_of(text, "the answer")
        with self._changing(decision_id) as decision:
            _reissue(decision, text)
        return decision

    def receive(
        self, decision_id: str, reply: str | None = None, *, devils_advocate: Fields | None = None
    ) -> Decision:
        """One round. With no `reply`, the partner's model is asked for it."""
        advocate = None
        if devils_advocate is not None:
            advocate = read_as(DevilsAdvocate, devils_advocate, "the devil's advocate")
        seen = self.show(decision_id)
        require_open(seen.case, next_round(seen.case))
        if reply is None:
            partner = self._partner(seen)
            if not seen.packet:
                with self._changing(decision_id) as seen:
                    _reissue(seen)
            reply = questions.ask_partner(partner, seen)
        number = read_reply(seen, read_text_of(reply, "the reply")).state_snapshot.round_number
        if self._panel and not advocate and needs_devils_advocate(seen.case, number):
            advocate = questions.ask_devils_advocate(self._panel, seen)
        if council := self._council(seen):
            council.feed_back_to_round = min(number + 1, LAST_ROUND)
        with self._changing(decision_id) as decision:
            _heed(decision, council)
            record_reply(decision, reply, advocate)
        return decision

    def validate(self, decision_id: str, validation: Fields) -> Decision:
        entry = read_as(Validation, validation, "the validation")
        with self._changing(decision_id) as decision:
            record_validation(decision, entry)
            _refresh(decision)
        return decision

    def triangulate(self, decision_id: str, claim: str, review: Fields | None = None) -> Decision:
        """Returns the checked decision. With no `review`, the first model is the adversary."""
        claim = read_text_of(claim, "the claim")
        if review is not None:
            found = read_as(Review, review, "the review")
        elif self._panel:
            found = questions.ask_adversary(self._panel, self.show(decision_id), claim)
        else:
            raise SetupError(
                "nobody has tested the claim", "Give a review's file, or name a model with --model."
            )
        with self._registry.editing() as cases:
            decision = _find(decision_id, cases)
            _store(record_triangulation(decision, claim, found, cases), cases)
            _refresh(decision)
            _store(decision, cases)
        return decision

    def show(self, decision_id: str) -> Decision:
        return _find(decision_id, self._registry.cases())

    def __iter__(self) -> Iterator[Decision]:
        return map(Decision.load, self._registry.cases().values())

    @contextmanager
    def _changing(self, decision_id: str) -> Iterator[Decision]:
        with self._registry.editing() as cases:
            decision = _find(decision_id, cases)
            yield decision
            _store(decision, cases)

    def _partner(self, decision: Decision) -> Panel:
        if self._panel is None:
            raise SetupError(
                "there is no reply to receive", "Give its file, or name the partner with --model."
            )
        named, asked = decision.case.partner_model, self._panel.model()
        if named != asked:
            problem = f"parity is checked for the partner {named!r}, but the first model is {asked!r}"
            raise SetupError(problem, f"Pass --model {named} first.")
        return self._panel

    def _council(self, decision: Decision) -> Council | None:
        return (
            questions.hold_council(self._panel, decision) if self._panel and decision.council_is_due else None
        )


def _find(decision_id: str, cases: Mapping[str, Stored]) -> Decision:
    if decision_id not in cases:
        remedy = suggest(decision_id, cases) if cases else "Start one, or name the registry with --registry."
        raise SetupError(f"the registry has no decision {decision_id!r}", remedy)
    decision = Decision.load(cases[decision_id])
    if decision.id != decision_id:
        raise SetupError(f"the case under {decision_id!r} has the id {decision.id!r}", "Make the two agree.")
    return decision


def _require_new(decision_id: str, cases: Mapping[str, Stored]) -> None:
    if decision_id in cases:
        raise SetupError(f"the id {decision_id!r} is taken", "Give the proposal another `decision_id`.")


def _store(decision: Decision, cases: dict[str, Stored]) -> None:
    decision.require_valid()
    cases[decision.id] = decision.stored(cases.get(decision.id))


def _heed(decision: Decision, council: Council | None) -> None:
    if council:
        case, decision.working.council = decision.case, council
        case.structural_vulnerabilities = joined(
            case.structural_vulnerabilities, council.synthesized_vulnerabilities
        )


def _reissue(decision: Decision, answer: str = "") -> None:
    case, number = decision.case, next_round(decision.case)
    require_open(case, number)
    if answer and case.dossier:
        said = f"Origin, before round {number}: {answer}"
        case.dossier.prior_round_summary = joined(case.dossier.prior_round_summary, [said])
    if case.rounds:
        decision.working.waiting_packet = origin_packet(decision, number)
    else:
        send_first_packet(decision)


def _refresh(decision: Decision) -> None:
    """The packet that waits must carry the news."""
    if decision.packet:
        _reissue(decision)
