"""One function for each goal. Each takes the repeats and the rivals, and gives rows of the table."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from benchmarks.speed import venvs
from benchmarks.speed.contestants import (
    BARE,
    PEERS,
    PYTHON_AGENT,
    SCRIPTS,
    SDK,
    Race,
    gate,
    model_flags,
    project,
)
from benchmarks.speed.server import serving
from benchmarks.speed.timing import Cost, run, typical
from benchmarks.speed.venvs import OURS
from benchmarks.speed.workload import long_trace, many_records, refund_with_a_tool, refunds


@dataclass(frozen=True)
class Row:
    measure: str
    figures: str
    result: str = ""
    goal: str = ""
    met: bool | None = None


def job(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    wall = {name: cost.wall for name, cost in _race(refunds(200), 0.1, repeats, rivals).items()}
    title = "200 tasks, 100 ms a call"
    for name in rivals:
        row = partial(_ratio, f"{title}: ours / {name}", wall[OURS], wall[name])
        if name == BARE:
            yield row("at most 1.15", wall[OURS] <= 1.15 * wall[name])
        else:
            yield row("under 1", wall[OURS] < wall[name]) if name in PEERS else row()
    yield from _client_share(title, wall)


def cpu(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    return _cpu("1,000 tasks, no delay, CPU", refunds(1000), repeats, rivals)


def tools(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    return _cpu("1,000 tasks with a tool, CPU", list(map(refund_with_a_tool, range(1000))), repeats, rivals)


def records(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    def once(count: int, venv: str = OURS) -> Cost:
        with project([many_records(count)]) as folder:
            return gate(folder, 1, PYTHON_AGENT, venv=venv)

    least, small, large = _in_turns(3 * repeats, [partial(once, count) for count in (10, 2000, 20_000)])
    first = once(20_000, venvs.FIRST_RELEASE)
    title = "A tool result of 20,000 / 2,000 records"
    for measure, unit in (("wall", "s"), ("megabytes", "MB")):
        base, few, many = (getattr(cost, measure) for cost in (least, small, large))
        figures, net = f"{many:.2f} / {few:.2f}, less {base:.2f} {unit}", (many - base) / (few - base)
        yield Row(
            f"{title}: {measure}", figures, f"{net:.1f} net, {many / few:.1f} whole", "at most 10", net <= 10
        )
    yield _ratio(
        "20,000 records: CPU / the first release's",
        large.cpu,
        first.cpu,
        "at most 0.25",
        large.cpu <= first.cpu / 4,
    )


def service(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    desk = [str(venvs.python(OURS)), str(SCRIPTS / "refund_desk.py")]

    def once(config: dict[str, object]) -> Cost:
        with project(refunds(200)) as folder:
            (folder / "evals/chp.yaml").write_text(json.dumps(config | {"base_url": model.url}))
            return gate(folder, 200, "--chp-no-cache")

    with serving(0) as model:
        configs = [{"serve": [*desk, "{port}"], "url": "http://127.0.0.1:{port}/"}, {"command": desk}]
        served, run_anew = _in_turns(repeats, [partial(once, config) for config in configs])
    yield _ratio(
        "200 tasks: serve / command",
        served.wall,
        run_anew.wall,
        "at most 0.2",
        served.wall <= run_anew.wall / 5,
    )


def _cpu(title: str, tasks: list[dict], repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    used = {name: cost.cpu for name, cost in _race(tasks, 0, repeats, rivals).items()}
    best = _best_peer(used)
    for name in rivals:
        row = partial(_ratio, f"{title}: ours / {name}", used[OURS], used[name])
        yield row("at most 1 (best peer)", used[OURS] <= used[name]) if name == best else row()
    yield from _client_share(title, used)


def cache(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    with serving(0.1) as model, project(refunds(200)) as folder:
        cold = gate(folder, 200, *model_flags(model))
        cold_calls, _ = model.take_count()
        warm = typical([gate(folder, 200, *model_flags(model)) for _ in range(repeats)])
        calls, _ = model.take_count()
    yield Row("200 tasks, warm cache: model calls", f"{cold_calls} when cold", str(calls), "0", calls == 0)
    yield _ratio("200 tasks: warm / cold cache", warm.wall, cold.wall)


def tasks(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    stored = {}

    def once(count: int) -> Cost:
        with project(refunds(count)) as folder:
            cost = gate(folder, count, PYTHON_AGENT)
            stored[count] = sum(path.stat().st_size for path in (folder / ".chp").rglob("*"))
        return cost

    small, large = _in_turns(repeats, [partial(once, 1000), partial(once, 10_000)])
    yield _growth("Python agent: 10,000 / 1,000 tasks", large, small)
    yield Row(
        "Python agent, 10,000 tasks: peak memory",
        f"{small.megabytes:.0f} MB for 1,000",
        f"{large.megabytes:.0f} MB",
        "under 500 MB",
        large.megabytes < 500,
    )
    yield Row("Python agent, 10,000 tasks: store", "", f"{stored[10_000] / 1e7:.1f} kB a task")


def trace(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    def once(steps: int) -> Cost:
        with project([long_trace(steps)]) as folder:
            return gate(folder, 1, PYTHON_AGENT)

    least, small, large = _in_turns(repeats, [partial(once, steps) for steps in (3, 100, 1000)])
    yield _growth("One trace: 1,000 steps and 1 MB / a tenth", large, small)
    # Start-up is most of the small run, and would hide work that grows faster than the trace.
    if small.wall > least.wall:
        yield _ratio("The same, less a run of 3 steps", large.wall - least.wall, small.wall - least.wall)


def plain(repeats: int, rivals: Sequence[str]) -> Iterator[Row]:
    runs: list[dict] = []
    earlier: list[dict] = []
    with project([]) as folder:
        (folder / "test_nothing.py").write_text("def test_nothing():\n    pass\n")
        for venv, own in [(OURS, runs), (venvs.FIRST_RELEASE, earlier)] * (10 * repeats + 1):
            run([venvs.python(venv), SCRIPTS / "plain_pytest.py"], folder)
            own.append(json.loads((folder / "added.json").read_text()))
    added, before = (1000 * median(each["seconds"] for each in own) for own in (runs, earlier))
    modules = runs[-1]["modules"]
    foreign = sorted({name.partition(".")[0] for name in modules} - {"pytest_chp"})
    yield Row(
        "Plain pytest: time in our modules",
        f"the first release: {before:.1f} ms",
        f"{added:.1f} ms",
        "at most 1.6 ms",
        added <= 1.6,
    )
    yield Row(
        "Plain pytest: other packages that we import",
        f"{len(modules)} modules loaded",
        ", ".join(foreign) or "none",
        "none",
        not foreign,
    )


CASES = {case.__name__: case for case in (job, cpu, tools, records, service, cache, tasks, trace, plain)}
RACES = ("job", "cpu", "tools")


def _race(tasks: list[dict], delay: float, repeats: int, rivals: Sequence[str]) -> dict[str, Cost]:
    names = [OURS, *rivals]
    with serving(delay) as model:
        race = Race(model, tasks)
        costs = _in_turns(repeats, [partial(race.run, name) for name in names])
    return dict(zip(names, costs, strict=True))


def _in_turns(repeats: int, runs: Sequence[Callable[[], Cost]]) -> list[Cost]:
    """Taking turns spreads a slow spell of the machine over all of them."""
    rounds = [[once() for once in runs] for _ in range(repeats)]
    return [typical(costs) for costs in zip(*rounds, strict=True)]


def _best_peer(seconds: dict[str, float]) -> str | None:
    return min((name for name in PEERS if name in seconds), key=seconds.__getitem__, default=None)


def _client_share(title: str, seconds: dict[str, float]) -> Iterator[Row]:
    if best := _best_peer(seconds):
        client, lead = seconds[SDK] - seconds[BARE], seconds[best] - seconds[OURS]
        yield Row(
            f"{title}: the HTTP client's part of the lead over {best}",
            f"{client:.2f} s / {lead:.2f} s",
            f"{client / lead:.0%}" if lead > 0 else "no lead",
        )


def _growth(measure: str, large: Cost, small: Cost) -> Row:
    return _ratio(measure, large.wall, small.wall, "at most 11", large.wall <= 11 * small.wall)


def _ratio(measure: str, ours: float, other: float, goal: str = "", met: bool | None = None) -> Row:
    return Row(measure, f"{ours:.2f} s / {other:.2f} s", f"{ours / other:.2f}", goal, met)
