"""`chp calibrate`: each operator's threshold, from the stored branches."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import project_store
from pytest_chp.cli.printing import one_line, print_table
from pytest_chp.config.pinning import KEY, pin_thresholds
from pytest_chp.gate.calibration import MIN_PAIRS, OPERATORS, Calibration, calibrate
from pytest_chp.report.display import counted

_HEADINGS = ("operator", "pairs", "tasks", "split", "95% interval", "state")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the figures, and write nothing")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    pairs = defaultdict(set)
    with project_store(arguments) as (settings, store):
        for pair in store.pairs():
            pairs[pair.operator].add((pair.task_id, pair.similarity))
    found = {operator: calibrate(pairs[operator]) for operator in OPERATORS if operator in pairs}
    if not found:
        print(f"The store holds no pair, and an operator needs {MIN_PAIRS}. Run `pytest --chp-eval` first.")
        return 0
    pins = {operator: figures.threshold for operator, figures in found.items() if not figures.lacks}
    assert settings.waivers_path
    path = settings.waivers_path.with_name("thresholds.yaml")
    writes = bool(pins) and not arguments.dry_run
    if writes:
        pin_thresholds(path, pins)
    print_table([_HEADINGS, *(_row(operator, figures, writes) for operator, figures in found.items())])
    print(
        f"Wrote {KEY} for {counted(len(pins), 'operator')} to {one_line(path)}"
        if writes
        else "Wrote nothing."
    )
    return 0


def _row(operator: str, figures: Calibration, written: bool) -> tuple[object, ...]:
    pinned = f"{'pinned' if written else 'would be pinned'} at {figures.threshold:.2f}"
    return (
        operator,
        figures.pairs,
        figures.tasks,
        f"{figures.split:.3f}",
        f"{figures.low:.3f} to {figures.high:.3f}",
        f"observational: needs {figures.lacks}" if figures.lacks else pinned,
    )
