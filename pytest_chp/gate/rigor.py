"""How strict a run's settings are, and where they are less so than others."""

from collections.abc import Iterator

from msgspec.structs import replace

from pytest_chp.config.settings import BUILTIN, Budgets, Settings, Thresholds, ToolKind
from pytest_chp.core.decisions import MOVED_AT_MOST
from pytest_chp.core.findings import Severity
from pytest_chp.core.scope import Rigor
from pytest_chp.gate.severity import default_severity

_MILDEST_FIRST = (Severity.OFF, Severity.WARN, Severity.BLOCK)
_BUDGETS = ("max_branches", "max_swaps", "max_search_runs")


def rigor_of(settings: Settings) -> Rigor:
    """Without the thresholds, which a replay may change."""
    packets = settings.packets
    required = [f"irrelevant: {'.'.join(parts)}" for parts in settings.irrelevant]
    required += [
        f"tools: {name} is an action" for name, kind in settings.tools.items() if kind is ToolKind.ACTION
    ]
    required += [f"packets.pii_strict: {name}" for name in packets.pii_strict]
    required += ["packets.presidio"] * packets.presidio
    required += ["a model as the judge of doubts"] * (settings.judge != BUILTIN)
    required += ["a named judge"] * (settings.judge not in (None, BUILTIN))
    allowed = [f"packets.pii_off: {name}" for name in packets.pii_off]
    if settings.decision:
        allowed.append(f"decision: only {', '.join(sorted('.'.join(parts) for parts in settings.decision))}")
    floors = _floors(settings.budgets) | {"packets.accuracy_floor": float(packets.accuracy_floor or 0)}
    floors["repeat"] = settings.repeat
    floors["min_passes, as a share"] = round((settings.min_passes or settings.repeat) / settings.repeat, 3)
    return Rigor({}, floors, {}, sorted(map(str, settings.skip)), sorted(required), sorted(allowed))


def with_thresholds(rigor: Rigor, thresholds: Thresholds) -> Rigor:
    floors = {
        "min_verified_share": thresholds.min_verified_share,
        "min_faithful_ratio": thresholds.min_faithful_ratio,
        "min_verbalization": thresholds.min_verbalization,
        "min_graded_share": thresholds.min_graded_share or 0.0,
        "min_pass_rate": 1.0 if thresholds.min_pass_rate is None else thresholds.min_pass_rate,
    }
    ceilings = {f"moved_at_most.{name}": most for name, most in thresholds.moved_at_most.items()}
    return replace(rigor, severity=dict(thresholds.severity), floors=rigor.floors | floors, ceilings=ceilings)


def below_the_defaults(rigor: Rigor) -> list[str]:
    """Less what is skipped or switched off, which the reports say apart."""
    severity = {code: level for code, level in rigor.severity.items() if level is not Severity.OFF}
    usual = with_thresholds(Rigor(floors=_floors(Budgets()) | {"min_passes, as a share": 1}), Thresholds())
    return list(lowered(usual, replace(rigor, severity=severity, skip=[])))


def lowered(before: Rigor, now: Rigor) -> Iterator[str]:
    for code in sorted(before.severity.keys() | now.severity.keys()):
        old, new = (each.severity.get(code, default_severity(code)) for each in (before, now))
        if _MILDEST_FIRST.index(new) < _MILDEST_FIRST.index(old):
            yield f"{code} from {old} to {new}"
    for name, floor in before.floors.items():
        if now.floors.get(name, floor) < floor:
            yield f"{name} from {floor:g} to {now.floors[name]:g}"
    for name, ceiling in before.ceilings.items():
        if (raised := now.ceilings.get(name, MOVED_AT_MOST)) > ceiling:
            yield f"{name} from {ceiling:g} to {raised:g}"
    yield from (f"skip: {name}" for name in now.skip if name not in before.skip)
    yield from (f"no longer {words}" for words in before.required if words not in now.required)
    yield from (words for words in now.allowed if words not in before.allowed)


def _floors(budgets: Budgets) -> dict[str, float]:
    return {f"budgets.{name}": float(getattr(budgets, name)) for name in _BUDGETS}
