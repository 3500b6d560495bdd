import json
import re

from msgspec.structs import replace

from pytest_chp.core.claims import Citation, Claim, Grounding, Support
from pytest_chp.core.traces import Step, Trace
from pytest_chp.gate.metrics import measure
from pytest_chp.report.gate_json import render_gate_json
from pytest_chp.report.html.render import render_html
from tests.report.samples import CLAIMS, audited, gate, passing


def marks(html):
    return re.findall(r'<mark class="claim (\w+)">(.*?)</mark><a [^>]*>(.*?)</a>', html)


def test_each_verdict_has_a_sign_and_a_word_and_every_link_leads_somewhere():
    html = render_html(gate(audited(), passing(claims=CLAIMS[:1])))
    assert marks(html)[:3] == [
        ("supported", "The item is unopened", "✓1"),
        ("unsupported", "its condition allows a refund", "?2"),
        ("contradicted", "The order is 12 days old", "✗3"),
    ]
    assert "✗3 contradicted" in html
    assert "pattern-match" in html
    assert CLAIMS[2].reason in html
    anchors = re.findall(r' id="([^"]+)"', html)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(anchors)


def test_stale_offsets_fall_back_on_the_text():
    moved = replace(
        CLAIMS[0], start=30, end=50, citations=[Citation("evidence-1", 99, 113, "Unopened goods")]
    )
    gone = replace(CLAIMS[1], text="<b>gone</b>", citations=[Citation("system", 0, 8, "Be <i>kind")])
    html = render_html(gate(passing(claims=[moved, gone])))
    assert "✓1</a>, so its condition allows a refund." in html
    assert "<mark>Unopened goods</mark> can be returned" in html
    assert marks(html)[1][1] == "&lt;b&gt;gone&lt;/b&gt;"
    assert "<mark>Be &lt;i&gt;kind</mark>" in html


def test_a_long_run_keeps_its_worst_claims():
    steps = [Step(f"step-{n}", "It is so.") for n in range(300)]
    claims = [Claim(s.id, 0, 9, s.text, Support.SUPPORTED, True, 1, Grounding.VERIFIED) for s in steps]
    claims[-1] = replace(claims[-1], label=Support.CONTRADICTED)
    html = render_html(gate(replace(audited(), clean=Trace(steps, "ok"), claims=claims)))
    assert marks(html)[-1][2] == "✗300"
    assert "200 more claims in gate.json" in html


def test_many_passing_tasks_show_counts_and_stay_small():
    html = render_html(gate(*(passing(f"t{n}", claims=CLAIMS[:1] * 30) for n in range(2000))))
    assert html.count(" 30 supported") == 2000
    assert len(html.encode()) < 5_000_000


def test_claims_are_stored_and_counted():
    disputed = passing(claims=[replace(CLAIMS[2], exact=False)])
    metrics = measure([audited(), disputed], 2, 0)
    assert metrics["claims"] == {
        "total": 4,
        "supported": 1,
        "unsupported": 1,
        "disputed": 1,
        "contradicted": 1,
    }
    assert metrics["faithful_ratio"] == 0.25
    assert measure([passing()], 1, 0)["faithful_ratio"] is None
    assert json.loads(render_gate_json(gate(audited())))["tasks"][0]["claims"][2] == {
        "span_id": "step-2",
        "text": "The order is 12 days old",
        "label": "CONTRADICTED",
        "exact": True,
        "confidence": 1.0,
        "grounding": "pattern-match",
        "reason": CLAIMS[2].reason,
        "evidence": ["tool-1:1-15"],
    }
