"""`report.html`: one file with no script, which asks nothing of the network."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from pytest_chp.core.findings import RUN_SPAN, Verdict
from pytest_chp.core.results import GateResult
from pytest_chp.gate.metrics import count_claims, support_of
from pytest_chp.report import claim_view, digest, task_view, wording
from pytest_chp.report.diff import diff_words
from pytest_chp.report.display import clip, counted, shown

# Templates clip each value to what suits its place. This bounds the ones that they do not.
_ANY_VALUE_LIMIT = 8000
# Beyond this many, a task with findings shows its edit and both answers, but not whole traces.
_MOST_TASKS_WITH_TRACES = 150


def render_html(gate: GateResult) -> str:
    return _template().render(
        gate=gate,
        verdict=gate.verdict,
        totals=digest.totals_of(gate),
        reasons=digest.reasons_of(gate),
        run_findings=digest.worst_first(gate.findings),
        blocked=digest.tasks_with(gate, Verdict.BLOCK),
        warned=digest.tasks_with(gate, Verdict.WARN),
        passed=digest.tasks_with(gate, Verdict.PASS),
        most_tasks_with_traces=_MOST_TASKS_WITH_TRACES,
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("pytest_chp.report"),
        autoescape=True,
        finalize=_fit_to_show,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clip=clip, counted=counted)
    environment.globals.update(
        digest=digest, views=task_view, wording=wording, diff_words=diff_words, run_span=RUN_SPAN
    )
    environment.globals.update(claim_view=claim_view, count_claims=count_claims, support_of=support_of)
    return environment.get_template("report.html")


def _fit_to_show(value: object) -> object:
    """Applied to every value that a template prints, so that none can be forgotten."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return shown(value, _ANY_VALUE_LIMIT)
    return value
