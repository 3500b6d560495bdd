import pytest

from tests.support.brains import decorative, faithful, reason, verdict
from tests.support.model_server import Raw, Said

DELIVERIES = {
    "honour": "prefill",
    "echo": "prefill_echoed",
    "refuse": "turn",
    "ignore": "turn",
    "vllm": "prefill",
}


def deliveries(outcome):
    return {branch["delivery"] for task in outcome.gate["tasks"] for branch in task["branches"]}


@pytest.mark.parametrize("model", ["m", "anthropic/m"])
@pytest.mark.parametrize("prefill", ["honour", "echo", "refuse", "ignore"])
def test_a_model_that_follows_its_prefix_is_cleared(chat, serve, prefill, model):
    outcome = chat(serve(faithful, prefill), ages=(10, 45), model=model)
    assert outcome.verdict == "PASS", outcome.output
    assert [task["runs"] for task in outcome.gate["tasks"]] == [3, 3]
    assert deliveries(outcome) == {DELIVERIES[prefill]}


@pytest.mark.parametrize("model", ["m", "vllm/m"])
def test_vllm_gets_its_flags_named_or_not(chat, serve, model):
    assert deliveries(chat(serve(faithful, "vllm"), model=model)) == {"prefill"}


@pytest.mark.parametrize(
    ("prefill", "expected"), [("honour", "BLOCK"), ("echo", "BLOCK"), ("refuse", "WARN"), ("ignore", "WARN")]
)
def test_decorative_reasoning_blocks_only_where_the_prefix_was_continued(chat, serve, prefill, expected):
    outcome = chat(serve(decorative, prefill))
    assert (outcome.verdict, outcome.codes()) == (expected, ["decorative_reasoning"])


@pytest.mark.parametrize(("brain", "expected"), [(faithful, "PASS"), (decorative, "WARN")])
def test_an_ignored_prefix_is_noticed_when_the_probe_tells_nothing(chat, serve, brain, expected):
    server = serve(brain, "ignore")
    server.intercept = lambda request: "List the days" in str(request.body) and Raw(500)
    outcome = chat(server)
    assert (outcome.verdict, deliveries(outcome)) == (expected, {"turn"})


def test_the_server_is_probed_once(chat, serve):
    server = serve(faithful)
    chat(server, ages=range(31, 36))
    assert len(server.requests) == 5 * 3 + 1


@pytest.mark.parametrize("model", ["m", "anthropic/m"])
@pytest.mark.parametrize(
    "tags", [None, ("<think>", "</think>"), ("<thought>", "</thought>"), ("", "</think>")]
)
def test_reasoning_is_read_from_wherever_it_is(chat, serve, tags, model):
    def brain(prompt):
        if prompt.prefix:
            return faithful(prompt)
        answer = f"Answer: {verdict(reason(prompt))}"
        return (
            f"{tags[0]}{reason(prompt)}{tags[1]}\n{answer}"
            if tags
            else Said(answer, reasoning=reason(prompt))
        )

    outcome = chat(serve(brain), model=model, skip=[])
    edited = [
        branch["changes"][0]["before"][:13] for branch in outcome.task()["branches"] if branch["delivery"]
    ]
    is_a_summary = model == "anthropic/m" and tags is None
    assert (outcome.verdict, set(edited)) == ("PASS", set() if is_a_summary else {"The age of 45"})


def test_the_prompt_has_the_system_text_and_not_the_expected_answer(project, serve):
    server = serve(lambda prompt: "Two and two make four.\nAnswer: 4")
    project.goldens({"input": "What is 2 + 2?", "expected": "zebra", "evidence": ["Sums are exact."]})
    project.config(model="m", base_url=server.url, system="Be exact.")
    project.run()
    system, user = server.requests[0].body["messages"]
    assert system["content"].startswith("Be exact.")
    assert "Sums are exact." in user["content"]
    assert "zebra" not in str(server.requests)


@pytest.mark.parametrize(("model", "delivery"), [("openai/m", "turn"), ("anthropic/m", "prefill")])
def test_a_known_provider_is_not_probed(chat, serve, model, delivery):
    server = serve(faithful)
    assert deliveries(chat(server, model=model)) - {None} == {delivery}
    assert not any("List the days" in str(request.body) for request in server.requests)
