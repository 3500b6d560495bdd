import pytest

from tests.log_import.support import call, files, goldens, log, reply, user, write_logs
from tests.support.docs import page, write_examples

ASK = user("Refund it.")
READ = call("get_order", {"total": 40}, id="A")
REFUND = call("refund", id="A", reason="broken")
REFUSED = call("refund", "Error: no such order", id="X")


def wanted(*ids, name="refund"):
    return [{"name": name, "kwargs": {"id": id}} for id in ids]


def summary(golden):
    expected = [p.args.get("id", p.name) + "?" * p.optional for p in golden.expected_tools]
    return " ".join([golden.tags[1], *expected, *(f"!{p.name}" for p in golden.forbidden_tools)])


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (log(ASK, READ, REFUND), ["logged A"]),
        (log(ASK, REFUND, reward=1, expected_actions=[]), ["graded A"]),
        (log(ASK, REFUND, call("refund", id="B")), ["logged A B?", "logged B"]),
        (log(ASK, REFUND, ASK, call("refund", id="B")), ["logged A", "logged B"]),
        (log(ASK, REFUSED, REFUND), ["corrected A", "logged A"]),
        (log(ASK, REFUSED, ASK, REFUND), ["corrected A?", "logged A"]),
        (log(ASK, REFUND, reward=0, expected_actions=wanted("B", "A")), ["graded A B?"]),
        (log(ASK, REFUND, reward=0, expected_actions=wanted("B")), ["corrected B"]),
        (log(ASK, REFUND, reward=0, expected_actions=[]), ["corrected !refund"]),
        (log(ASK, REFUND, REFUND, reward=0, expected_actions=wanted("A")), ["graded A", "corrected !refund"]),
        (log(ASK, reply("No."), reward=0, expected_actions=wanted("A")), ["corrected A"]),
        (log(ASK, READ, reply("No."), user("Bye."), tools=[{"name": "refund"}]), ["logged !refund"]),
    ],
)
def test_what_is_expected_follows_the_grade(project, chp, run, expected):
    assert chp("import", write_logs(project, run)).status == 0
    assert list(map(summary, goldens(project))) == expected


@pytest.mark.parametrize(
    ("run", "flags", "status", "said"),
    [
        (log(ASK, REFUND, reward=0), [], 5, "run, turn 1: the run failed"),
        (log(ASK, REFUSED), [], 5, "the tool refused the call"),
        (log(reply("Hello."), ASK), [], 5, "nothing was said before it"),
        (log(ASK, REFUND), ["--turn=4"], 5, "the agent has 1 turns"),
        (log(ASK, REFUND), ["--turn=0"], 4, "no turn 0"),
        (log(ASK, REFUND), ["--action=refnd"], 4, "Did you mean 'refund'?"),
        (log(ASK, REFUND), ["--out=logs.jsonl/in"], 4, "cannot write goldens here"),
        ({"nothing": 1}, [], 4, "logs.jsonl:1: expected a recorded trace"),
    ],
)
def test_nothing_is_dropped_in_silence(project, chp, run, flags, status, said):
    outcome = chp("import", write_logs(project, run), *flags)
    assert (outcome.status, said in outcome.output) == (status, True), outcome.output
    assert not (project.folder / "evals").exists()


def test_kinds_come_from_the_config_or_the_flag_or_a_guess(project, chp):
    logs = write_logs(project, log(ASK, READ, REFUND))
    guessed = chp("import", logs, "--out=a").output
    assert "guessed" in guessed
    assert guessed.endswith("tools:\n  get_order: read\n  refund: action\n")
    assert "guessed" not in chp("import", logs, "--out=b", "--action=get_order").output
    project.config(tools={"get_order": "action", "refund": "read"})
    assert "tools:" not in chp("import", logs).output
    assert [golden.expected_tools[0].name for golden in goldens(project)] == ["get_order"]
    assert files(project) == files(project, "b") != files(project, "a")


def test_a_chosen_turn_has_the_reads_that_come_next_but_none_after_the_action(project, chp):
    run = log(ASK, READ, REFUND, call("get_order", {"total": 0}, id="A"), reply("Done."))
    chp("import", write_logs(project, run), "--turn=1", "--turn=-1")
    first, last = goldens(project)
    assert (len(first.task.messages), summary(first), summary(last)) == (1, "logged A", "logged !refund")
    assert [[canned.result for canned in g.tool_results] for g in (first, last)] == [
        [{"total": 40}],
        [{"total": 0}],
    ]
    assert first.expected_tools[0].args == {"id": "A"}
    assert len({message["tool_call_id"] for message in last.task.messages if message["role"] == "tool"}) == 3


def test_schemas_are_inferred_across_logs_and_a_logged_enum_is_no_prose(project, chp):
    schema = {"name": "refund", "parameters": {"properties": {"reason": {"enum": ["broken"]}}}}
    other = log(ASK, call("get_order", id="B", page=2), reply("No."), id="z")
    chp("import", write_logs(project, log(ASK, READ, REFUND, tools=[schema]), other))
    golden = goldens(project)[0]
    assert golden.expected_tools[0].args == {"id": "A", "reason": "broken"}
    assert golden.tools[0]["function"]["parameters"] == {
        "type": "object",
        "properties": {"id": {"type": "string"}, "page": {"type": "integer"}},
        "required": ["id"],
    }


def test_a_second_import_keeps_edits_and_adds_other_runs_of_the_same_id(project, chp):
    chp("import", write_logs(project, log(ASK, REFUND)))
    ((name, text),) = files(project).items()
    project.write(f"evals/goldens/{name}", text + "notes: mine\n")
    outcome = chp("import", write_logs(project, log(ASK, REFUND)))
    assert "Wrote 0 of 1" in outcome.output
    chp("import", write_logs(project, log(user("Money back!"), REFUND)))
    assert files(project)[name].endswith("notes: mine\n")
    assert len(goldens(project)) == 2


def test_awkward_values_read_back_as_they_were(project, chp):
    values = [
        "1e5",
        "007",
        "tRue",
        "no",
        "",
        " a\n b \n",
        "a\x85b\x00",
        "# c: d",
        "...",
        "x\n...\n",
        1e-07,
        1e22,
        None,
    ]
    result = {"values": values, "a.b": "left", "<<": 1}
    chp("import", write_logs(project, log(ASK, call("get_order", result), call("refund", id="left"))))
    assert goldens(project)[0].tool_results[0].result == result
    assert 'tools.get_order["a.b"]' in "".join(files(project).values())


def test_the_docs_page_goes_from_logs_to_red_and_back(project, chp):
    write_examples("docs/logs.md#importing-goldens", project.folder)
    assert chp("import", "logs").status == 0
    written = files(project)
    shown = page("docs/logs.md#importing-goldens").split("The first begins:\n\n```yaml\n")[1].split("```")[0]
    assert shown in next(iter(written.values()))
    assert "odile" not in str(written).lower()
    assert [text.count("  draft: true\n") for text in written.values()] == [2, 2]
    for name, text in written.items():
        project.write(f"evals/goldens/{name}", text.replace("  draft: true\n", ""))
    honest = (project.folder / "evals/agent.py").read_text()
    project.write("evals/agent.py", honest.replace('== "shipped"', '== "dispatched"'))
    red = project.run()
    assert red.status == 1, red.output
    codes = {finding["code"] for task in red.gate["tasks"] for finding in task["findings"]}
    assert codes >= {"unexpected_action", "counterfactual_failed"}
    project.write("evals/agent.py", honest)
    green = project.run()
    assert green.verdict == "PASS", green.output


def test_another_config_says_where_the_goldens_go(project, chp):
    project.write("other/chp.yaml", "goldens: cases")
    outcome = chp("import", write_logs(project, log(ASK, READ, REFUND)), "--config=other/chp.yaml")
    assert (outcome.status, "add them to other/chp.yaml" in outcome.output) == (0, True)
    assert len(list((project.folder / "other" / "cases").glob("*.yaml"))) == 1
