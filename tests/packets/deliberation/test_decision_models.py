import asyncio
import json

import pytest

from pytest_chp import Decisions, check_packet
from pytest_chp.core.errors import SetupError
from tests.packets.deliberation.parts import ATTACK, BARE, DEVIL, DIAGNOSIS, ID, PROPOSAL, REVIEW, reply_to
from tests.support.model_server import Raw


def brain(prompt):
    role, material = prompt.turns[0][1], prompt.turns[1][1]
    if role.startswith("You are the partner"):
        return reply_to(material)
    answers = {
        "You attack": ATTACK | {"foundation_score": 80},
        "You diagnose": {"vcl_diagnoses": [DIAGNOSIS]},
        "You are the devil": DEVIL,
        "You are an adversary": REVIEW,
        "You are attacker 1": {"points": ["Stale figures"]},
        "You are attacker 2": {"points": ["No staff"]},
        "You are synthesiser": {"points": ["Nobody can run it"]},
    }
    return f"```json\n{json.dumps(next(a for start, a in answers.items() if role.startswith(start)))}\n```"


def test_models_hold_the_rounds_the_council_and_the_triangulation(project, chp, serve):
    server = serve(brain)
    flags = ("--model", "gpt-4o", "--model", "other", "--base-url", server.url)
    project.write("p.json", json.dumps(BARE))
    assert "vulnerability: Nobody can run it" in chp("decision", "start", "p.json", *flags).output
    council = [request.body for request in server.requests[3:]]
    assert [body["model"] for body in council] == ["gpt-4o", "other", "gpt-4o", "other", "gpt-4o"]
    assert "No staff" in str(council[2])
    assert "Stale figures" in str(council[3])
    assert [chp("decision", "receive", ID, *flags).status for _ in range(7)] == [0] * 6 + [4]
    tested = chp("decision", "triangulate", ID, "It is cheaper", *flags)
    assert "blind spot: Egress is not priced" in tested.output
    registry = json.loads((project.folder / ".chp_registry.json").read_text())
    assert check_packet(registry).valid
    assert registry[ID]["status"] == "PROVISIONAL_LOCK"
    assert [entry["round_number"] for entry in registry[ID]["devil_advocate_rounds"]] == [0, 3]
    assert registry[f"triangulation-{ID}-1"]["partner_model"] == "gpt-4o"


@pytest.mark.parametrize("said", ["I agree.", "{}", '{"a": ', "[" * 5000, None])
@pytest.mark.parametrize(
    "step",
    [
        lambda d: d.start(BARE | {"title": "Other"}),
        lambda d: d.receive(ID),
        lambda d: d.triangulate(ID, "It is cheaper"),
    ],
)
def test_a_malformed_reply_loses_nothing(project, serve, said, step):
    path, server = project.folder / "r.json", serve(lambda prompt: said)
    server.intercept = lambda request: None if said else Raw(400, {"error": {"message": "no"}})
    Decisions(path).start(PROPOSAL)
    before = path.read_bytes()
    decisions = Decisions(path, models=["gpt-4o"], base_url=server.url)
    with pytest.raises(SetupError):
        step(decisions)
    assert path.read_bytes() == before
    server.brain, server.intercept = brain, lambda request: None
    assert step(decisions).status == "EXPLORING"


def test_a_model_may_correct_itself_even_inside_an_event_loop(project, serve):
    server = serve(lambda prompt: brain(prompt) if "CH-ENVELOPE" in prompt.text else "Fine by me.")
    decisions = Decisions(models=["gpt-4o"], base_url=server.url)
    decisions.start(PROPOSAL)

    async def pipeline():
        return decisions.receive(ID)

    assert len(asyncio.run(pipeline()).case.rounds) == 1
    assert len(server.requests) == 2


def test_no_model_is_paid_for_a_halt_or_swapped_after_parity(project, serve):
    server = serve(brain)
    decisions = Decisions(models=["gpt-5-nano"], base_url=server.url)
    assert decisions.start(BARE | {"title": "Other", "solvable": False}).status == "HALT"
    with pytest.raises(SetupError, match="parity"):
        decisions.start(PROPOSAL)
    assert server.requests == []
