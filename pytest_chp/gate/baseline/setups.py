"""How the agent's set-up differs from the baseline's, and undoing a part of that."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date
from itertools import product, zip_longest

from pytest_chp.core.baselines import Baseline, Differences
from pytest_chp.core.results import TaskResult
from pytest_chp.core.setups import PROMPT, Cause, Setup, SetupChange, SetupEdit, SharedCause
from pytest_chp.text.prompts import aligned, is_a_clock, joined, likeness, pieces_of

_MOST_LISTED = 200
_NOT_RECORDED = "The baseline does not record the agent's prompt, tools or model, so they are not compared."
_NOT_SEEN = "The gate saw no call of a model, so there is no prompt to compare."
_NO_PROMPT = "The agent sends no system prompt."
_CLOCK = "A line of the prompt that holds a clock or a random id is left out."
_FEWER = "Some prompts of the baseline were not sent in this run."
_UNCHANGED = "The agent's prompt, tools and model are those of the baseline."


class SetupDiff:
    def __init__(self, old: Setup, new: Setup, today: date) -> None:
        self._prompts = list(_paired(old.prompts, new.prompts))
        lines = [change for pair in self._prompts for change in _line_changes(*pair)]
        clocks = [c for c in lines if c.before and c.after and is_a_clock(c.before, c.after, today)]
        self.has_a_clock = bool(clocks)
        self.changes = list(
            dict.fromkeys([*(c for c in lines if c not in clocks), *_field_changes(old, new)])
        )

    def undoing(self, undone: Collection[SetupChange], scrub: Callable[[str], str]) -> SetupEdit:
        """The set-ups have been through `scrub`, and a live prompt has not."""

        def prompt(texts: list[str]) -> list[str]:
            live = "\n\n".join(texts)
            candidates = (pair for pair in self._prompts if bool(pair[1]) == bool(live))
            old, _ = max(candidates, key=lambda pair: likeness(pair[1], scrub(live)), default=(None, None))
            return texts if old is None else _undone(old, texts or [""], undone, scrub)

        return SetupEdit(prompt, [change for change in undone if change.where != PROMPT])


def describe_setups(
    differences: Differences, tasks: Sequence[TaskResult], baseline: Baseline, today: date
) -> None:
    """Fills in what changed, the change in the most tasks first, and what blame found."""
    pairs = [(baseline.setup_of(task.id), task.setup) for task in tasks if task.id in baseline.tasks]
    known = [(old, new) for old, new in pairs if old and new]
    distinct = {repr(pair): pair for pair in known if pair[0] != pair[1]}
    diffs = {key: SetupDiff(old, new, today) for key, (old, new) in distinct.items()}
    counts = Counter(c for pair in known if pair[0] != pair[1] for c in diffs[repr(pair)].changes)
    differences.setup_changes = [change for change, _ in counts.most_common(_MOST_LISTED)]
    differences.causes = _shared_causes(tasks)
    if not known:
        differences.setup_remark = _NOT_RECORDED if any(new for _, new in pairs) else _NOT_SEEN
        return
    fewer = any(0 < len(new.prompts) < len(old.prompts) for old, new in known)
    remarks = [_FEWER] if fewer else [_UNCHANGED] * (not counts)
    remarks += [_CLOCK] * any(diff.has_a_clock for diff in diffs.values())
    remarks += [_NO_PROMPT] * (not any(old.prompts or new.prompts for old, new in known))
    differences.setup_remark = " ".join(remarks)


def _shared_causes(tasks: Sequence[TaskResult]) -> list[SharedCause]:
    blamed = [(task.id, task.blame) for task in tasks if task.blame]
    causes: dict[tuple[Cause, tuple[SetupChange, ...]], list[str]] = {}
    for id, blame in blamed:
        causes.setdefault((blame.kind, tuple(blame.changes)), []).append(id)
    shared = [SharedCause(kind, [*changes], ids, len(blamed)) for (kind, changes), ids in causes.items()]
    return sorted(shared, key=lambda cause: (not cause.changes, -len(cause.tasks)))


def _paired(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each new prompt with the old one that it came of, if any. Two that keep their first line are alike."""
    old, new = list(old), list(new) or [""]

    def kinship(pair: tuple[str, str]) -> tuple[bool, bool, float]:
        ours, theirs = (prompt.partition("\n")[0] for prompt in pair)
        return pair[0] == pair[1], ours == theirs, likeness(*pair)

    while new:
        before, after = max(product(old or [""], new), key=kinship)
        old, new = [each for each in old if each != before], [each for each in new if each != after]
        yield before, after


def _line_changes(old: str, new: str) -> Iterator[SetupChange]:
    ours, theirs = pieces_of(old), pieces_of(new)
    for a, b in aligned(ours, theirs) if old != new else ():
        before, after = None if a is None else ours[a].strip(), None if b is None else theirs[b].strip()
        if before != after:
            yield SetupChange(PROMPT, before, after)


def _field_changes(old: Setup, new: Setup) -> Iterator[SetupChange]:
    for name in {**old.fields, **new.fields}:
        was, now = old.fields.get(name, []), new.fields.get(name, [])
        gone, come = [value for value in was if value not in now], [v for v in now if v not in was]
        for before, after in zip_longest(gone, come):
            # One of several values that is no longer used only shows a path that was not taken.
            if after or not now:
                yield SetupChange(name, before or next(iter(was), None), after)


def _undone(
    old: str, texts: list[str], undone: Collection[SetupChange], scrub: Callable[[str], str]
) -> list[str]:
    ours = pieces_of(old)
    live = [(slot, piece) for slot, text in enumerate(texts) for piece in pieces_of(text)]
    kept: list[list[str]] = [[] for _ in texts]
    slot = 0
    for a, b in aligned(ours, [piece for _, piece in live]):
        before = "" if a is None else ours[a]
        slot, after = (slot, "") if b is None else live[b]
        change = SetupChange(PROMPT, before.strip() or None, scrub(after.strip()) or None)
        kept[slot] += filter(None, [before if change in undone else after])
    rewritten = list(map(joined, kept))
    return rewritten if any(texts) or any(rewritten) else []
