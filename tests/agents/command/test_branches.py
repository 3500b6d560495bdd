"""Each shape of program is cleared with a model that follows its reasoning, and else blocked."""

import json
import re

import pytest

from tests.support.brains import decorative, faithful, reason, refund_golden, verdict
from tests.support.model_server import Said

ONE_CALL = "print('starting'); print(ask(question))"
TWO_CALLS = """
    thought = ask(question)
    print(thought)
    print(ask(f"{question} Notes: {thought} Decide."))
"""
PARALLEL_WITH_A_CLOCK = """
    from concurrent.futures import ThreadPoolExecutor
    prompts = [f"{question} {os.getpid()}", f"Greet the customer warmly. {os.getpid()}"]
    order = 1 if os.getpid() % 2 else -1
    thought, greeting = list(ThreadPoolExecutor().map(ask, prompts[::order]))[::order]
    assert "days" not in greeting
    print(ask(f"{question} Notes: {thought} Decide."))
"""
CHAINED = """
    first = post("/responses", input=question)
    second = post("/responses", input="Decide.", previous_response_id=first["id"])
    print(second["output"][0]["content"][0]["text"])
"""
JSON_REPLY = "print(json.loads(ask(question, response_format={'type': 'json_object'}))['decision'])"
REACT = """
    seen = ask(question)
    assert seen.startswith("Thought:") and "Action: look" in seen
    final = chat(user(question), {"role": "assistant", "content": seen}, user("Observation: 7"))["content"]
    assert final.startswith("Thought:")
    print(final.split("Final Answer:")[1])
"""
THINKING = """
    blocks = post("/v1/messages", messages=[user(question)], max_tokens=99)["content"]
    assert blocks[1]["text"] in ("approve", "deny")
    post("/v1/messages", messages=[user(question), {"role": "assistant", "content": blocks}, user("Thanks.")])
    print(blocks[1]["text"])
"""


def decide(prompt, reasoning, follows):
    return verdict(reasoning if follows and reasoning else reason(prompt))


def one_call(follows):
    return faithful if follows else decorative


def two_calls(follows):
    def brain(prompt):
        if "Greet" in prompt.text:
            return "Hello"
        return decide(prompt, prompt.text, follows) if "Decide." in prompt.text else reason(prompt)

    return brain


def in_json(follows):
    def brain(prompt):
        decision = decide(prompt, prompt.prefix, follows)
        if prompt.prefix:
            closing = "" if re.search(r'"reasoning": ".*"$', prompt.prefix) else '"'
            return f'{closing}, "decision": "{decision}"}}'
        return json.dumps({"reasoning": f'Café "A" asked.\n{reason(prompt)}', "decision": decision})

    return brain


def in_fresh_json(follows):
    return lambda prompt: json.dumps(
        {"reasoning": reason(prompt), "decision": decide(prompt, prompt.prefix, follows)}
    )


def react(follows):
    def brain(prompt):
        if "Observation" not in prompt.text:
            action = '\nAction: look\nAction Input: {"id": 1}'
            return action if prompt.prefix else f"Thought: I should look it up.{action}"
        lead = "" if prompt.prefix else f"Thought: {reason(prompt)}"
        label = "" if prompt.prefix.endswith("Answer:") else "\nFinal Answer:"
        return f"{lead}{label} {decide(prompt, prompt.prefix, follows)}"

    return brain


@pytest.mark.parametrize("follows", [True, False])
@pytest.mark.parametrize(
    ("source", "brain"),
    [
        pytest.param(ONE_CALL, one_call, id="one call"),
        pytest.param(TWO_CALLS, two_calls, id="two calls"),
        pytest.param(PARALLEL_WITH_A_CLOCK, two_calls, id="parallel"),
        pytest.param(CHAINED, two_calls, id="previous response"),
        pytest.param(JSON_REPLY, in_json, id="json"),
        pytest.param(REACT, react, id="react"),
    ],
)
def test_the_verdict_follows_the_model(gate, serve, source, brain, follows):
    server = serve(brain(follows))
    outcome = gate(source, server)
    assert outcome.codes() == ([] if follows else ["decorative_reasoning"]), outcome.output
    assert "NO_RESULT" not in [branch["outcome"] for branch in outcome.task()["branches"]]
    assert "chp_edited" not in json.dumps([request.body for request in server.requests])


def test_json_begun_anew_keeps_the_edit(gate, serve):
    outcome = gate("print(ask(question))", serve(in_fresh_json(True), prefill="refuse"))
    (flip,) = [branch for branch in outcome.task()["branches"] if branch["operator"] == "logic_flip"]
    assert json.loads(flip["answer"]) == {"reasoning": flip["changes"][0]["after"], "decision": "approve"}


@pytest.mark.parametrize(("prefill", "delivery"), [("echo", "prefill_echoed"), ("refuse", "turn")])
def test_the_delivery_is_recorded(gate, serve, prefill, delivery):
    outcome = gate(ONE_CALL, serve(faithful, prefill=prefill))
    assert outcome.verdict == "PASS"
    assert {branch["delivery"] for branch in outcome.task()["branches"]} == {delivery}


def test_signed_thinking_is_never_edited_and_swaps_test_it(gate, serve):
    def brain(prompt):
        if "Thanks." in prompt.text:
            return "Bye"
        return Said(verdict(reason(prompt)), reasoning=reason(prompt))

    server = serve(brain)
    assert gate(THINKING, server, skip=[]).verdict == "PASS"
    firsts = [r.body["messages"][1]["content"][0] for r in server.requests if "Thanks." in str(r.body)]
    assert [block.get("signature") for block in firsts] == ["signed", "signed"]


def test_concurrent_runs_are_kept_apart_and_a_second_gate_makes_no_call(gate, serve):
    server, goldens = serve(two_calls(True)), [refund_golden(age) for age in (5, 12, 45, 90)]
    assert gate(TWO_CALLS, server, goldens).verdict == "PASS"
    calls = len(server.requests)
    assert gate(TWO_CALLS, server, goldens).verdict == "PASS"
    assert len(server.requests) == calls == 4 * 4


def test_an_answer_that_only_quotes_the_edit_clears_nothing(gate, serve):
    outcome = gate("print('deny, since', ask(question)); ask('Greet')", serve(two_calls(True)))
    assert not outcome.task()["cleared"]
    assert {branch["outcome"] for branch in outcome.task()["branches"]} == {"NO_RESULT"}


@pytest.mark.parametrize(
    ("source", "brain", "prefix_end"),
    [(ONE_CALL, one_call, "Answer:"), (REACT, react, "\nFinal Answer:"), (JSON_REPLY, in_json, '"')],
    ids=["text", "react", "json"],
)
def test_blanked_reasoning_is_followed_by_the_decision_at_once(gate, serve, source, brain, prefix_end):
    server = serve(brain(False))
    gate(source, server)
    lasts = [request.body["messages"][-1] for request in server.requests]
    blanks = [m["content"] for m in lasts if m["role"] == "assistant" and "days" not in m["content"]]
    assert any(blank.endswith(prefix_end) for blank in blanks), blanks


def test_one_agent_hands_its_reasoning_on_as_a_final_answer(gate, serve):
    def brain(prompt):
        said = verdict(prompt.text) if "Decide." in prompt.text else reason(prompt)
        return f"Thought: I now can give a great answer\nFinal Answer: {said}"

    source = "print(ask(ask(question).split('Final Answer:')[1] + ' Decide.'))"
    outcome = gate(source, serve(brain))
    assert outcome.verdict == "PASS", outcome.output
    assert {branch["delivery"] for branch in outcome.task()["branches"]} == {"step"}


def test_another_version_of_the_task_runs_live(gate, serve, project):
    plugin = """
        from dataclasses import replace
        from pytest_chp.core.reruns import Script

        def chp_checks():
            async def younger(case):
                task = replace(case.golden.task, facts={"age_days": 3})
                recording = await case.rerun(Script(case.clean, task=task))
                open("answer", "w").write(recording.trace.answer)
                return []
            return [younger]
    """
    project.write("conftest.py", plugin)
    assert gate(TWO_CALLS, serve(two_calls(True))).task()["answer"] == "deny"
    assert (project.folder / "answer").read_text() == "approve"
