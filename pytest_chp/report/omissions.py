"""What a run checked, and what it did not. Both are said wherever its verdict is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_chp.core.results import SETTLED, SKIPPED, GateResult
from pytest_chp.gate.metrics import count_checked, count_not_run, expects_nothing
from pytest_chp.gate.rigor import below_the_defaults
from pytest_chp.report.display import clip, counted

# Our own checks have fewer reasons than this. A plugin may have one for each task.
_MOST_IMPOSSIBLE = 8
_MOST_NAMES = 8
_NAME_LIMIT = 120


class Omission(NamedTuple):
    label: str
    words: str
    """May hold a user's text."""
    is_chosen: bool = True
    """The set-up chose it, as opposed to a limit of the agent."""


def checked_in_words(gate: GateResult) -> str:
    checked = count_checked(gate.tasks)
    nouns = {"answers": "answer", "tool_calls": "tool call", "claims": "claim", "packets": "packet"}
    counts = ", ".join(counted(checked[key], noun) for key, noun in nouns.items())
    return f"{counts}, and the reasons of {counted(checked['reasons'], 'task')}"


def omissions_of(gate: GateResult) -> list[Omission]:
    """The gravest first."""
    return [*_of_the_settings(gate), *_of_the_goldens(gate), *_impossible(gate)]


def _of_the_settings(gate: GateResult) -> Iterator[Omission]:
    if gate.recording:
        yield Omission("a recording", f"no model was called; its replies came from {gate.recording}")
    if gate.switched_off:
        hidden = (f"{code} (hid {counted(n, 'finding')})" for code, n in gate.switched_off.items())
        yield Omission("switched off", ", ".join(hidden))
    if skipped := [entry["check"] for entry in count_not_run(gate.tasks) if entry["why"] == SKIPPED]:
        yield Omission(SKIPPED, ", ".join(skipped))
    if gate.scope.rigor and (relaxed := below_the_defaults(gate.scope.rigor)):
        yield Omission("less strict than the defaults", "; ".join(relaxed))


def _of_the_goldens(gate: GateResult) -> Iterator[Omission]:
    scope = gate.scope
    if idle := [task.id for task in gate.tasks if expects_nothing(task)]:
        yield Omission("no expectation", f"any answer passes {counted(len(idle), 'golden')}{_named(idle)}")
    if fields := scope.ignored_fields:
        yield Omission("ignored fields", _first([f"{name} (in {n:,})" for name, n in fields.items()]))
    if gate.deselected:
        yield Omission("a subset", f"{counted(gate.deselected, 'golden')} left out{_named(scope.deselected)}")
    if ids := scope.other_tier:
        yield Omission("left to the nightly tier", counted(len(ids), "golden") + _named(ids), is_chosen=False)
    if scope.drafts:
        yield Omission("drafts, not run", counted(scope.drafts, "counterfactual"))
    if scope.test_paths:
        tests = "any ordinary tests" if scope.tests is None else counted(scope.tests, "ordinary test")
        yield Omission("deselected", f"{tests} in {_first(scope.test_paths)}; run them without --chp-eval")


def _impossible(gate: GateResult) -> Iterator[Omission]:
    checks: dict[tuple[str, int], list[str]] = {}
    for entry in count_not_run(gate.tasks):
        checks.setdefault((entry["why"], entry["tasks"]), []).append(entry["check"])
    entries = [(why, tasks, names) for (why, tasks), names in checks.items() if why != SKIPPED]
    for why, tasks, names in entries[:_MOST_IMPOSSIBLE]:
        words = f"{', '.join(names)} in {counted(tasks, 'task')} ({why})"
        yield Omission("not needed" if why == SETTLED else "not possible", words, is_chosen=False)
    if rest := entries[_MOST_IMPOSSIBLE:]:
        yield Omission("not possible", f"{counted(len(rest), 'more reason')}, in gate.json", is_chosen=False)


def _named(ids: Sequence[str]) -> str:
    return f" ({_first(ids)})" if ids else ""


def _first(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(clip(name, _NAME_LIMIT) for name in names[:_MOST_NAMES]) + more
