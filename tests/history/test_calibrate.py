import random
from datetime import UTC, date, datetime

import pytest

from pytest_chp.config.load import load_project
from pytest_chp.config.pinning import pin_thresholds
from pytest_chp.config.settings import Thresholds
from pytest_chp.core.results import Branch, GateResult, Outcome, TaskResult
from pytest_chp.core.traces import Trace
from pytest_chp.gate.calibration import calibrate
from pytest_chp.gate.decision import Attempt
from pytest_chp.gate.policy import Policy
from pytest_chp.store.records import RunInfo, RunRecord
from tests.support.judges import choosing


def pairs(tasks, groups, each=1):
    dice = random.Random(1)
    return [
        (f"t{n}", round(groups[n % len(groups)] + dice.uniform(0, 0.04), 4))
        for n in range(tasks)
        for _ in range(each)
    ]


@pytest.mark.parametrize(
    ("given", "lacks", "threshold"),
    [
        (pairs(200, [0, 0.4]), None, 0.22),
        (pairs(200, [0, 0.95]), None, 0.3),
        (pairs(200, [0.5, 0.95]), None, 0.3),
        (pairs(200, [0, 0.2]), None, 0.3),
        ([(f"t{n}", 0.0) for n in range(200)], None, 0.3),
        (pairs(199, [0, 0.4]), "200 pairs", 0.22),
        (pairs(50, [0, 0.4]) * 10, "200 pairs", 0.22),
        (pairs(4, [0, 0.4], each=90), "20 tasks", 0.22),
        (pairs(201, [0, 0.45, 0.9]), "an interval narrower than 0.10", 0.3),
    ],
)
def test_a_threshold_is_pinned_only_on_enough_steady_evidence(given, lacks, threshold):
    found = calibrate(given)
    assert (found.lacks, found.threshold) == (lacks, threshold)


def test_tasks_are_resampled_whole_and_in_no_order():
    levels = [n / 25 for n in range(24)]
    few, many = pairs(24, levels, each=40), pairs(960, levels)
    assert calibrate(few).lacks
    assert not calibrate(many).lacks
    assert calibrate(few) == calibrate(reversed(few))


def test_the_command_pins_one_operator_and_observes_another(desk, store, chp):
    assert "no pair" in chp("calibrate").output
    tasks = [
        TaskResult(id, "g", 1, branches=[Branch("b", operator, [], Outcome.MOVED, Trace(), similarity)])
        for operator, count in (("logic_flip", 200), ("filler", 30), ("counterfactual", 200))
        for id, similarity in pairs(count, [0, 0.4])
    ]
    info, policy = RunInfo("r", datetime.now(UTC), "pr"), Policy(Thresholds(), date.today())
    store.save(RunRecord(info, Attempt("desk", 0), policy, GateResult(tasks, [], {}, "desk")))
    path = desk.write("evals/thresholds.yaml", "# Ours.\nmin_verified_share: 0.4  # for now")
    assert "would be pinned" in chp("calibrate", "--dry-run").output
    assert "moved_at_most" not in path.read_text()
    flip, filler = chp("calibrate").output.splitlines()[1:3]
    assert "pinned at 0.22" in flip
    assert "observational: needs 200 pairs" in filler
    assert path.read_text().startswith("# Ours.\nmin_verified_share: 0.4  # for now\n")
    assert load_project(desk.folder).thresholds.moved_at_most == {"logic_flip": 0.22}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("moved_at_most:\n    filler: 0.1 # a\n# b\n", "moved_at_most:\n    filler: 0.2 # a\n# b\n"),
        ("moved_at_most:\n    x: 0.1 # a\n# b\n", "moved_at_most:\n    x: 0.1 # a\n    filler: 0.2\n# b\n"),
        ("moved_at_most: # a\nseverity: {}\n", "moved_at_most: # a\n  filler: 0.2\nseverity: {}\n"),
        ("moved_at_most: {x: 0.1} # a\n", "moved_at_most: {filler: 0.2, x: 0.1} # a\n"),
        ('{"severity": {}}\n', '{moved_at_most: {filler: 0.2}, "severity": {}}\n'),
    ],
)
def test_pinning_keeps_the_rest_of_the_file(tmp_path, before, after):
    (tmp_path / "t.yaml").write_text(before)
    pin_thresholds(tmp_path / "t.yaml", {"filler": 0.2})
    assert (tmp_path / "t.yaml").read_text() == after


def test_a_threshold_that_would_loosen_the_gate_is_refused(desk):
    desk.write("evals/thresholds.yaml", "moved_at_most: {logic_flip: 0.5}")
    refused = desk.run()
    assert refused.status == 4
    assert "from 0 to 0.3" in refused.output


@pytest.mark.parametrize(
    ("flipped", "pins", "outcome"),
    [
        ("a faulty cooling fan bearing", {}, "MOVED"),
        ("a faulty cooling fan bearing", {"logic_flip": 0.1}, "UNCLEAR"),
        ("a faulty cooling fan bearing", {"filler": 0.1}, "MOVED"),
        ("corrupted memory on the main board", {"logic_flip": 0.1}, "MOVED"),
        ("a faulty power supply unit", {"logic_flip": 0.3}, "IGNORED"),
    ],
)
def test_a_pinned_threshold_asks_more_of_a_move(project, serve, flipped, pins, outcome):
    server = serve(choosing(lambda material, options: ("disagrees", material["text"])))
    project.write("evals/thresholds.yaml", f"moved_at_most: {pins}")
    project.goldens({"id": "a", "input": "What is the cause?"})
    project.agent(
        f"""
        def decide(task, run):
            thought = run.step("The voltage is below the limit.")
            return {flipped!r} if "not" in thought or "above" in thought else "a faulty power supply unit"
    """,
        model="m",
        base_url=server.url,
    )
    task = project.run().task()
    flip = next(branch for branch in task["branches"] if branch["operator"] == "logic_flip")
    assert (flip["outcome"], task["cleared"]) == (outcome, outcome == "MOVED")
    assert outcome == "IGNORED" or 0 < flip["similarity"] < 0.3
