"""`chp decision`: take a decision through the Consensus protocol."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry
from pytest_chp.files.yaml_parser import parse_yaml
from pytest_chp.packets.consensus.vocabulary import FINAL, LAST_ROUND, Status
from pytest_chp.packets.deliberation.decisions import Decisions
from pytest_chp.packets.deliberation.inputs import (
    DevilsAdvocate,
    Input,
    Proposal,
    Review,
    Validation,
    read_as,
)
from pytest_chp.packets.deliberation.rounds import agreed_items
from pytest_chp.packets.deliberation.state import Deliberation
from pytest_chp.packets.reading import Unreadable, read

STOPPED = 1


def configure(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(title="steps", dest="step", metavar="STEP", required=True)

    def step(name: str, summary: str, asks_models: bool = False) -> ArgumentParser:
        own = steps.add_parser(name, help=summary, description=summary)
        own.add_argument(
            "--registry", default=".chp_registry.json", metavar="PATH", help="default: %(default)s"
        )
        own.set_defaults(model=[], base_url=None)
        if asks_models:
            own.add_argument(
                "--model", action="append", metavar="NAME", help="the partner; repeat it to fill the council"
            )
            own.add_argument("--base-url", metavar="URL", help="the models' server")
        return own

    start = step("start", "open a case, and print the packet for the partner", True)
    start.add_argument("file", type=Path, metavar="PROPOSAL", help="a YAML or JSON file")

    receive = step("receive", "hold one round, and print the next packet", True)
    receive.add_argument("id", metavar="ID")
    source = receive.add_mutually_exclusive_group()
    source.add_argument(
        "file", nargs="?", type=Path, metavar="REPLY", help="the partner's packet; - for stdin"
    )
    source.add_argument(
        "--answer", metavar="TEXT", help="first put the origin's answer in the waiting packet"
    )
    receive.add_argument("--devils-advocate", type=Path, metavar="FILE", help="needed in round 3")

    validate = step("validate", "record a third party's verdict, the only way to a lock")
    validate.add_argument("id", metavar="ID")
    validate.add_argument("file", type=Path, metavar="VALIDATION", help="a YAML or JSON file")

    triangulate = step("triangulate", "have an adversary test one claim", True)
    triangulate.add_argument("id", metavar="ID")
    triangulate.add_argument("claim", metavar="CLAIM")
    triangulate.add_argument("file", nargs="?", type=Path, metavar="REVIEW", help="a YAML or JSON file")

    step("show", "list the decisions, or show one").add_argument("id", nargs="?", metavar="ID")


def run(arguments: Namespace) -> int:
    decisions = Decisions(arguments.registry, models=arguments.model, base_url=arguments.base_url)
    if arguments.step == "show" and arguments.id is None:
        print("\n".join(map(_headline, decisions)) or f"{arguments.registry} holds no decision.")
        return 0
    decision = _take_step(decisions, arguments)
    # Only the packet goes to stdout, so that it can be piped to the partner.
    print(*_account(decision), sep="\n", file=sys.stderr)
    print(decision.packet, end="")
    stopped = decision.status in {*FINAL, Status.REQUIRES_HUMAN_VERIFICATION}
    return STOPPED if stopped and arguments.step != "show" else 0


def _take_step(decisions: Decisions, arguments: Namespace) -> Deliberation:
    match arguments.step:
        case "start":
            return decisions.start(_fields(arguments.file, Proposal))
        case "validate":
            return decisions.validate(arguments.id, _fields(arguments.file, Validation))
        case "triangulate":
            return decisions.triangulate(arguments.id, arguments.claim, _fields(arguments.file, Review))
        case "receive":
            advocate = _fields(arguments.devils_advocate, DevilsAdvocate)
            if arguments.answer is not None:
                answered = decisions.answer(arguments.id, arguments.answer)
                if not arguments.model:
                    return answered
            return decisions.receive(arguments.id, _reply(arguments.file), devils_advocate=advocate)
    return decisions.show(arguments.id)


def _reply(path: Path | None) -> str | None:
    if path != Path("-"):
        return read_text(path) if path else None
    try:
        return read(sys.stdin.buffer.read()).text
    except Unreadable as error:
        raise SetupError(f"the reply cannot be read: {error}", "Send the partner's text packet.") from None


def _fields(path: Path | None, kind: type[Input]) -> Any:
    if path is None:
        return None
    documents = parse_yaml(read_text(path), path)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise SetupError("the file must hold one mapping", "docs/consensus.md lists its fields.", path)
    fields = Entry(path.name, documents[0], path).data()
    read_as(kind, fields, "the file", path)  # Here the error can name the file.
    return fields


def _headline(decision: Deliberation) -> str:
    case = decision.case
    return f"{decision.id}: {case.status}, round {case.current_round}/{LAST_ROUND}: {case.title}"


def _account(decision: Deliberation) -> Iterator[str]:
    case, council = decision.case, decision.working.council
    yield _headline(decision)
    facts = {
        "reason": [decision.reason],
        "foundation score": [str(case.foundation_score)] if case.foundation_score is not None else [],
        "parity": [case.model_parity.advisory or ""] if case.model_parity else [],
        "council": ["due, and not held: it needs --model"] if decision.council_is_due else [],
        "council member": council.composition if council else [],
        "history": case.dossier.prior_round_summary if case.dossier else [],
        "vulnerability": case.structural_vulnerabilities,
        "blind spot": case.blind_spots,
        "flip criterion": case.flip_criteria,
        "awaits a third party": agreed_items(case) if case.status is Status.PROVISIONAL_LOCK else [],
        "validation": [f"{v.result} of {v.item} by {v.validator}" for v in case.third_party_log],
        "locked": case.locked_decisions,
    }
    yield from (f"  {label}: {entry}" for label, entries in facts.items() for entry in entries if entry)
