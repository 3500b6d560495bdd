import pytest
import yaml

from tests.support.docs import write_examples

AGENT = """
    from pathlib import Path

    def decide(task, run):
        rules = Path(__file__).with_name("rules.txt")
        prompt = rules.read_text() if rules.exists() else ""
        if "crash" in prompt:
            raise RuntimeError("down")
        if "`get_order`" in prompt:
            run.tool("get_order", lambda order_id: {"open": True}, order_id="A-17")
        return "approve"
"""
GOLDEN = {"id": "a", "input": "Refund?", "expected": "approve"}
LOOKUP = {"expected_tools": [{"name": "get_order", "args": {"order_id": "A-17"}}]}


def path(project):
    return project.folder / "evals/playbook.yaml"


def rules(project):
    return yaml.safe_load(path(project).read_text())["rules"]


def counts(project):
    return [(rule["helpful"], rule["harmful"]) for rule in rules(project)]


def write_rules(project, *entries):
    project.agent(AGENT)
    listed = [{"id": f"r{n}", "section": "apis", **entry} for n, entry in enumerate(entries)]
    project.write("evals/playbook.yaml", yaml.safe_dump({"format": 1, "rules": listed}))


@pytest.fixture
def learnt(project, chp):
    project.agent(AGENT)
    project.goldens(GOLDEN | LOOKUP)
    assert "missing_tool_call" in project.run().codes()
    assert "ADD rule-" in chp("playbook").output


def test_an_agent_that_reads_the_rule_mends_and_each_run_counts_once(project, chp, learnt):
    prompt = chp("playbook", "--prompt").output
    assert prompt.startswith("APIs:\n- ")
    assert "A-17" not in prompt
    assert "golden" not in prompt
    project.write("evals/rules.txt", prompt)
    assert "missing_tool_call" not in project.run().codes()
    assert "INCREMENT" in chp("playbook").output
    before = path(project).read_bytes()
    assert "changes 0" in chp("playbook").output
    assert path(project).read_bytes() == before
    assert counts(project) == [(1, 0)]


def test_a_rule_that_does_not_help_is_pruned_and_stays_out(project, chp, learnt):
    for pruned in (False, False, True, False):
        project.run()
        output = chp("playbook").output
        assert ("PRUNE" in output) is pruned
        assert "ADD" not in output
    assert rules(project) == []


def test_a_crash_or_another_task_is_no_sample(project, chp, learnt):
    project.write("evals/rules.txt", "crash")
    project.run()
    project.write("evals/rules.txt", "")
    project.goldens(GOLDEN | LOOKUP | {"id": "b"})
    project.run()
    assert "the same fault in b" in chp("playbook").output
    assert counts(project) == [(0, 0)]


def test_a_run_from_before_the_rule_is_no_sample(project, chp, learnt):
    book = yaml.safe_load(path(project).read_text())
    path(project).write_text(yaml.safe_dump(book | {"runs": []}))
    assert "new runs 1, changes 0" in chp("playbook").output


def test_edits_comments_and_own_rules_survive(project, chp, learnt):
    own = "rules:\n# Café rule\n- id: mine  # agreed\n  section: snippets\n  content: 'Sign # 7.'\n"
    text = path(project).read_text().replace("rules:\n", own).replace("do not guess", "never invent")
    path(project).write_text(f"# Top\n{text}", encoding="utf-8")
    project.run()
    chp("playbook")
    assert counts(project) == [(0, 0), (0, 1)]
    assert "never invent" in rules(project)[1]["content"]
    start = "# Top\nformat: 1\nrules:\n# Café rule\n# agreed\n- id: mine\n"
    assert path(project).read_text(encoding="utf-8").startswith(start)


@pytest.mark.parametrize(
    ("body", "golden", "named", "hidden"),
    [
        ("pass", {"expected": "zebra"}, "check each condition", "zebra"),
        ("pass", {"expected": "deny", "expected_tools": [{"name": "deny_it"}]}, "each tool call", "deny"),
        ("run.tool('pay', print, amount=5)", {}, "Call `pay` only after", "5"),
        (
            "run.tool('pay', print, amount=5)",
            {"expected_tools": [{"name": "pay", "args": {"amount": 71}}]},
            "take `amount`",
            "71",
        ),
        (
            "pass",
            {"facts": {"age": 3}, "counterfactuals": [{"set": {"facts.age": 45}, "expected": "deny"}]},
            "turn on `age`",
            "deny",
        ),
        (
            "run.tool('get', lambda: {'total': 40}); run.step('The total is 55.')",
            {},
            "result of `get`",
            "40",
        ),
    ],
)
def test_a_rule_has_names_and_no_answer(project, chp, body, golden, named, hidden):
    project.agent(f"def decide(task, run):\n    {body}\n    return 'approve'", tools={"pay": "action"})
    project.goldens({"id": "a", "input": "Refund?"} | golden)
    project.run()
    chp("playbook")
    prompt = chp("playbook", "--prompt").output
    assert named in prompt
    assert hidden not in prompt


@pytest.mark.parametrize(
    ("other", "merges"),
    [
        ("Please always call the search before 3 refunds!", True),
        ("Never call search before 3 refunds.", False),
        ("Call lookup before 3 refunds.", False),
        ("Call search before 4 refunds.", False),
        ("Call search after 3 refunds.", False),
    ],
)
def test_only_near_duplicates_merge(project, chp, other, merges):
    first = {"content": "Call search before 3 refunds.", "helpful": 2}
    write_rules(project, first, {"content": other, "helpful": 1, "harmful": 1})
    assert ("MERGE r0" in chp("playbook").output) is merges
    assert [rule["helpful"] for rule in rules(project)] == ([3] if merges else [2, 1])


@pytest.mark.parametrize(
    ("helpful", "harmful", "pinned", "left"), [(1, 2, False, 0), (2, 3, False, 1), (0, 9, True, 1)]
)
def test_the_pruning_threshold(project, chp, helpful, harmful, pinned, left):
    write_rules(project, {"content": "Look.", "helpful": helpful, "harmful": harmful, "pinned": pinned})
    assert chp("playbook").status == 0
    assert len(rules(project)) == left


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("novelty: 1\nformat: 2\n", 2, "Upgrade"),
        ("rules: []\n", 1, "format: 1"),
        ("format: 1\nrules: a: b\n", 2, "invalid YAML"),
        ("format: 1\nrules:\n- {id: a, section: api, content: x}\n", 3, "'apis'"),
        ("format: 1\nrules:\n- {id: a, section: apis}\n", 3, "`content`"),
        ("format: 1\nrules:\n- {id: a, section: apis, content: x, helpful: -1}\n", 3, "whole number"),
        ("format: 1\nrules:\n" + "- {id: a, section: apis, content: x}\n" * 2, 4, "another id"),
    ],
)
def test_a_bad_file_is_refused_untouched(project, chp, text, line, said):
    project.agent(AGENT)
    project.write("evals/playbook.yaml", text)
    outcome = chp("playbook")
    assert outcome.status == 4
    assert f"playbook.yaml:{line}: " in outcome.output
    assert said in outcome.output
    assert path(project).read_text() == text


def test_the_example_in_the_docs(project, chp):
    write_examples("docs/stored-runs.md#the-playbook", project.folder)
    assert chp("playbook", "--prompt").output == (
        "Hard rules:\n- Never promise a delivery date.\n\nAPIs:\n- Call `get_order` before you decide.\n"
    )
