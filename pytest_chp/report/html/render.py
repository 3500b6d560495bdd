"""`report.html`: one file, which asks nothing of the network and reads as well with its script off."""

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from pytest_chp.core.blame_wording import cause_in_words
from pytest_chp.core.coverage import Coverage
from pytest_chp.core.findings import RUN_SPAN
from pytest_chp.core.results import GateResult
from pytest_chp.gate.metrics import count_claims, support_of
from pytest_chp.report import changes, digest, wording
from pytest_chp.report.diff import diff_words
from pytest_chp.report.display import clip, counted, shown
from pytest_chp.report.fields import is_forbidden
from pytest_chp.report.html import charts, claim_view, input_view, task_view
from pytest_chp.report.html.dependence import dependence_of
from pytest_chp.report.html.page import Page
from pytest_chp.text.prompts import pieces_of

if TYPE_CHECKING:
    from pytest_chp.store.records import RunSummary

_MAIN = "<main>\n"
_TEMPLATES = Path(__file__).with_name("templates")
# Templates clip each value to what suits its place. This bounds the ones that they do not.
_ANY_VALUE_LIMIT = 8000


def render_html(gate: GateResult, history: Sequence["RunSummary"] = ()) -> str:
    """`history` holds the runs before this one, newest first."""
    page = Page(gate)
    runs = charts.trend(gate, page.totals, history)
    return _environment().get_template("report.html").render(gate=gate, page=page, runs=runs)


def with_coverage(page: str, coverage: Coverage) -> str:
    """Puts the marked prompt into a run's page, in place of an earlier one. With no page, it stands alone."""
    page = re.sub(r'(?s)<section id="coverage">.*?</section>\s*', "", page)
    rules = {rule.text: rule for rule in coverage.rules}
    template = _environment().get_template("coverage.html")
    section = template.render(coverage=coverage, rules=rules, pieces_of=pieces_of, alone=_MAIN not in page)
    return page.replace(_MAIN, _MAIN + section, 1) if _MAIN in page else section


@cache
def compile_ahead() -> None:
    """The templates that nearly every report uses."""
    for name in ("report", "passed", "card", "run", "edits", "claims", "fields", "inputs", "measurements"):
        _environment().get_template(f"{name}.html")


@cache
def _environment() -> Environment:
    """Compiling takes longer than rendering, so a template is included only where a run has a use for it."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_fit_to_show,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    style, script = ((_TEMPLATES / f"report.{kind}").read_text(encoding="utf-8") for kind in ("css", "js"))
    environment.filters.update(clip=clip, counted=counted, number="{:,}".format, anchor=task_view.task_anchor)
    environment.globals.update(
        style=Markup(style),
        script=Markup(script),
        script_hash=Markup(b64encode(sha256(script.encode()).digest()).decode()),
        changes=changes,
        charts=charts,
        claim_view=claim_view,
        digest=digest,
        input_view=input_view,
        views=task_view,
        wording=wording,
        cause_in_words=cause_in_words,
        count_claims=count_claims,
        dependence_of=dependence_of,
        diff_words=diff_words,
        support_of=support_of,
        is_forbidden=is_forbidden,
        run_span=RUN_SPAN,
    )
    return environment


def _fit_to_show(value: object) -> object:
    """Applied to every value that a template prints, so that none can be forgotten."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return shown(value, _ANY_VALUE_LIMIT)
    return value
