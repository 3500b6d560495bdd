"""The paths that a counterfactual could have named."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any

from pytest_chp.core.json_values import to_text
from pytest_chp.core.paths import paths_in, split_path, values_at
from pytest_chp.core.results import Change
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Trace
from pytest_chp.interventions.counterfactuals.variant import (
    EVIDENCE,
    FACTS,
    TOOLS,
    content_of,
    frozen_results,
)

_MOST_PATHS_OF_A_VALUE = 2000


def nearest_path(path: str, task: Task, *traces: Trace) -> str | None:
    known = dict.fromkeys(
        found
        for root, value in _readable(task, traces)
        for found in islice(paths_in(value, root), _MOST_PATHS_OF_A_VALUE)
        if found != FACTS
    )
    # The right key at the wrong depth is nearer than a wrong key that is spelt alike.
    key = split_path(path)[-1]
    same_key = [found for found in known if key == split_path(found)[-1]]
    longer_key = [found for found in known if key in split_path(found)[-1]]
    return next(iter(get_close_matches(path, same_key or longer_key or list(known), n=1, cutoff=0)), None)


def is_in_results(path: str, trace: Trace) -> bool:
    root, *parts = split_path(path)
    return root == TOOLS and any(
        [call.name] == parts[:1] and call.result is not None and values_at(call.result, parts[1:])
        for call in trace.tool_calls
    )


def replayed_copy(change: Change, trace: Trace) -> str | None:
    """The path at which a tool's result still holds the old value of a changed fact or document."""
    root, *parts = split_path(change.path)
    results = [(f"{TOOLS}.{call.name}", call.result) for call in trace.tool_calls if not call.action]
    for name, result in results if root != TOOLS else ():
        for path in islice(paths_in(result, name), _MOST_PATHS_OF_A_VALUE):
            inner = split_path(path)[len(split_path(name)) :]
            same_thing = root == EVIDENCE or inner[-1:] in ((), (parts[-1],))
            if same_thing and change.before in map(to_text, values_at(result, inner)):
                return path
    return None


def _readable(task: Task, traces: tuple[Trace, ...]) -> Iterator[tuple[str, Any]]:
    yield FACTS, task.facts
    for document in task.evidence:
        yield f"{EVIDENCE}.{document.id}", document.text
    for name, message in frozen_results(task):
        yield f"{TOOLS}.{name}", content_of(message)
    for trace in traces:
        yield from ((f"{TOOLS}.{c.name}", c.result) for c in trace.tool_calls if c.result is not None)
