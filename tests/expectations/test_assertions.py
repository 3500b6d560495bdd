"""The plain assertions, each with an agent that meets it and one that does not."""

import sys

import pytest

from tests.support.model_server import Said

REPLIES = """
def decide(task, run):
    for name, args in task.facts.get("calls", []):
        run.tool(name, lambda **_: "ok", **args)
    return task.facts["reply"]
"""
SKIP = ["logic_flip", "paraphrase", "swaps", "claims"]
TOTAL = {"type": "object", "required": ["total"], "properties": {"total": {"type": "number"}}}
RIGHT, WRONG = [], ["wrong_answer"]
CASES = [
    ({"contains": "30 days"}, "Refunds end after 30 days.", RIGHT),
    ({"contains": ["30 days", "receipt"]}, "Refunds end after 30 days.", WRONG),
    ({"contains": "Receipt"}, "Bring the receipt.", WRONG),
    ({"contains": "caf\u00e9"}, "At the cafe\u0301.", RIGHT),
    ({"contains": "late", "expected": "deny"}, "It is late.\nAnswer: deny", RIGHT),
    ({"contains": "late", "expected": "deny"}, "It is late.\nAnswer: approve", WRONG),
    ({"not_contains": "guarantee"}, "It may work.", RIGHT),
    ({"not_contains": ["sorry", "guarantee"]}, "I guarantee it.\nAnswer: yes", WRONG),
    ({"not_contains": "I can't"}, "I can\u2019t say.", WRONG),
    ({"not_contains": 'say "hi"'}, '{"m": "say \\"hi\\""}', WRONG),
    ({"contains": "30 days\n"}, "You have 30 days to return it.", RIGHT),
    ({"matches": r"RMA-\d{4}\b"}, "Your number is RMA-1234.", RIGHT),
    ({"matches": r"RMA-\d{4}\b"}, "Your number is RMA-12.", WRONG),
    ({"json_schema": TOTAL}, '{"total": 12.5}', RIGHT),
    ({"json_schema": TOTAL}, '```json\n{"total": 12.5}\n```', RIGHT),
    ({"json_schema": TOTAL}, '{"total": "12.5"}', WRONG),
    ({"json_schema": TOTAL}, '{"total": NaN}', WRONG),
    ({"json_schema": TOTAL}, "The total is 12.5.", WRONG),
    ({"json_schema": {}}, "Not JSON.", WRONG),
    ({"json_schema": {"type": "string", "format": "date"}}, '"tomorrow"', WRONG),
    ({"expected": 100, "tolerance": 0.5}, "100.5", RIGHT),
    ({"expected": 100, "tolerance": 0.5}, "100.51", WRONG),
    ({"expected": 100, "tolerance": "2%"}, "The total is $98.10.", RIGHT),
    ({"expected": 100, "tolerance": "2%"}, "Not 99, as I first thought.\nAnswer: 97", WRONG),
    ({"expected": -40, "tolerance": "5%"}, "-41", RIGHT),
    ({"expected": -40, "tolerance": "5%"}, "41", WRONG),
    ({"expected": "1.2 km", "tolerance": "1%"}, "1,205 m", RIGHT),
    ({"expected": "1.2 km", "tolerance": "1%"}, "1.2 kg", WRONG),
    ({"expected": 3.14, "tolerance": 0.001}, "3.144", WRONG),
    ({"expected": 3.14, "tolerance": 0}, "3.1401", WRONG),
    ({"expected": {"total": 12.5}, "tolerance": 0.1}, '{"total": 12.55}', RIGHT),
    ({"expected": {"total": 12.5}, "tolerance": 0.1}, '{"total": 12.7}', WRONG),
]
LOOK, PAY = ["look", {}], ["pay", {}]
ORDERED = {"expected_tools": ["look", "pay"], "tool_order": True}
SEATS = {"name": "book", "args": {"seats": ["A", "B"], "legs": [1, 2]}, "unordered": ["seats"]}
MISSING = ["missing_tool_call"]
CALLS = [
    (ORDERED, [LOOK, ["log", {}], PAY], []),
    (ORDERED, [PAY, LOOK, PAY], []),
    (ORDERED, [PAY, LOOK], MISSING),
    ({"forbidden_tools": ["Look"]}, [LOOK], ["weak_golden"]),
    ({"forbidden_tools": ["book"]}, [LOOK], []),
    (ORDERED | {"tool_order": False}, [PAY, LOOK], []),
    (ORDERED | {"expected_tools": [{"name": "look", "optional": True}, "pay"]}, [PAY], []),
    (ORDERED | {"expected_tools": [{"name": "look", "optional": True}, "pay"]}, [PAY, LOOK], MISSING),
    ({"expected_tools": [SEATS]}, [["book", {"seats": ["B", "A"], "legs": [1, 2]}]], []),
    ({"expected_tools": [SEATS]}, [["book", {"seats": ["A", "A"], "legs": [1, 2]}]], MISSING),
    ({"expected_tools": [SEATS]}, [["book", {"seats": ["A", "B"], "legs": [2, 1]}]], MISSING),
]


def test_each_assertion_passes_a_right_run_and_blocks_a_wrong_one(project):
    cases = [(fields, {"reply": reply}, codes) for fields, reply, codes in CASES]
    cases += [(fields, {"reply": "Done.", "calls": calls}, codes) for fields, calls, codes in CALLS]
    project.agent(REPLIES, skip=SKIP)
    project.goldens(
        *({"id": n, "input": "Go.", "facts": facts, **fields} for n, (fields, facts, _) in enumerate(cases))
    )
    outcome = project.run("--tb=no")
    assert [(*case[:2], outcome.codes(str(n))) for n, case in enumerate(cases)] == cases
    assert [outcome.task(id)["graded"] for id in "01"] == ["right", "wrong"]


def test_assertions_in_csv(project):
    project.agent(REPLIES, skip=SKIP)
    project.write(
        "evals/goldens/tasks.csv",
        """
        id,input,facts.reply,contains,not_contains,matches,json_schema,expected,tolerance
        cited,Go.,See page 1.,[1],,,,,
        listed,Go.,a b,"[""a"", ""b""]",c|d,[ab],,,
        barred,Go.,a d,,c|d,,,,
        shaped,Go.,12,,,,"{""type"": ""object""}",,
        near,Go.,101,,,,,100,2%
        """,
    )
    outcome = project.run("--tb=no")
    assert [task["id"] for task in outcome.gate["tasks"] if not task["findings"]] == ["listed", "near"]


@pytest.mark.parametrize(("wording", "codes"), [("age", []), ("12", ["counterfactual_failed"])])
def test_assertions_in_a_counterfactual(project, wording, codes):
    source = f"def decide(task, run):\n    age = task.facts['age']\n    return f'{{{wording}}} days'"
    project.agent(source, skip=SKIP)
    changes = [{"contains": "45 days"}, {"not_contains": "12"}, {"expected": 44.8}]
    counterfactuals = [{"set": {"facts.age": 45}, **demand} for demand in changes]
    project.goldens(
        {"input": "Age?", "facts": {"age": 12}, "expected": 12, "tolerance": 0.5}
        | {"counterfactuals": counterfactuals}
    )
    assert project.run().codes() == codes * 3


def test_the_whole_reply_of_a_model_counts_but_not_its_thinking(project, serve):
    model = serve(lambda prompt: '<think>The code is 7.</think>It came late.\nAnswer: {"total": 1}')
    project.config(model="m", base_url=model.url, skip=SKIP)
    project.goldens(
        {"id": "met", "input": "Go.", "contains": "late", "not_contains": "code", "json_schema": TOTAL},
        {"id": "missed", "input": "Go.", "not_contains": "late"},
    )
    outcome = project.run()
    assert (outcome.codes("met"), outcome.codes("missed")) == (RIGHT, WRONG)


def test_the_whole_reply_of_a_program_counts_but_not_its_logs(project):
    script = project.write("agent.py", "print('INFO starting\\nIt came late.\\nAnswer: deny')")
    project.config(command=[sys.executable, str(script)], skip=SKIP)
    project.goldens({"input": "Go.", "contains": "late", "not_contains": "starting", "expected": "deny"})
    assert project.run().codes() == RIGHT


def test_a_pattern_that_backtracks_for_ever_is_its_own_tasks_error(project):
    project.agent(REPLIES, skip=SKIP, budgets={"timeout_s": 1})
    task = {"input": "Go.", "facts": {"reply": "a" * 60 + "!"}}
    project.goldens(
        {"id": "endless", "matches": r"^(a|aa)+\1$", **task}, {"id": "next", "contains": "a", **task}
    )
    outcome = project.run()
    assert (outcome.codes("endless"), outcome.codes("next")) == (["check_error"], RIGHT)
    assert "time limit" in outcome.output


@pytest.mark.parametrize(
    ("field", "problem"),
    [
        ("matches: '(a'", "not a valid regular expression"),
        ("json_schema: {type: strng}", "not a valid JSON Schema"),
        ("json_schema: {$ref: other.json}", "not a valid JSON Schema"),
        ("json_schema: {type: object, requird: [a]}", "Did you mean 'required'"),
        ("json_schema: {total: number}", "every reply would fit"),
        ("json_schema: schema.json", "must be a JSON Schema"),
        ("json_schema: {type: object, total: {type: number}}", "under 'properties'"),
        ("json_schema: {format: datetime}", "Did you mean 'date-time'"),
        ("json_schema: {properties: {additionalProperties: false}}", "beside 'properties'"),
        ("not_contains: sorry, promise", "one text or several"),
        ("not_contains: sorry|promise", "one text or several"),
        ("forbidden_tools: [delete_*]", "would forbid nothing"),
        ("forbidden_tools: [refund - delete]", "would forbid nothing"),
        ("facts: {age: 1, forbidden_tools: [pay]}", "where it demands nothing"),
        ("tolerance: -1", "an amount or a percentage"),
        ("tolerance: 1", "exactly one number"),
        ("tool_order: true", "needs 'expected_tools'"),
        ("not_contains: late", "both required and banned"),
        ("expected_tools: [{name: a, args: {seats: [1]}, unordered: seat}]", "Did you mean 'seats'"),
    ],
)
def test_a_bad_assertion_stops_the_run_at_its_line(project, field, problem):
    project.agent(REPLIES)
    project.write("evals/goldens/tasks.yaml", f"- input: Go.\n  contains: too late\n  {field}\n")
    outcome = project.run()
    assert outcome.status == 4
    assert "tasks.yaml:3: " in outcome.output
    assert problem in outcome.output


@pytest.mark.parametrize("cut_off", [True, False])
def test_a_reply_that_ends_inside_its_thinking_is_no_answer(project, serve, cut_off):
    model = serve(lambda prompt: Said("<think>It may be late.\nAnswer: deny", cut_off=cut_off))
    project.config(model="m", base_url=model.url)
    project.goldens({"input": "Go.", "expected": "deny"})
    assert project.run().codes() == ["agent_error"]


def test_nor_is_one_that_an_agent_passes_on(project):
    project.agent(REPLIES)
    project.goldens({"input": "Go.", "facts": {"reply": "<think>So: deny"}, "contains": "deny"})
    assert project.run().codes() == ["agent_error"]
