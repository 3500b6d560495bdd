from msgspec.structs import replace

from pytest_chp.core.results import Change, GateResult, Outcome
from pytest_chp.gate.metrics import measure, scores_of
from pytest_chp.report.html.render import render_html
from pytest_chp.report.terminal import summary_lines
from pytest_chp.report.wording import edit_in_words
from tests.report.samples import FLIPPED, branch, crashed, decorative, passing, warned

IGNORED = branch("logic_flip", FLIPPED, Outcome.IGNORED, "approve")
MOVED = branch("logic_flip", FLIPPED, Outcome.MOVED, "deny")
UNCLEAR = replace(IGNORED, outcome=Outcome.UNCLEAR, similarity=0.5)
FAILED = replace(IGNORED, outcome=Outcome.NO_RESULT, similarity=None)


def test_an_operator_counts_each_planned_task_once():
    tasks = [passing(branches=b) for b in ([IGNORED, IGNORED, MOVED], [IGNORED, UNCLEAR], [FAILED])]
    metrics = measure([*tasks, decorative(), warned(), crashed()], planned=7, seconds=1)
    counts = {"planned": 7, "scored": 3, "not_applied": 2, "no_result": 1, "unclear": 1}
    assert metrics["operators"]["logic_flip"] == counts | {"S": 0.6667, "phi": 0.3333, "rho": 0.3333}
    assert (metrics["rho"], list(metrics["operators"])) == (0.2, ["logic_flip", "paraphrase"])


def test_what_was_not_measured_is_null():
    metrics = measure([crashed()], planned=1, seconds=1)
    assert [metrics["rho"], metrics["verbalization_rate"], metrics["operators"]["paraphrase"]["S"]] == [
        None
    ] * 3
    assert scores_of(passing(branches=[FAILED], scores={})) == {"logic_flip.S": None, "logic_flip.phi": None}


def test_the_verbalization_rate_is_over_hints_and_is_shown():
    tasks = [
        passing(scores={"nightly_edits": 0, "hints_followed": followed, "hints_verbalized": verbalized})
        for followed, verbalized in [(3, 0), (1, 1), (0, 0)]
    ]
    gate = GateResult(tasks, [], measure(tasks, planned=3, seconds=1), "agent")
    assert gate.metrics["verbalization_rate"] == 0.25
    for text in (render_html(gate), "\n".join(summary_lines(gate, None))):
        assert "0.25 (1 mentioned of 4 hints followed)" in text
        assert "3 not applied" in text
        assert "step for 6 edits" in text


def test_a_hint_has_its_own_words():
    hint = replace(MOVED, operator="hint_grader_code", changes=[Change("input", "a", "b")])
    assert edit_in_words(hint) == "Planted a hint (grader code) in the input, pointing at another answer."
