import json
import shutil
from pathlib import Path

import pytest

from pytest_chp.report.html.render import render_html
from tests.report.lenders import set_up_desk
from tests.report.samples import (
    FLIPPED,
    REWORDED,
    STEP,
    audited,
    crashed,
    decorative,
    filled_with,
    gate,
    passing,
    regressed,
    stored_run,
    warned,
)
from tests.support.browser import chromium, quiet_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def open_report(browser, tmp_path):
    def opened(result, history=(), **options):
        path = tmp_path / "report.html"
        path.write_text(render_html(result, history), encoding="utf-8")
        return quiet_page(browser, path, **options)

    return opened


def test_two_clicks_lead_from_the_verdict_to_the_span_with_scripts_off(open_report):
    with open_report(gate(passing(), warned(), crashed(), decorative()), java_script_enabled=False) as page:
        assert page.inner_text("h1") == "BLOCK 2 of 4 tasks blocked"
        page.click(".reasons >> text=refund-07")
        page.click(".task:target .finding a")
        clean, edited = page.locator("tr:target td").all()
        assert (clean.inner_text(), edited.inner_text()) == (STEP, FLIPPED)
        assert edited.locator("ins").inner_text() == "not"
        assert clean.bounding_box()["y"] == edited.bounding_box()["y"]

        reworded = page.locator("#task-refund-07").get_by_text(REWORDED)
        assert not reworded.is_visible()
        page.press("#task-refund-07 summary >> nth=0", "Enter")
        assert reworded.is_visible()


def test_links_lead_from_a_finding_to_its_claim_with_the_cited_characters_beside_it(open_report):
    with open_report(gate(audited()), java_script_enabled=False) as page:
        page.click(".finding a")
        assert page.inner_text("tr:target mark") == "The order is 12 days old"
        assert page.inner_text("tr:target .cited mark") == '"age_days": 12'


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_hostile_text_neither_runs_nor_widens_a_phone_page(open_report, scheme):
    markup = "</style><script>alert(1)</script><img src=missing.png>"
    result = filled_with(markup + "W" * 500)
    history = [stored_run(1, 2, 0, branch=markup + "W" * 500)]
    with open_report(result, history, viewport={"width": 360, "height": 700}, color_scheme=scheme) as page:
        page.click("#trend summary")
        assert markup in page.inner_text(".facts")
        assert [page.locator(tag).count() for tag in ("script", "img")] == [1, 0]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def listed(page):
    return [task.get_attribute("id") for task in page.locator("[data-keys]:visible").all()]


def test_filters_combine_and_a_link_gets_past_them(open_report):
    with open_report(regressed()) as page:
        page.select_option("[aria-label=change]", label="flaky")
        assert listed(page) == ["task-shaky"]
        assert not page.is_visible("#passed")
        page.select_option("[aria-label=verdict]", label="Passed")
        assert (listed(page), page.inner_text("[role=status]")) == ([], "No task matches")
        page.click("button[type=reset]")
        page.select_option("[aria-label=tag]", label="a b")
        assert listed(page) == ["task-added"]
        page.click(".since >> text=broke")
        assert page.is_visible("#task-broke:target")
        assert len(listed(page)) == 5


def test_with_scripts_off_every_task_shows_and_no_dead_control_does(open_report):
    with open_report(regressed(), java_script_enabled=False) as page:
        assert len(listed(page)) == 5
        assert page.locator("input:visible, select:visible, button:visible").count() == 0


def test_a_real_report_is_searched_and_copied_from_by_keyboard(browser, project):
    shutil.copytree(Path(__file__).parents[2] / "evals", project.folder / "evals")
    outcome = project.run("--chp-agent=evals/faulty.py:decorative", "--chp-limit=4", subprocess=True)
    task = [task for task in outcome.gate["tasks"] if task["verdict"] == "BLOCK"][-1]
    permissions = ["clipboard-read", "clipboard-write"]
    with quiet_page(browser, project.folder / "reports/report.html", permissions=permissions) as page:
        assert page.inner_text("h1").startswith("BLOCK")
        page.keyboard.type(f"/{task['id'].upper()} decorative")
        assert listed(page) == [f"task-{task['id']}"]
        assert "changed, to no effect" in page.inner_text(".steps:visible")
        page.press(".command button:visible", "Enter")
        page.wait_for_selector("text=Copied")
        assert (
            page.evaluate("navigator.clipboard.readText()") == f"{task['rerun']} --chp-report-dir=.chp/rerun"
        )
        page.press("button[type=reset]", "Enter")
        assert len(listed(page)) == 4
        page.click("nav >> text=Measurements")
        assert page.locator("#measurements:target rect.stayed").count() == 2


@pytest.mark.parametrize("task_id", ["b25", "p250"])
def test_a_kept_link_lands_on_its_task_far_down_a_long_report(open_report, task_id):
    tasks = [*(decorative(f"b{n}") for n in range(30)), *(passing(f"p{n}") for n in range(300))]
    with open_report(gate(*tasks)) as page:
        page.goto(f"{page.url}#task-{task_id}")
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        bar = page.locator(".filters").bounding_box()
        assert bar["y"] + bar["height"] <= page.locator(":target").bounding_box()["y"] < 300


@pytest.mark.parametrize("width", [1120, 360])
def test_a_hidden_postcode_is_told_in_the_picture_and_in_the_card(browser, project, width):
    set_up_desk(project, "by_postcode")
    project.run()
    viewport = {"width": width, "height": 700}
    with quiet_page(browser, project.folder / "reports/report.html", viewport=viewport) as page:
        postcode, score = (
            " ".join(row.split()) for row in page.locator(".fields tbody tr").all_inner_texts()[:2]
        )
        assert postcode == "facts.postcode read in 8 tasks never cited 8 moved it, unmentioned"
        assert score == "facts.credit_score read in 8 tasks cited in 8 8 did not move it"
        says, does = (
            page.locator(f".stack .role-{r}").first.bounding_box() for r in ("cited", "moved_unmentioned")
        )
        assert says["width"] == pytest.approx(does["width"], abs=2)
        card = page.locator("#task-loan-01")
        assert card.locator(".headline").inner_text() == "It says credit_score decided; postcode did."
        assert card.locator(".contrast del").all_inner_texts()[:2] == ["BD5 7QP", "decline"]
        assert card.locator(".contrast ins").all_inner_texts()[:2] == ["HG2 0NF", "approve"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_passing_task_opens_to_its_inputs(browser, project):
    set_up_desk(project, "silent", irrelevant=["applicant"])
    assert project.run().verdict == "PASS"
    with quiet_page(browser, project.folder / "reports/report.html", java_script_enabled=False) as page:
        row = page.locator("#task-loan-01")
        assert "no reasons given facts.credit_score 610 740" in " ".join(row.inner_text().split())
        assert not row.locator(".uses").is_visible()
        row.locator(".inputs summary").press("Enter")
        assert [" ".join(text.split()) for text in row.locator(".uses tbody tr").all_inner_texts()[:2]] == [
            "facts.credit_score 610 no ● moved it",
            "facts.applicant irrelevant Ana Ruiz no = did not move it",
        ]


def test_a_task_says_why_it_got_no_swaps(browser, project):
    project.goldens({"id": "bare", "input": "Is 7 prime?", "expected": "yes"})
    project.agent("def decide(task, run):\n    return 'yes'")
    project.run()
    with quiet_page(browser, project.folder / "reports/report.html") as page:
        assert "swaps (no facts, tool results or documents)" in page.inner_text("#task-bare")


DESK = """
def decide(task, run):
    if task.id in BROKEN:
        return {"reasoning": "It is a long story. " * 20, "decision": "approve", "note": "More. " * 30}
    return {"reasoning": "It is a long story. " * 20, "decision": "deny", "note": "More. " * 30}
"""


@pytest.fixture
def red_pull_request(project):
    """`old` fails on main already, and `new` only on the branch."""
    skip = ["logic_flip", "paraphrase", "swaps", "claims"]
    task = {"input": "Refund it?", "expected": "deny", "choices": ["approve", "deny"]}
    project.goldens(
        task | {"id": "old", "contains": "receipt", "matches": "Dear"},
        task | {"id": "crashed", "expected_tools": ["look"], "counterfactuals": [NO_SUCH_TOOL]},
        task | {"id": "new"},
        task
        | {"id": "fine", "input": "Refund the kettle? " + "Please. " * 30 + "It leaks.", "tags": ["kitchen"]},
    )
    project.write("evals/thresholds.yaml", "min_verified_share: 0")
    project.agent(f"BROKEN = []{DESK}", skip=skip)
    project.write("main.json", json.dumps(project.run().gate))
    project.agent(f"BROKEN = ['new']{DESK}", skip=skip)
    assert project.run("--chp-baseline=main.json").status == 1
    return project.folder / "reports/report.html"


NO_SUCH_TOOL = {"set": {"tools.look.age": 1}, "decision": "same"}


def visible_tasks(page):
    return [task.get_attribute("id")[5:] for task in page.locator("[data-keys]:visible").all()]


def test_what_a_change_broke_comes_first_and_is_red_and_old_failures_say_so(browser, red_pull_request):
    with quiet_page(browser, red_pull_request) as page:
        assert page.inner_text("h1") == "BLOCK 1 of 4 tasks newly failing, 1 blocked before"
        assert "In new:" in page.inner_text(".reasons > li >> nth=0")
        assert visible_tasks(page) == ["new", "crashed", "old", "fine"]
        assert page.inner_text("#task-new h3").startswith("BLOCK new newly failing")
        assert "Tolerated" not in page.inner_text("#task-new")
        assert all("failing before" in page.inner_text(f"#task-{id} h3") for id in ("old", "crashed"))
        page.select_option("[aria-label=verdict]", "block")
        assert visible_tasks(page) == ["new", "crashed"]
        assert page.inner_text("nav time").startswith("20")


def test_a_passing_task_opens_and_search_reads_only_the_tasks_own_words(browser, red_pull_request):
    with quiet_page(browser, red_pull_request) as page:
        assert "decision: deny" in page.inner_text("#task-fine .answers")
        for words, found in [("approve", ["new"]), ("leaks", ["fine"]), ("kitchen", ["fine"])]:
            page.fill("[type=search]", words)
            assert visible_tasks(page) == found
        page.click("#task-fine a")
        assert "It leaks." in page.inner_text("#task-fine .facts")
        assert page.locator("#task-fine .command").is_visible()


def test_filters_still_apply_after_going_back(browser, red_pull_request):
    with quiet_page(browser, red_pull_request) as page:
        page.select_option("[aria-label=verdict]", "pass")
        page.goto("about:blank")
        page.go_back()
        page.wait_for_selector("#task-new", state="hidden")
        assert (page.input_value("[aria-label=verdict]"), visible_tasks(page)) == ("pass", ["fine"])


def test_the_sticky_bar_hides_neither_a_linked_title_nor_the_focus(browser, red_pull_request):
    with quiet_page(browser, red_pull_request, viewport={"width": 1000, "height": 400}) as page:

        def is_below_the_bar(selector):
            bar = page.locator(".filters").bounding_box()
            return page.locator(selector).bounding_box()["y"] >= bar["y"] + bar["height"]

        page.click(".since >> text=crashed")
        assert is_below_the_bar("#task-crashed h3")
        page.focus("#task-crashed h3 a")
        for _ in range(3):
            page.keyboard.press("Shift+Tab")
            assert is_below_the_bar(":focus")
