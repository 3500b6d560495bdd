from html.parser import HTMLParser

import pytest

from pytest_chp.core.results import Change, Outcome
from pytest_chp.core.traces import Delivery, Trace
from pytest_chp.report.html.render import render_html
from tests.report.samples import (
    FLIPPED,
    STEP,
    branch,
    crashed,
    decorative,
    filled_with,
    finding,
    gate,
    passing,
    warned,
)


class Page(HTMLParser):
    def __init__(self, result, history=()):
        super().__init__()
        self.tags, self.ids, self.links, self.text = set(), [], [], ""
        self.feed(render_html(result, history).encode("utf-8").decode("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.ids += [value for name, value in attrs if name == "id"]
        self.links += [value for name, value in attrs if name == "href" and tag == "a"]

    def handle_data(self, data):
        self.text += data


def test_blockers_come_first():
    page = Page(gate(passing("p"), warned("w"), decorative("b")))
    assert [name for name in page.ids if name in {"task-p", "task-w", "task-b"}] == [
        "task-b",
        "task-w",
        "task-p",
    ]


def test_every_link_has_exactly_one_target():
    both = decorative("both")
    both.findings += [finding("wrong_answer", span_id="answer"), finding("lost", branch="gone")]
    never_ran = passing("never", clean=None, findings=[finding("agent_error")])
    alike = map(decorative, ["a b", "a/b", "a-b", "", "é", "x" * 200, "x" * 201])
    page = Page(gate(both, never_ran, crashed(), warned(), passing(), *alike))
    assert len(page.ids) == len(set(page.ids))
    assert {link.removeprefix("#") for link in page.links} <= set(page.ids)
    assert sum(link.startswith("#task-both.") for link in page.links) == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<script>alert(1)</script><img src=x>\"'&amp;", None),
        ("{{x}} {% raw %} {0} %s {", None),
        ("\x00\x1b[0m\u202e\ud800", r"\x00\x1b[0m\u202e\ud800"),
    ],
)
def test_hostile_text_stays_text(text, expected):
    page = Page(filled_with(text))
    assert (expected or text) in page.text
    assert page.tags == Page(filled_with("harmless")).tags
    assert page.text.replace("\n", "").isprintable()


def test_huge_values_are_clipped_visibly():
    html = render_html(filled_with("x" * 10_000_000))
    assert "characters clipped" in html
    assert len(html) < 130_000


def test_two_thousand_wordy_passing_tasks_stay_under_five_megabytes():
    flip = branch("logic_flip", FLIPPED, Outcome.MOVED, "It is denied. " * 100)
    filler = " There is more to say. " * 50
    flip.changes = [Change("step-2", filler + STEP + filler, filler + FLIPPED + filler)]
    clean = Trace(answer="It is approved. " * 100)
    html = render_html(gate(*(passing(f"refund-{n}", branches=[flip], clean=clean) for n in range(2000))))
    assert html.count("<ins>not</ins>") == html.count("<ins>") == 2000
    assert len(html.encode()) < 5_000_000


def test_a_long_report_clips_traces_but_keeps_each_edit_and_rerun():
    text = Page(gate(*(decorative(f"t{n}") for n in range(160)))).text
    assert text.count("Traces are clipped") == 10
    assert text.count(FLIPPED) == text.count("pytest --chp-eval -k") == 160


@pytest.mark.parametrize("outcome", Outcome)
@pytest.mark.parametrize("delivery", [*Delivery, None])
def test_a_plugins_operator_renders_with_any_outcome_and_delivery(outcome, delivery):
    edit = branch("shuffle", "Another step.", outcome, "deny")
    edit.trace.delivery = delivery
    text = Page(gate(passing(branches=[edit], findings=[finding("own_code", branch=edit.id)]))).text
    assert f"shuffle-1 {outcome} Edited step-2." in text


def test_an_edit_that_the_branch_never_reached_is_still_shown():
    task = decorative()
    task.branches[0].trace = Trace()
    text = Page(gate(task)).text
    assert FLIPPED in text
    assert "never reached the agent" in text


def test_a_pass_claims_no_dependence_that_was_not_shown():
    assert "Not shown to depend on a step or an input." in Page(gate(passing(cleared=False))).text


def test_the_top_tells_of_the_run_itself():
    text = Page(gate(findings=[finding("incomplete_run")], complete=False, deselected=3)).text
    for part in ["run as a whole is blocked", "Incomplete.", "3 goldens left out", "mend incomplete_run"]:
        assert part in text
