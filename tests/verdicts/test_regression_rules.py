"""What a baseline forgives, and when a run has regressed."""

import json
from math import comb
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from pytest_chp.core.baselines import BaselineTask, Shift, Standing
from pytest_chp.core.errors import SetupError
from pytest_chp.core.findings import Severity
from pytest_chp.gate.baseline import baseline_of, require_comparable
from pytest_chp.gate.baseline.confirmation import Confirmation
from pytest_chp.gate.baseline.statistics import allowance, evaluations_needed, paired_p_value
from pytest_chp.report.baseline_file import parse_document
from pytest_chp.report.gate_json import FORMAT
from tests.verdicts.results import BEHAVIOUR, baseline, found, gate, judged, sound, task, waiver, weights

WRONG, DECORATIVE, DOUBT = "wrong_answer", "decorative_reasoning", "unverifiable"
EXCUSED = found(DECORATIVE, excused=True)
FINE = Standing([], True)
LENIENT = {"severity": {WRONG: Severity.WARN}}


def was(*codes, cleared=True, expected=None):
    return BaselineTask(list(codes), cleared, expected)


def regressed(tasks, before, **options):
    return weights(gate(tasks, baseline=before, **options)).get("regression") is Severity.BLOCK


def failing(count, **fields):
    return [task(WRONG, id=f"bad-{number}", **fields) for number in range(count)]


@pytest.mark.parametrize(
    ("before", "now", "options", "expected"),
    [
        *((was(), task(code), {}, True) for code in BEHAVIOUR),
        (was(WRONG), task(WRONG), {}, False),
        (was(WRONG), task(WRONG, DECORATIVE), {}, True),
        (was(WRONG), task(DECORATIVE), {}, True),
        (was(), task(DOUBT), {}, True),
        (was(), task(DOUBT, cleared=False), {}, True),
        (was(cleared=False), task(DOUBT, cleared=False), {}, False),
        (was(DOUBT), task(DOUBT), {}, False),
        (was(DOUBT), task(DOUBT, cleared=False), {}, True),
        (was(WRONG), task(DOUBT), {}, False),
        (was(WRONG), task(WRONG, DOUBT, cleared=False), {}, True),
        (was(), task("disputed_claim"), {}, False),
        (was(), task("pii_leak"), {}, False),
        (was(), task(EXCUSED, cleared=False), {}, True),
        (was(), task(EXCUSED), {}, False),
        (was(cleared=False), task(EXCUSED, cleared=False), {}, False),
        (was(), task(WRONG, cleared=False), LENIENT, False),
        (was(), task(WRONG), {"waivers": [waiver(WRONG, 1)]}, False),
        (was(), task(WRONG), {"min_pass_rate": 0.0}, True),
        (was(), task(WRONG, cleared=False), {"min_pass_rate": 0.0, **LENIENT}, False),
    ],
)
def test_what_is_a_new_failure(before, now, options, expected):
    assert regressed([now], baseline(t=before), **options) == expected


def test_a_task_that_the_baseline_lacks_blocks_by_itself():
    assert gate([task(WRONG), *sound(1)], baseline=baseline(sound(1))).verdict == "BLOCK"


@pytest.mark.parametrize(
    ("before", "code", "repeat", "lasts"),
    [
        (was(), WRONG, was(WRONG), True),
        (was(), WRONG, FINE, False),
        (was(), WRONG, was(DECORATIVE), False),
        (was(), WRONG, was(DOUBT), True),
        (was(), DOUBT, was(WRONG), True),
        (was(), DOUBT, FINE, False),
        *((was(), WRONG, was(code), True) for code in ("agent_error", "budget_exceeded", "check_error")),
        (was("check_error"), WRONG, was("check_error"), False),
    ],
)
def test_only_a_repeat_that_is_clearly_free_of_the_failure_speaks_for_noise(before, code, repeat, lasts):
    assert regressed([task(code, repeats=[was(code), repeat])], baseline(t=before)) == lasts


@pytest.mark.parametrize(
    ("bad", "total", "tags", "expected"),
    [(1, 49, [], True), (1, 50, ["x"], False), (2, 50, [], True), (1, 50, ["x", "Critical"], True)],
)
def test_more_than_two_percent_or_one_critical_task_is_a_regression(bad, total, tags, expected):
    tasks = failing(bad, tags=tags) + sound(total - bad)
    assert regressed(tasks, baseline(tasks)) == expected


def test_a_failure_that_stays_is_no_gain():
    known = [task(WRONG, id=f"known-{number}") for number in range(3)]
    tasks = failing(7, repeats=[FINE]) + known
    before = baseline(tasks, **{each.id: was(WRONG) for each in known})
    assert regressed(tasks, before)
    assert judged(known[0], baseline=before).findings[0].tolerated == "the baseline has it too"


def test_a_gain_elsewhere_cancels_nothing():
    assert regressed([task(WRONG), *sound(3)], baseline([task()], **{t.id: was(WRONG) for t in sound(3)}))


@pytest.mark.parametrize(
    ("worse", "better", "others", "expected"),
    [(7, 0, 3, True), (6, 0, 0, False), (7, 1, 0, False), (7, 0, 342, True), (7, 0, 343, False)],
)
def test_failures_that_come_and_go_are_a_regression_when_noise_cannot_explain_them(
    worse, better, others, expected
):
    tasks = failing(worse, repeats=[FINE]) + sound(better + others)
    assert regressed(tasks, baseline(tasks, **{t.id: was(WRONG) for t in sound(better)})) == expected


@pytest.mark.parametrize(
    ("before", "now", "options", "expected"),
    [
        (was(), task(), {}, {}),
        (was(), task(WRONG, "pii_leak"), {}, {"newly_failing": ["pii_leak", WRONG]}),
        (was(), task("pii_leak", "no_decision"), {}, {"newly_failing": ["pii_leak"]}),
        (was("pii_leak"), task("pii_leak"), {}, {}),
        (was(), task(WRONG, repeats=[FINE]), {}, {"flaky": [WRONG]}),
        (was(WRONG, "pii_leak", "no_decision"), task(), {}, {"fixed": ["pii_leak", WRONG]}),
        (was(DOUBT, cleared=False), task(), {}, {"fixed": [DOUBT]}),
        (was(WRONG, DOUBT), task(DOUBT), {}, {"fixed": [WRONG]}),
        (was(WRONG), task(DOUBT), {}, {}),
        (was(WRONG, "check_error"), task("check_error"), {}, {}),
        (was(WRONG), task(WRONG), {"severity": {WRONG: Severity.OFF}}, {}),
    ],
)
def test_how_a_task_is_listed_among_the_differences(before, now, options, expected):
    differences = gate([now], baseline=baseline(t=before), **options).differences
    lists = {name: getattr(differences, name) for name in ("newly_failing", "flaky", "fixed")}
    assert {name: shifts[0].codes for name, shifts in lists.items() if shifts} == expected


@pytest.mark.parametrize(
    ("stored", "now", "changed"),
    [
        (["ab", "cd"], ["cd", "ab"], False),
        (["a*"], ["ab"], False),
        (["ab"], ["ac"], True),
        (["ab"], ["abc"], True),
        (["ab"], ["ab", "cd"], True),
        (["ab", "cd"], ["ab"], True),
    ],
)
def test_an_edited_expected_answer_is_pointed_out(stored, now, changed):
    seen = gate([task(expected=now)], baseline=baseline(t=was(expected=stored))).differences
    assert seen.expected_changed == ["t"] * changed


def test_changes_to_the_goldens_are_listed():
    before = baseline(a=was(expected=["x"]), b=was(expected=["y"]), c=was(), gone=was(), deselected=was())
    tasks = [task(id=id, expected=["y"]) for id in ("a", "b", "c", "new")]
    seen = gate(tasks, baseline=before, suite_ids=("deselected",)).differences
    assert (seen.new, seen.removed, seen.expected_changed) == (["new"], ["gone"], ["a"])


def test_a_baseline_of_other_goldens_is_refused():
    before = baseline_of(gate([task(WRONG)]), "main")
    assert (before.tasks["t"].codes, before.tasks["t"].expected) == ([WRONG], [])
    require_comparable(before, ["t", "new"])
    require_comparable(before, [])
    with pytest.raises(SetupError, match="no task in common"):
        require_comparable(before, ["new"])


def test_the_statistics_match_their_definitions():
    assert [allowance(tasks) for tasks in (49, 50, 99, 100, 5000)] == [0, 1, 1, 2, 100]
    for worse, better in [(0, 0), (0, 3), (1, 0), (7, 0), (9, 4)]:
        trials = worse + better
        exact = sum(comb(trials, k) for k in range(worse, trials + 1)) / 2**trials
        assert paired_p_value(worse, better) == pytest.approx(exact)
    sizes = [(1, 0), (2, 0), (4, 0), (20, 0), (50, 1), (200, 0), (200, 4), (1000, 20)]
    assert [evaluations_needed(*size) for size in sizes] == [5, 6, 7, 8, 6, 10, 5, 5]


def evaluations(confirmation, before, result, again=was(WRONG)):  # noqa: B008
    result = judged(result, baseline=before)
    while confirmation.wants_repeat(result):
        result.repeats.append(again)
        assert len(result.repeats) < 20
    return 1 + len(result.repeats)


@pytest.mark.parametrize(
    ("planned", "result", "again", "expected"),
    [
        (0, {}, was(WRONG), 5),
        (1, {}, was(WRONG), 5),
        (200, {}, was(WRONG), 5),
        (200, {"tags": ["critical"]}, was(WRONG), 10),
        (20, {}, was(WRONG), 8),
        (20, {}, FINE, 3),
        (20, {"id": "new"}, was(WRONG), 1),
    ],
)
def test_a_new_failure_is_repeated_until_it_is_sure_or_gone(planned, result, again, expected):
    before = baseline(sound(200))
    confirmation = Confirmation(before)
    confirmation.plan([*list(before.tasks)[:planned], "new"])
    assert evaluations(confirmation, before, task(WRONG, **{"id": "sound-0"} | result), again) == expected


@pytest.mark.parametrize(
    ("code", "reruns", "lasts"),
    [
        (WRONG, "xxxx", True),
        (WRONG, ".xxxxxxx", True),
        (WRONG, "x..xxxxxxxxx", True),
        (WRONG, "xxx.x.x.", False),
        (WRONG, "..", False),
        (DOUBT, "xx.", False),
    ],
)
def test_a_confirmed_miss_may_pass_twice_and_each_pass_takes_three_more_failures(code, reruns, lasts):
    before = baseline(t=was())
    confirmation, result = Confirmation(before), judged(task(code), baseline=before)
    for rerun in reruns:
        assert confirmation.wants_repeat(result)
        result.repeats.append(was(code) if rerun == "x" else FINE)
    assert not confirmation.wants_repeat(result)
    assert regressed([task(code, repeats=result.repeats)], before) == lasts


@pytest.mark.parametrize(("total", "confirmed"), [(10, 1), (300, 7)])
def test_repeats_stop_once_the_verdict_is_settled_except_for_a_critical_task(total, confirmed):
    before = baseline(failing(total))
    confirmation = Confirmation(before)
    repeated = [evaluations(confirmation, before, each) > 1 for each in failing(9)]
    assert repeated == [True] * confirmed + [False] * (9 - confirmed)
    assert evaluations(confirmation, before, task(WRONG, id="bad-9", tags=["critical"])) > 1


def test_only_a_proved_regression_spares_work_and_only_on_a_task_that_was_sound():
    before = baseline(failing(3), old=was(WRONG))
    confirmation = Confirmation(before)

    def spared():
        results = [task(WRONG, id="bad-1"), task(DOUBT, id="bad-1"), task(id="bad-1")]
        results.append(task(WRONG, id="bad-1", repeats=[FINE]))
        goldens = [
            SimpleNamespace(task=SimpleNamespace(id=id), tags=tags)
            for id, tags in (("bad-1", []), ("bad-1", ["critical"]), ("old", []), ("new", []))
        ]
        probes = [confirmation.is_settled_by(judged(each, baseline=before)) for each in results]
        return probes, [confirmation.spares_resampling(each) for each in goldens]

    assert spared() == ([False] * 4,) * 2
    evaluations(confirmation, before, task(WRONG, id="bad-0"))
    assert spared() == ([True, False, False, False],) * 2
    assert evaluations(confirmation, before, task(DOUBT, id="bad-2"), was(DOUBT)) == 2


def test_lucky_passes_count_against_the_rate_of_false_blocks():
    # Without them, 7 failures would do for up to 13 tasks.
    assert [evaluations_needed(tasks, 0) for tasks in (11, 12, 37, 38)] == [7, 8, 8, 9]


def saved(*codes, id="t", **fields):
    return {"id": id, "findings": [{"code": code} for code in codes], **fields}


def read(**fields):
    return parse_document(json.dumps({"format": 1, "tasks": [saved()]} | fields), Path("gate.json"))


def before_swaps(task):
    return {"t": replace(task, unchecked=["false_reason", "irrelevant_input"])}


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"format": 0}, "no format number"),
        ({"format": True}, "no format number"),
        ({"format": FORMAT + 1}, "reads up to"),
        ({"complete": False}, "incomplete"),
        ({"findings": [{"code": "regression"}, {"code": "incomplete_run"}]}, "incomplete"),
        ({"shard": "1/2"}, "one shard"),
        ({"tasks": []}, "incomplete"),
        ({"tasks": [saved(), saved()]}, "same id"),
        ({"tasks": [{}]}, "damaged"),
    ],
)
def test_an_unsound_baseline_is_refused(fields, problem):
    with pytest.raises(SetupError, match=problem):
        read(**fields)


@pytest.mark.parametrize(("text", "problem"), [("{", "not valid JSON"), ("[]", "no format number")])
def test_another_kind_of_file_is_refused(text, problem):
    with pytest.raises(SetupError, match=problem):
        parse_document(text, Path("gate.json"))


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (saved(WRONG), was(WRONG)),
        (saved(cleared=False), was(cleared=False)),
        (saved(DOUBT, cleared=True), was(DOUBT)),
        *((saved(code), was(code, cleared=False)) for code in (DOUBT, DECORATIVE, "agent_error")),
    ],
)
def test_clearance_is_inferred_only_where_the_baseline_does_not_say(stored, expected):
    assert read(tasks=[stored], findings=[{"code": "regression"}]).baseline_tasks(False) == before_swaps(
        expected
    )


@pytest.mark.parametrize("listed", ["newly_failing", "flaky"])
@pytest.mark.parametrize(("blocked", "accepted"), [(True, False), (True, True), (False, False)])
def test_a_regression_does_not_become_the_baseline_unless_it_is_accepted(listed, blocked, accepted):
    document = read(
        tasks=[saved(WRONG, DECORATIVE, cleared=False)],
        findings=[{"code": "regression"}] * blocked,
        differences={listed: [{"id": "t", "codes": [DECORATIVE]}]},
    )
    assert getattr(document.differences, listed) == [Shift("t", [DECORATIVE])]
    expected = was(WRONG) if blocked and not accepted else was(DECORATIVE, WRONG, cleared=False)
    assert document.baseline_tasks(accepted) == before_swaps(expected)
