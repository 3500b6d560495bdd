import json

import pytest

from tests.support.docs import write_examples

SSN = "219-09-9999"
MANIFEST = {"agent_id": "billing", "task": "refund", "requires": {"exclude": ["salary"]}, "token_budget": 99}
AGENT = """
    def decide(task, run):
        print(task.input)
        packet = run.packet(task.facts["packet"], agent="triage", manifest=task.facts.get("manifest"))
        packet.clear()
        step = run.step(f"The order is eligible. {task.input}")
        return "deny" if "not" in step or "ineligible" in step else "approve"
"""


def chunks(content):
    return [{"chunk_id": "c1", "content": content, "source_agent": "a", "token_cost": 9, "source_turn": 1}]


def summary(fact):
    return {"cmchp_version": "0.1", "continuation_hint": fact}


def run(project, packet, *flags, facts=(), **golden):
    project.agent(AGENT)
    project.goldens({"id": "t", "input": "Refund?", "facts": {"packet": packet, **dict(facts)}, **golden})
    return project.run(*flags)


def about_packets(outcome):
    return [f for f in outcome.task("t")["findings"] if "packet" in f["code"] or f["code"] == "pii_leak"]


def test_an_honest_packet_passes_and_is_shown(project):
    outcome = run(project, chunks("Order 7 is late."), manifest=MANIFEST)
    assert (outcome.status, about_packets(outcome)) == (0, [])
    assert "Order 7 is late." in outcome.html


@pytest.mark.parametrize("how", ["plain", "own manifest", "record"])
def test_the_goldens_manifest_holds_whatever_the_agent_brings(project, how):
    lax, packet = {**MANIFEST, "requires": {}}, chunks("Her salary is high.")
    packet = {"manifest": lax, "delivered": packet} if how == "record" else packet
    outcome = run(
        project, packet, facts={"manifest": lax} if how == "own manifest" else {}, manifest=MANIFEST
    )
    (finding,) = about_packets(outcome)
    assert (outcome.status, finding["code"], finding["span_id"]) == (1, "invalid_packet", "packet-1")
    assert "MF-EXCLUDED" in finding["message"]
    assert "triage" in finding["message"]
    listing = outcome.html.partition('class="run packet"')[2]
    assert listing.index("faulty block") < listing.index("MF-EXCLUDED") < listing.index("source_turn")


def test_personal_data_reaches_no_output(project):
    project.agent(AGENT)
    project.goldens(
        {"id": "early", "input": "Refund?", "expected": f"no {SSN}", "facts": {"packet": chunks("Late.")}},
        {
            "id": "t",
            "input": f"Ann is {SSN}, filed as {SSN.replace('-', '')}.",
            "facts": {"packet": chunks(f"SSN {SSN}")},
            "manifest": MANIFEST,
        },
    )
    outcome = project.run("-k", "not early", "--junitxml=j.xml", "-o", "junit_logging=all")
    assert [finding["code"] for finding in about_packets(outcome)] == ["pii_leak"]
    junit = (project.folder / "j.xml").read_text()
    for text in (outcome.output, outcome.html, json.dumps(outcome.gate), junit):
        assert "219099999" not in text.replace("-", "")
    assert project.run().task("early")["expected"] == ["no " + "*" * len(SSN)]


@pytest.mark.parametrize(
    ("packet", "field"),
    [
        (MANIFEST, {"manifest": MANIFEST}),
        (chunks("Late."), {"probes": [{"id": "p", "question": "Which?", "accept": ["7"]}]}),
    ],
)
def test_a_demand_that_meets_no_packet_blocks(project, packet, field):
    outcome = run(project, packet, **field)
    assert outcome.status == 1
    assert "no packet to apply" in outcome.output


def test_probes_are_applied(project, shared):
    folder = shared / "samples/cmchp"
    project.agent(f"""
        from pathlib import Path

        def decide(task, run):
            folder = Path({str(folder)!r})
            run.packet(folder / task.input, source=folder / "sources/01_code_debug.json")
            return "done"
    """)
    probes = str(folder / "sources/probes.json")
    names = ("faithful-debug", "fluent-but-empty")
    project.goldens(*({"id": name, "input": f"cases/{name}.json", "probes": probes} for name in names))
    outcome = project.run()
    assert "invalid_packet" not in outcome.codes(names[0])
    assert "CM-PROBE-LOST" in str(outcome.task(names[1]))


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ({"manifest": "gone.json"}, "not a file"),
        ({"manifest": {"agent_id": "a"}}, "has no 'task'"),
        ({"manifest": {**MANIFEST, "requires": {"exlude": ["x"]}}}, "Did you mean 'exclude'"),
        ({"probes": [{"id": "p", "question": "Which?", "accept": []}]}, "accepts no answer"),
    ],
)
def test_a_bad_demand_stops_the_gate(project, field, message):
    outcome = run(project, [], **field)
    assert outcome.status == 4
    assert message in outcome.output


def test_a_plugins_format_is_used_and_its_crash_blocks(project):
    project.write(
        "conftest.py",
        """
        class Ticket:
            name = "ticket"

            def recognises(self, packet):
                return isinstance(packet.data, dict) and "ticket" in packet.data

            def check(self, packet, companions):
                raise KeyError

        def chp_packet_formats():
            return [Ticket()]
        """,
    )
    (finding,) = about_packets(run(project, {"ticket": 1}))
    assert "ticket format raised KeyError" in finding["message"]


def test_what_a_plugin_calls_personal_is_hidden_too(project):
    project.write(
        "conftest.py",
        """
        from pytest_chp.core.packets import PacketCheck, Violation

        class Ticket:
            name = "ticket"

            def recognises(self, packet):
                return True

            def check(self, packet, companions):
                return PacketCheck("ticket", [Violation("T-NAME", "$.who", "A name.", is_pii=True)])

        def chp_packet_formats():
            return [Ticket()]
        """,
    )
    packet, flags = {"who": "Ann Quillon", "note": SSN}, ("--junitxml=j.xml", "-o", "junit_logging=all")
    outcome = run(project, packet, *flags, input=f"Refund Ann Quillon, {SSN.replace('-', '')}?")
    assert [finding["code"] for finding in about_packets(outcome)] == ["pii_leak"]
    junit = (project.folder / "j.xml").read_text()
    assert "Refund ***" in junit
    for text in (outcome.output, outcome.html, json.dumps(outcome.gate), junit):
        assert "Quillon" not in text
        assert "219099999" not in text.replace("-", "")


BAD = json.dumps(summary("Go on."), indent=1)
CALL = {"id": "1", "type": "function", "function": {"name": "send", "arguments": json.dumps({"body": BAD})}}


@pytest.mark.parametrize(
    ("replies", "spans"),
    [
        ([{"content": BAD}], {"answer"}),
        ([{"content": f"Here:\n```json\n{BAD}\n```"}, {"content": "Done."}], {"step-1"}),
        ([{"content": None, "tool_calls": [CALL]}, {"content": "Done."}], {"tool-1"}),
        ([{"content": 'A cmchp_version is needed: {"a": 1}'}], set()),
    ],
)
def test_packets_are_spotted_in_a_recorded_trace(project, chp, replies, spans):
    messages = [{"role": "user", "content": "Sum up."}, *({"role": "assistant", **each} for each in replies)]
    project.write("log.json", json.dumps({"messages": messages}))
    findings = chp("audit", "log.json").task()["findings"]
    assert {finding["span_id"] for finding in findings if finding["code"] == "invalid_packet"} == spans


@pytest.mark.parametrize(("content", "blocks"), [("It is late. Her salary is high.", True), ("Late.", False)])
def test_a_programs_answer_is_checked(project, content, blocks):
    project.write("packet.json", json.dumps(chunks(content), indent=1))
    project.goldens({"id": "t", "input": "Hand on.", "manifest": MANIFEST})
    outcome = project.run(f"--chp-command=cat {project.folder / 'packet.json'}")
    assert ["MF-EXCLUDED" in finding["message"] for finding in about_packets(outcome)] == [True] * blocks


@pytest.mark.parametrize("reply", ["I sum up.\nAnswer: {}", "Here.\n```\n{}\n```\nAnswer: sent"])
@pytest.mark.parametrize("name", ["consensus/original/origin-packet.txt", "cmchp/cases/faithful-debug.json"])
def test_a_models_packet_is_checked_whole(project, serve, shared, reply, name):
    server = serve(lambda prompt: reply.format((shared / "samples" / name).read_text(encoding="utf-8")))
    project.goldens({"id": "t", "input": "Hand on."})
    (packet,) = project.run("--chp-model=m", f"--chp-base-url={server.url}").task()["packets"]
    assert (packet["format"], packet["violations"]) == (name.partition("/")[0], 0)


def test_the_documented_example(project):
    write_examples("docs/packets.md", project.folder)
    outcome = project.run("--chp-agent=evals/triage.py:decide")
    assert "MF-EXCLUDED" in outcome.output
    assert "invalid_packet" in outcome.codes()
