"""What providers do besides answering: they run tools, pause, tie thinking to a prompt, and refuse."""

import json

import pytest

from tests.support.brains import faithful, refund_golden
from tests.support.model_server import Raw, Said
from tests.support.stored import clean_trace

RESPONDS = """
    tools = [{"type": "mcp", "server_label": "shop", **json.loads(task["system"])}]
    reply = post("/responses", input=question, tools=tools)
    while (item := reply["output"][-1])["type"] != "message":
        open("asked", "w").close()
        approval = {"type": "mcp_approval_response", "approval_request_id": item["id"], "approve": True}
        reply = post("/responses", input=[approval], previous_response_id=reply["id"], tools=tools)
    print(item["content"][0]["text"])
"""
CALL = {"id": "mcp_1", "name": "refund", "arguments": '{"id": "A7"}', "server_label": "shop"}
RAN = {**CALL, "type": "mcp_call", "output": '{"ok": true}'}
ASKS = {**CALL, "type": "mcp_approval_request"}


def amended(server, amend):
    """`amend` changes the body of each reply."""
    answer = server.answer

    def answer_and_amend(request):
        raw = answer(request)
        amend(request.body, raw.body)
        return raw

    server.answer = answer_and_amend
    return server


def with_mcp(**fields):
    return refund_golden(45, system=json.dumps(fields))


def calls(outcome):
    return [(call.name, call.args, call.result) for call in clean_trace(outcome).tool_calls]


@pytest.mark.parametrize("offer", [{"require_approval": "never"}, {"type": "stored_on_the_server"}])
def test_a_tool_that_the_provider_ran_is_seen_and_never_run_again(gate, serve, offer):
    server = amended(serve(faithful), lambda request, body: body["output"].insert(0, RAN))
    golden = with_mcp(**offer) | {"forbidden_tools": ["refund"]}
    outcome = gate(RESPONDS, server, [golden], tools={"refund": "action"}, skip=[], judge="builtin")
    assert calls(outcome) == [("refund", {"id": "A7"}, {"ok": True})]
    assert (outcome.verdict, len(server.requests)) == ("BLOCK", 1), outcome.output
    assert "unexpected_action" in outcome.codes()
    assert 'refund(id="A7") [run by the provider]' in outcome.output


@pytest.mark.parametrize(("tools", "verdict"), [({"refund": "read"}, "PASS"), ({}, "WARN")])
def test_a_request_is_sent_again_only_if_the_providers_tools_just_read(gate, serve, tools, verdict):
    server = serve(faithful)
    outcome = gate(
        RESPONDS, server, [with_mcp(require_approval="never", allowed_tools=["refund"])], tools=tools
    )
    assert (outcome.task()["verdict"], len(server.requests) > 1) == (verdict, bool(tools)), outcome.output
    assert tools or "may act" in outcome.task()["findings"][0]["message"]


def test_a_request_that_may_have_acted_is_not_retried(gate, serve):
    server = serve(faithful)
    server.intercept = lambda request: Raw(500)
    outcome = gate(RESPONDS, server, [with_mcp(require_approval="never")])
    assert (outcome.codes(), len(server.requests)) == (["agent_error"], 1)


@pytest.mark.parametrize(
    ("item", "call"),
    [
        (ASKS, ("refund", {"id": "A7"}, None)),
        (
            {"type": "shell_call", "id": "sh_1", "call_id": "c", "action": {"commands": ["ls"]}},
            ("shell", {"commands": ["ls"]}, None),
        ),
    ],
)
def test_an_action_that_the_program_must_answer_is_held_back(gate, serve, project, item, call):
    server = amended(serve(faithful), lambda request, body: body.update(output=[item]))
    outcome = gate(RESPONDS, server, [with_mcp()], tools={call[0]: "action"})
    assert calls(outcome) == [call], outcome.output
    assert not (project.folder / "evals/asked").exists()


def test_an_approved_call_is_recorded_once_and_not_approved_again(gate, serve):
    def amend(request, body):
        ran = [{**RAN, "id": "mcp_2", "approval_request_id": "mcp_1"}, *body["output"]]
        body["output"] = ran if "mcp_approval_response" in str(request) else [ASKS]

    server = amended(serve(faithful), amend)
    outcome = gate(RESPONDS, server, [with_mcp()], judge="builtin")
    assert calls(outcome) == [("refund", {"id": "A7"}, {"ok": True})]
    assert sum("mcp_approval_response" in str(request.body) for request in server.requests) == 1


def test_commentary_before_the_final_answer_is_reasoning(gate, serve):
    def in_phases(request, body):
        (message,) = body["output"]
        texts = message["content"][0]["text"].rpartition("\n")[::2]
        body["output"] = [
            message | {"phase": phase, "content": [{"type": "output_text", "text": text}]}
            for phase, text in zip(("commentary", "final_answer"), texts, strict=True)
        ]

    source = 'print(post("/responses", input=question)["output"][-1]["content"][0]["text"])'
    outcome = gate(source, amended(serve(faithful), in_phases), model="llama.cpp/m")
    assert outcome.verdict == "PASS", outcome.output


def test_a_paused_turn_is_handed_on_with_its_search(gate, serve):
    search = [
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "limit"}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": [{"title": "Policy"}]},
    ]

    def amend(request, body):
        if len(request["messages"]) == 1:
            body.update(content=search, stop_reason="pause_turn")

    source = """
        messages = [user(question)]
        while (reply := post("/v1/messages", messages=messages))["stop_reason"] == "pause_turn":
            messages.append({"role": "assistant", "content": reply["content"]})
        print(reply["content"][-1]["text"])
    """
    outcome = gate(source, amended(serve(faithful), amend))
    assert outcome.task()["answer"] == "deny", outcome.output
    assert calls(outcome) == [("web_search", {"query": "limit"}, [{"title": "Policy"}])]


def test_replayed_thinking_is_not_sent_under_another_prompt(gate, serve):
    def brain(prompt):
        return faithful(prompt) if prompt.tool_results else Said(calls=[("look", {})], reasoning="Hm.")

    def sign(request, body):
        for block in body.get("content", ()):
            block.update({"signature": request["system"]} if "signature" in block else {})

    def check(request):
        blocks = [b for m in request.body["messages"] if isinstance(m["content"], list) for b in m["content"]]
        if any(block["signature"] != request.body["system"] for block in blocks if "signature" in block):
            return Raw(400, {"error": {"message": "The thinking block is bound to another conversation."}})
        return None

    server = amended(serve(brain), sign)
    server.intercept = check
    source = """
        system, messages = f"This is process {os.getpid()}.", [user(question)]
        first = post("/v1/messages", system=system, messages=messages)["content"]
        result = {"type": "tool_result", "tool_use_id": first[-1]["id"], "content": "fine"}
        messages += [{"role": "assistant", "content": first}, user([result])]
        print(post("/v1/messages", system=system, messages=messages)["content"][-1]["text"])
    """
    outcome = gate(source, server, model="anthropic/m", tools={"look": "read"})
    assert outcome.verdict == "PASS", outcome.output


@pytest.mark.parametrize(("on_error", "codes"), [("ask(question)", []), ("'deny'", ["agent_error"])])
def test_the_program_gets_the_refusal_of_its_request(gate, serve, on_error, codes):
    server = serve(faithful)
    refusal = {"error": {"message": "Unsupported value: 'temperature'."}}
    server.intercept = lambda request: "temperature" in request.body and Raw(400, refusal)
    source = f"""
        assert post("/chat/completions", messages=[user(question)], temperature=0) == {refusal}
        print({on_error})
    """
    outcome = gate(source, server)
    assert outcome.codes() == codes, outcome.output
    assert not codes or "Unsupported value" in outcome.output
    assert outcome.gate["metrics"]["usage"]["dropped_params"] == []
