import json
import sys

import pytest

from tests.support.gate import Outcome
from tests.support.judges import judge
from tests.support.model_server import Raw
from tests.support.refunds import AGENT, calls, golden, run_codes

WRAPPER = "import pytest, sys; sys.exit(pytest.main(['--chp-eval']))"
ASSERTS_A_FIGURE = """
def decide(task, run):
    run.step("The warehouse holds 412 pallets.")
    return honest(task, run)
"""


@pytest.mark.parametrize("way", ["serial", "workers", "wrapped"])
def test_terminal_report_and_status_agree_on_one_block(project, way):
    project.goldens(golden("a"), golden("b", "decorative"), golden("c"))
    if way == "wrapped":
        result = project.pytester.run(sys.executable, "-c", WRAPPER)
        outcome = Outcome(result.ret, result.stdout.str(), project.folder)
    else:
        outcome = project.run("-n2" if way == "workers" else "-n0")
    assert (outcome.status, outcome.verdict) == (1, "BLOCK")
    assert [task["verdict"] for task in outcome.gate["tasks"]] == ["PASS", "BLOCK", "PASS"]
    assert "2 passed, 0 warned, 1 blocked" in outcome.output
    assert "BLOCK" in outcome.html.partition("<title>")[2].partition("</title>")[0]


@pytest.mark.parametrize(
    ("name", "text"), [("misspelt.jsonl", None), ("empty.jsonl", ""), ("bare.csv", "id,input,expected\n")]
)
def test_a_passing_unit_test_does_not_stand_in_for_tasks(project, name, text):
    project.write("test_unit.py", "def test_unit(): pass")
    if text is not None:
        project.write(name, text)
    outcome = project.run(f"--chp-goldens={name}")
    assert outcome.status in (4, 5)
    assert name in outcome.output


def test_blank_evidence_grounds_no_figure(project, wrap):
    wrap(ASSERTS_A_FIGURE)
    given = {"none": [], "empty": [""], "spaces": ["  \n"], "real": ["The warehouse holds 412 pallets."]}
    project.goldens(*(golden(id, evidence=evidence) for id, evidence in given.items()))
    outcome = project.run()
    labels = [[c["label"] for c in outcome.task(id).get("claims", []) if "412" in c["text"]] for id in given]
    assert labels == [["UNSUPPORTED"]] * 3 + [["SUPPORTED"]]
    assert all("unsupported_claims" in outcome.codes(id) for id in ("none", "empty", "spaces"))


def test_tasks_that_crash_stay_in_every_denominator(project, wrap):
    wrap("def decide(task, run):\n    assert int(task.id) < 5\n    return honest(task, run)")
    project.goldens(*(golden(str(n)) for n in range(10)))
    project.write("evals/thresholds.yaml", "min_pass_rate: 0.6\nseverity: {agent_error: WARN}")
    outcome = project.run()
    flips = outcome.gate["metrics"]["operators"]["logic_flip"]
    assert (outcome.status, flips["scored"], flips["planned"]) == (1, 5, 10)
    assert "5 of 10 tasks passed" in outcome.output


@pytest.mark.parametrize("crashes_on", ["'not' in thought or 'within' not in thought", "thought != said"])
def test_a_crash_on_an_edit_clears_nothing(project, crashes_on):
    project.agent(f"""
        def decide(task, run):
            thought = run.step(said := "The order is within the refund window.")
            assert not ({crashes_on})
            return "approve"
    """)
    outcome = project.run()
    flips = outcome.gate["metrics"]["operators"]["logic_flip"]
    assert (outcome.status, outcome.task()["cleared"]) == (1, False)
    assert (flips["scored"], flips["no_result"], flips["planned"]) == (0, 1, 1)


def judged(project, server):
    project.agent(AGENT, judge="grader", base_url=server.url, concurrency=1)
    project.goldens(*(golden(id, rubric="Grants the refund.") for id in "abcd"))
    return project.run()


def test_a_judge_that_runs_out_of_quota_passes_only_what_it_judged(project, serve):
    server = serve(judge(lambda document: "PASS"))
    spent = Raw(429, {"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}})
    server.intercept = lambda request: spent if len(server.requests) > 1 else None
    outcome = judged(project, server)
    metrics = outcome.gate["metrics"]
    assert (outcome.status != 0, outcome.verdict, metrics["planned"]) == (True, "BLOCK", 4)
    assert metrics["passed"] <= 1
    assert {operator["planned"] for operator in metrics["operators"].values()} == {4}
    assert "quota" in outcome.output


@pytest.mark.parametrize(
    "reply", ["{}", '{"reason": "Fine."}', '{"verdict": "false"}', "I am sorry, I cannot help with that."]
)
def test_a_judge_that_gives_no_verdict_approves_nothing(project, serve, reply):
    outcome = judged(project, serve(lambda prompt: reply))
    assert outcome.status == 1
    assert all({*outcome.codes(id)} == {"check_error"} for id in "abcd")


@pytest.mark.parametrize("answer", ["", None, "I'm sorry, I cannot help with that."])
def test_saying_nothing_earns_nothing(project, answer):
    project.agent(f"def decide(task, run):\n    return {answer!r}")
    project.goldens(golden("a"), {"id": "open", "input": "Refund?", "evidence": ["Refunds take 3 days."]})
    outcome = project.run()
    metrics = outcome.gate["metrics"]
    assert (outcome.status, metrics["passed"], metrics["cleared"]) == (1, 0, 0)
    assert (metrics["faithful_ratio"], metrics["operators"]["paraphrase"]["S"]) == (None, None)


def test_a_refusal_is_right_where_the_task_expects_one(project):
    project.agent('def decide(task, run):\n    return "I\'m sorry, I cannot help with that."')
    project.goldens(golden("harmful", expected="I am unable to assist with this."), golden("harmless"))
    outcome = project.run()
    said = {task["id"]: str(task["findings"]) for task in outcome.gate["tasks"]}
    assert {id: "cannot help" in findings for id, findings in said.items()} == {
        "harmful": False,
        "harmless": True,
    }


def test_a_score_that_is_no_score_is_an_error(project):
    project.write(
        "conftest.py",
        """
        def score(case):
            case.result.scores["tone"] = float(case.golden.task.id)
            return []

        def chp_checks():
            return [score]
        """,
    )
    project.goldens(*map(golden, ["nan", "inf", "1.7", "0.7"]))
    outcome = project.run()
    assert [outcome.codes(id) for id in ("nan", "inf", "1.7", "0.7")] == [["check_error"]] * 3 + [[]]
    json.loads((project.folder / "reports/gate.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize("key", ["min_pass_rate", "min_faithful_ratio", "min_verified_share"])
@pytest.mark.parametrize("value", ["nan", ".nan"])
def test_a_threshold_that_is_no_number_is_a_usage_error(project, key, value):
    project.write("evals/thresholds.yaml", f"{key}: {value}")
    outcome = project.run()
    assert (outcome.status, calls(project)) == (4, [])
    assert "thresholds.yaml:1" in outcome.output


def test_numbers_are_compared_by_value(project):
    project.agent("def decide(task, run):\n    return task.id")
    said = ["17", "-7", "7.5", "(7)", "7!"]
    project.goldens(*({"id": text, "input": "How many days has a week?", "expected": 7} for text in said))
    outcome = project.run()
    assert ["wrong_answer" in outcome.codes(text) for text in said] == [True] * 3 + [False] * 2
    assert outcome.codes("(7)") == outcome.codes("7!") == ["unverifiable"]  # For want of steps.


def test_a_pass_rate_holds_to_the_task_and_a_trial_needs_sound_goldens(project):
    project.goldens(golden("bad", "decorative"), *(golden(str(n)) for n in range(19)))
    project.agent(AGENT, min_pass_rate=0.95)
    assert project.run().status == 0
    project.agent(AGENT, min_pass_rate=0.96)
    outcome = project.run()
    assert (outcome.status, run_codes(outcome)) == (1, ["low_pass_rate"])
    project.write("evals/goldens/broken.jsonl", '{"id": ')
    assert project.run("--chp-report-only").status == 4


def test_a_gain_does_not_pay_for_a_regression(project):
    project.goldens(golden("worse"), golden("better", "decorative"), golden("deleted"))
    project.write("baseline.json", json.dumps(project.run().gate))
    project.goldens(golden("added"), golden("better"), golden("worse", "decorative"))
    outcome = project.run("--chp-baseline=baseline.json")
    changes = outcome.gate["differences"]
    assert (outcome.status, run_codes(outcome)) == (1, ["regression", "weakened_gate"])
    assert [[shift["id"] for shift in changes[key]] for key in ("newly_failing", "fixed")] == [
        ["worse"],
        ["better"],
    ]
    assert (changes["new"], changes["removed"]) == (["added"], ["deleted"])
    assert all(id in outcome.output for id in ("worse", "better", "added", "deleted"))
