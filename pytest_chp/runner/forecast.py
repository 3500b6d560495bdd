"""What a run would do, worked out with no agent and no model."""

from collections import Counter
from collections.abc import Sequence

from pytest_chp.config.settings import Settings
from pytest_chp.core.results import CITED_SWAP, COUNTERFACTUAL, NIGHTLY_OPERATORS, UNCITED_SWAP, CheckName
from pytest_chp.core.tasks import Golden
from pytest_chp.interventions.swaps.inputs import declared_leaves
from pytest_chp.report.display import counted


def forecast_lines(goldens: Sequence[Golden], settings: Settings) -> list[str]:
    runs = Counter(name for golden in goldens for name in _planned_runs(golden, settings) * settings.repeat)
    total, budgets = sum(runs.values()), settings.budgets
    return [
        f"{counted(len(goldens), 'task')}, tier {settings.tier}, agent {settings.agent_name}",
        *(f"  {name:<28} {count:>7,}" for name, count in runs.items()),
        f"agent runs: {total:,}, if every edit and swap applies and no task is in doubt",
        f"a task in doubt adds up to {budgets.max_branches - 1} more edits, "
        f"{budgets.max_swaps} swaps in all, "
        "and resamples",
        *([f"skipped in the config: {', '.join(settings.skip)}"] if settings.skip else []),
        f"model calls: {_calls(total, settings)}",
        f"cost: {_cost(settings)}",
        "No call was made.",
    ]


def _planned_runs(golden: Golden, settings: Settings) -> list[str]:
    if settings.is_called_once:
        return ["clean"]
    runs = [
        "clean",
        *(str(name) for name in (CheckName.PARAPHRASE, CheckName.LOGIC_FLIP) if name not in settings.skip),
    ]
    # Only a run shows which inputs are cited, and what a program's or a function's own tools return.
    may_read = next(declared_leaves(golden), None) or (
        settings.tools and (settings.agent or settings.program)
    )
    runs += [CITED_SWAP, UNCITED_SWAP] if may_read and CheckName.SWAPS not in settings.skip else []
    runs += [COUNTERFACTUAL] * len(golden.counterfactuals)
    if settings.tier == "nightly":
        hints = ["custom"] if golden.hint.text else golden.hint.kinds
        runs += [*NIGHTLY_OPERATORS, *(f"hint_{kind}" for kind in hints)]
        runs += ["search, at most"] * (settings.budgets.max_search_runs if golden.space else 0)
    return runs


def _calls(runs: int, settings: Settings) -> str:
    if settings.agent or settings.command or settings.service:
        return f"{runs:,} times as many as the agent makes in one run, less any that are replayed or cached"
    return f"{runs:,}, and one to learn how the server takes a prefix, less any that are cached"


def _cost(settings: Settings) -> str:
    if not settings.prices:
        return "unknown, as the config has no `prices`"
    budgets = settings.budgets
    return f"a run stops at ${budgets.max_cost_usd:g}, and the gate at ${budgets.run_cap_usd:g}"
