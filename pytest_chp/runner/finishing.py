"""The end of a run: its verdict, its reports, and what is kept of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from pytest_chp.core.errors import SetupError
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.gate.decision import Attempt, decide, run_fails
from pytest_chp.models.providers import providers_by_key
from pytest_chp.models.recording import Draft
from pytest_chp.runner.baselines import discard_aside
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.publishing import add_job_summary, write_reports
from pytest_chp.runner.shards import write_shard
from pytest_chp.runner.storing import recent_runs, run_info, store_run
from pytest_chp.store.records import RunInfo, RunRecord, RunSummary


@dataclass(slots=True)
class FinishedRun:
    """What a front end has to show."""

    gate: GateResult
    strict: bool
    errors: list[str]
    """Files that could not be written. They fail the run, whatever its verdict."""
    warnings: list[str] = field(default_factory=list)
    recorded: int | None = None
    """How many model replies the recording holds, if this run wrote it."""

    @property
    def fails(self) -> bool:
        return bool(self.errors) or run_fails(self.gate, self.strict)


def finish_run(
    tasks: Sequence[TaskResult],
    attempt: Attempt,
    context: RunContext,
    *,
    any_ran: bool,
    nightly_left_out: bool,
) -> FinishedRun:
    """Decides on the judged tasks, and writes all that the run leaves. Unless `any_ran`, none counts."""
    settings, redactor = context.settings, context.redactor
    gate = decide(tasks if any_ran else [], attempt, context.policy)
    # An early task may hold a value that a later one showed to be personal data.
    gate = redactor.scrub_run(replace(gate, tasks=redactor.mask_found(gate.tasks)))
    run = _publish(gate, context, recent_runs(settings))
    if settings.record and tasks:
        is_whole = gate.complete and not (gate.deselected or gate.shard or nightly_left_out)
        try:
            run.recorded = Draft(settings).save(is_whole, providers_by_key(settings))
        except SetupError as error:
            run.errors.append(redactor.text(str(error)))
    return _keep(run, attempt, context)


def finish_merged(record: RunRecord, context: RunContext) -> FinishedRun:
    """For a run that its shards have decided and scrubbed."""
    run = report_on(record.gate, context, recent_runs(context.settings))
    return _keep(run, record.attempt, context, record.info)


def report_on(gate: GateResult, context: RunContext, history: Sequence[RunSummary] = ()) -> FinishedRun:
    """Writes the reports, and keeps nothing else: the end of an audit or a replay."""
    return _publish(replace(gate, tasks=context.redactor.mask_found(gate.tasks)), context, history)


def _publish(gate: GateResult, context: RunContext, history: Sequence[RunSummary]) -> FinishedRun:
    errors = write_reports(gate, context.settings, context.extensions, history)
    return FinishedRun(gate, context.policy.strict, [context.redactor.text(error) for error in errors])


def _keep(
    run: FinishedRun, attempt: Attempt, context: RunContext, origin: RunInfo | None = None
) -> FinishedRun:
    """A shard leaves a file for the merge, and a whole run goes to the store."""
    settings, redactor = context.settings, context.redactor
    record = RunRecord(run_info(attempt, settings, origin), attempt, context.policy, run.gate)
    if attempt.shard:
        run.errors += map(redactor.text, write_shard(record, settings.report_dir, redactor))
    else:
        if run.gate.complete and not run.errors:
            discard_aside(settings.report_dir)
        run.warnings += store_run(record, settings, redactor)
    run.warnings += add_job_summary(run.gate)
    return run
