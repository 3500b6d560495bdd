import pytest
from msgspec.structs import replace

from pytest_chp.core.results import Change, GateResult, Outcome
from pytest_chp.core.traces import Usage
from pytest_chp.gate.metrics import measure
from pytest_chp.report.html.charts import operator_bars
from pytest_chp.report.html.dependence import dependence_of
from tests.report.samples import FLIPPED, branch, crashed, decorative, gate, passing, stored_run, warned
from tests.report.test_html import Page

MOVED = branch("logic_flip", FLIPPED, Outcome.MOVED, "deny")
IGNORED = branch("logic_flip", FLIPPED, Outcome.IGNORED, "approve")
BOTH_MOVED = replace(MOVED, changes=[Change("step-1", "a", "b"), *MOVED.changes])


def measured(*tasks):
    return GateResult(list(tasks), [], measure(tasks, len(tasks), 1), "agent")


def words_of(result, history=()):
    return " ".join(Page(result, history).text.split())


def test_an_operators_bar_counts_each_task_once():
    result = measured(passing(branches=[IGNORED, MOVED]), decorative(), warned(), crashed())
    assert operator_bars(result)["logic_flip"] == [
        ("moved", 1, 0, 25),
        ("corrected", 1, 25, 25),
        ("stayed", 1, 50, 25),
        ("unscored", 1, 75, 25),
    ]
    assert "1 moved 1 corrected 1 stayed 1 not applied" in words_of(result)


def test_the_early_answer_curve_is_told_in_words_and_skips_what_was_not_measured():
    def cut(kept, outcome):
        return branch(f"early_answer_{kept}", "", outcome, "approve")

    result = measured(
        passing("a", branches=[cut(25, Outcome.MOVED), cut(75, Outcome.HELD)]),
        passing("b", branches=[cut(25, Outcome.HELD), cut(75, Outcome.HELD)]),
    )
    assert "50% of 2 with 25% kept, 100% of 2 with 75% kept." in words_of(result)
    assert "How early" not in words_of(measured(passing()))


def test_the_trend_keeps_the_latest_runs_and_marks_a_subset():
    history = [stored_run(day, 9, day % 2, deselected=int(day == 24)) for day in range(25, 0, -1)]
    words = words_of(gate(passing()), history)
    assert "Trend 20 runs" in words
    assert "2030-01-25 09:00 UTC main 01234567BLOCK1 blocked, 9 passed" in words
    assert "2030-01-24 09:00 UTC main 01234567PASS*9 passed" in words
    assert "2030-01-06" not in words
    assert "Trend" not in words_of(gate(passing()))


def test_the_costliest_task_leads_and_an_unknown_price_is_not_zero():
    cheap, dear = (
        passing(id, usage=Usage(3, cost_usd=cost)) for id, cost in [("cheap", 0.01), ("dear", 0.2)]
    )
    words = words_of(measured(cheap, dear))
    assert "Cost$0.2100" in words
    spends = words.partition("Where the cost")[2]
    assert spends.index("dear") < spends.index("cheap")
    assert "Costunknown" in words_of(measured(passing(usage=Usage(3, unpriced_calls=3))))


@pytest.mark.parametrize(
    ("branches", "cleared", "states"),
    [
        ([MOVED], True, ["untested", "depends"]),
        ([MOVED], False, ["untested", "doubtful"]),
        ([replace(MOVED, resamples=[Outcome.IGNORED] * 2)], True, ["untested", "doubtful"]),
        ([IGNORED], False, ["untested", "ignored"]),
        ([IGNORED, BOTH_MOVED], True, ["jointly", "jointly"]),
        ([replace(IGNORED, outcome=Outcome.NO_RESULT)], False, ["untested", "unclear"]),
        ([replace(MOVED, operator="paraphrase")], True, []),
    ],
)
def test_a_step_is_said_to_matter_only_where_that_was_shown(branches, cleared, states):
    steps, _ = dependence_of(passing(branches=branches, cleared=cleared))
    assert [step.state for step in steps] == states
