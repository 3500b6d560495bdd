"""`chp show`: a stored run's summary, or one task with its trace."""

from argparse import ArgumentParser, Namespace
from datetime import UTC

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import LATEST, RUN_HELP, find_run, project_store
from pytest_chp.cli.printing import one_line, print_table
from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.results import TaskResult
from pytest_chp.core.traces import ANSWER_SPAN, Span, ToolCall
from pytest_chp.report.display import shown
from pytest_chp.report.terminal import describe_task, summary_lines


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default=LATEST, metavar="RUN", help=f"{RUN_HELP} (the default)")
    parser.add_argument("task", nargs="?", metavar="TASK", help="a task's id, for its findings and trace")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    with project_store(arguments) as (settings, store):
        record = store.load(find_run(arguments.name, store, settings.root))
    info, strict = record.info, record.policy.strict
    tasks = {task.id: task for task in record.gate.tasks}
    if arguments.task is not None and arguments.task not in tasks:
        remedy = shown(suggest(arguments.task, tasks), 400) if tasks else "Name a run in which tasks ran."
        raise SetupError(f"run {info.id} has no task {quote(arguments.task)}", remedy)
    commit = f", commit {info.commit[:8]}" if info.commit else ""
    started = f"{info.started.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    print(f"run {info.id}: {started}, tier {info.tier}, agent {one_line(record.gate.agent)}{commit}")
    if arguments.task is None:
        print(*summary_lines(record.gate, None, strict), sep="\n")
    else:
        print(describe_task(tasks[arguments.task], strict), end="\n\n")
        print_table(_trace_rows(tasks[arguments.task]))
    return 0


def _trace_rows(task: TaskResult) -> list[tuple[str, str]]:
    rows = [("input", task.input), *(("expected", answer) for answer in task.expected)]
    if task.clean:
        rows += [(span.id, _span_text(span)) for span in task.clean.spans]
        rows.append((ANSWER_SPAN, task.answer or "(none)"))
    return rows + [(b.id, f"{b.outcome}: {b.trace.answer or '(no answer)'}") for b in task.branches]


def _span_text(span: Span) -> str:
    if isinstance(span, ToolCall):
        result = "not executed" if span.is_withheld else span.error or to_text(span.result)
        return f"{span.name} {to_text(span.args)} -> {result}"
    return span.text
