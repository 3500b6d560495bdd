import pytest

from pytest_chp.report.html import render_html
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
    warned,
)
from tests.support.browser import chromium, quiet_page


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def open_report(browser, tmp_path):
    def opened(result, **options):
        path = tmp_path / "report.html"
        path.write_text(render_html(result), encoding="utf-8")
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


def test_links_lead_from_a_finding_to_its_claim_and_on_to_the_cited_characters(open_report):
    with open_report(gate(audited()), java_script_enabled=False) as page:
        page.click(".finding a")
        assert page.inner_text("tr:target mark") == "The order is 12 days old"
        page.click("tr:target .rulings a")
        assert page.inner_text("tr:target mark") == '"age_days": 12'


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_hostile_text_neither_runs_nor_widens_a_phone_page(open_report, scheme):
    markup = "</style><script>alert(1)</script><img src=missing.png>"
    result = filled_with(markup + "W" * 500)
    with open_report(result, viewport={"width": 360, "height": 700}, color_scheme=scheme) as page:
        assert markup in page.inner_text(".facts")
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
