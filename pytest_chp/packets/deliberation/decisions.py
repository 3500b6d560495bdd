"""The steps of a decision, each one change to a registry. Models are asked before the lock is taken."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.models.blocking import ProjectModels
from pytest_chp.packets.consensus.vocabulary import FINAL, LAST_ROUND
from pytest_chp.packets.deliberation.inputs import (
    DevilsAdvocate,
    Proposal,
    Review,
    Validation,
    read_as,
    read_text_of,
)
from pytest_chp.packets.deliberation.opening import open_case, screen, send_first_packet
from pytest_chp.packets.deliberation.origin_text import origin_packet
from pytest_chp.packets.deliberation.outside_review import record_triangulation, record_validation
from pytest_chp.packets.deliberation.panel import (
    Panel,
    ask_adversary,
    ask_devils_advocate,
    ask_partner,
    complete,
    hold_council,
)
from pytest_chp.packets.deliberation.registry import Registry, Stored
from pytest_chp.packets.deliberation.rounds import (
    needs_devils_advocate,
    next_round,
    read_reply,
    record_reply,
    require_open,
)
from pytest_chp.packets.deliberation.state import Council, Deliberation, joined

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

    def start(self, proposal: Fields) -> Deliberation:
        parts, council = read_as(Proposal, proposal, "the proposal"), None
        if self._panel:
            parts = replace(parts, partner_model=parts.partner_model or self._panel.model())
            earlier = self._registry.cases()
            screened = screen(parts, earlier.values())
            if screened.status not in FINAL:
                _require_new(screened.id, earlier)
                parts = complete(self._partner(screened), parts)
                council = self._council(open_case(parts, earlier.values()))
        with self._registry.editing() as cases:
            deliberation = open_case(parts, cases.values())
            if deliberation.case.context_check and deliberation.case.context_check.action == "HALT_DUPLICATE":
                return deliberation
            _require_new(deliberation.id, cases)
            if deliberation.status not in FINAL:
                _heed(deliberation, council)
                send_first_packet(deliberation)
            _store(deliberation, cases)
        return deliberation

    def answer(self, decision_id: str, text: str) -> Deliberation:
        """Writes the waiting packet anew, with the origin's answer to the last round in it."""
        text = read_text_of(text, "the answer")
        with self._changing(decision_id) as deliberation:
            _reissue(deliberation, text)
        return deliberation

    def receive(
        self, decision_id: str, reply: str | None = None, *, devils_advocate: Fields | None = None
    ) -> Deliberation:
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
            reply = ask_partner(partner, seen)
        number = read_reply(seen, read_text_of(reply, "the reply")).state_snapshot.round_number
        if self._panel and not advocate and needs_devils_advocate(seen.case, number):
            advocate = ask_devils_advocate(self._panel, seen)
        if council := self._council(seen):
            council.feed_back_to_round = min(number + 1, LAST_ROUND)
        with self._changing(decision_id) as deliberation:
            _heed(deliberation, council)
            record_reply(deliberation, reply, advocate)
        return deliberation

    def validate(self, decision_id: str, validation: Fields) -> Deliberation:
        entry = read_as(Validation, validation, "the validation")
        with self._changing(decision_id) as deliberation:
            record_validation(deliberation, entry)
            _refresh(deliberation)
        return deliberation

    def triangulate(self, decision_id: str, claim: str, review: Fields | None = None) -> Deliberation:
        """Returns the checked decision. With no `review`, the first model is the adversary."""
        claim = read_text_of(claim, "the claim")
        if review is not None:
            found = read_as(Review, review, "the review")
        elif self._panel:
            found = ask_adversary(self._panel, self.show(decision_id), claim)
        else:
            raise SetupError(
                "nobody has tested the claim", "Give a review's file, or name a model with --model."
            )
        with self._registry.editing() as cases:
            deliberation = _find(decision_id, cases)
            _store(record_triangulation(deliberation, claim, found, cases), cases)
            _refresh(deliberation)
            _store(deliberation, cases)
        return deliberation

    def show(self, decision_id: str) -> Deliberation:
        return _find(decision_id, self._registry.cases())

    def __iter__(self) -> Iterator[Deliberation]:
        return map(Deliberation.load, self._registry.cases().values())

    @contextmanager
    def _changing(self, decision_id: str) -> Iterator[Deliberation]:
        with self._registry.editing() as cases:
            deliberation = _find(decision_id, cases)
            yield deliberation
            _store(deliberation, cases)

    def _partner(self, deliberation: Deliberation) -> Panel:
        if self._panel is None:
            raise SetupError(
                "there is no reply to receive", "Give its file, or name the partner with --model."
            )
        named, asked = deliberation.case.partner_model, self._panel.model()
        if named != asked:
            problem = f"parity is checked for the partner {named!r}, but the first model is {asked!r}"
            raise SetupError(problem, f"Pass --model {named} first.")
        return self._panel

    def _council(self, deliberation: Deliberation) -> Council | None:
        return (
            hold_council(self._panel, deliberation) if self._panel and deliberation.council_is_due else None
        )


def _find(decision_id: str, cases: Mapping[str, Stored]) -> Deliberation:
    if decision_id not in cases:
        remedy = suggest(decision_id, cases) if cases else "Start one, or name the registry with --registry."
        raise SetupError(f"the registry has no decision {decision_id!r}", remedy)
    deliberation = Deliberation.load(cases[decision_id])
    if deliberation.id != decision_id:
        raise SetupError(
            f"the case under {decision_id!r} has the id {deliberation.id!r}", "Make the two agree."
        )
    return deliberation


def _require_new(decision_id: str, cases: Mapping[str, Stored]) -> None:
    if decision_id in cases:
        raise SetupError(f"the id {decision_id!r} is taken", "Give the proposal another `decision_id`.")


def _store(deliberation: Deliberation, cases: dict[str, Stored]) -> None:
    deliberation.require_valid()
    cases[deliberation.id] = deliberation.stored(cases.get(deliberation.id))


def _heed(deliberation: Deliberation, council: Council | None) -> None:
    if council:
        case, deliberation.working.council = deliberation.case, council
        case.structural_vulnerabilities = joined(
            case.structural_vulnerabilities, council.synthesized_vulnerabilities
        )


def _reissue(deliberation: Deliberation, answer: str = "") -> None:
    case, number = deliberation.case, next_round(deliberation.case)
    require_open(case, number)
    if answer and case.dossier:
        said = f"Origin, before round {number}: {answer}"
        case.dossier.prior_round_summary = joined(case.dossier.prior_round_summary, [said])
    if case.rounds:
        deliberation.working.waiting_packet = origin_packet(deliberation, number)
    else:
        send_first_packet(deliberation)


def _refresh(deliberation: Deliberation) -> None:
    """The packet that waits must carry the news."""
    if deliberation.packet:
        _reissue(deliberation)
