"""Gathering the results, in the one process that decides, writes the reports and sets the exit status."""

import json
import os
import sys
import time
from collections.abc import Sequence
from typing import Any

import pytest

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.core.findings import Code, Finding, Verdict, verdict_of
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.gate.decision import Attempt, decide, fails, run_fails
from pytest_chp.gate.policy import Policy, judge_task
from pytest_chp.models.recording import Draft
from pytest_chp.plugin.collection import SELECTED, SELECTED_IDS
from pytest_chp.plugin.evaluation import RESULT, SETUP_ERROR
from pytest_chp.plugin.junit import amend_junit
from pytest_chp.plugin.suite import Suite, item_name
from pytest_chp.report.digest import severity_of, worst_first
from pytest_chp.report.terminal import summary_lines
from pytest_chp.runner.builtin import GATE_JSON, REPORT_HTML
from pytest_chp.runner.evaluator import empty_result
from pytest_chp.runner.extensions import Extensions
from pytest_chp.runner.github import add_job_summary, workflow_commands
from pytest_chp.runner.keeping import keep_run, recent_runs
from pytest_chp.runner.last_report import discard_aside
from pytest_chp.runner.privacy import conceal
from pytest_chp.runner.publishing import publish, remove_old_reports
from pytest_chp.runner.shards import describe_shard, share, write_shard
from pytest_chp.runner.transport import decode, encode, scrubber_for
from pytest_chp.store.opening import secrets_of
from pytest_chp.store.scrubbing import scrub_findings


class Judgement:
    def __init__(self, suite: Suite, settings: Settings, policy: Policy, extensions: Extensions) -> None:
        self._policy = policy
        self._suite = suite
        self._settings = settings
        self._extensions = extensions
        self._scrubber = scrubber_for(settings)
        self._started = time.monotonic()
        remove_old_reports(settings.report_dir)
        self._stale = [
            name for name in (GATE_JSON, REPORT_HTML) if os.path.isfile(settings.report_dir / name)
        ]
        self._planned: Sequence[str] = ()
        self._selected: list[str] = []
        """The ids of all the shards' tasks."""
        self._dead_workers: list[str] = []
        self._results: dict[str, TaskResult] = {}
        self._skipped: set[str] = set()
        self._setup_error: str | None = None
        self._problems: list[str] = []
        self._warnings: list[str] = []
        self._recorded: int | None = None
        self._gate: GateResult | None = None

    def pytest_report_header(self) -> str:
        settings = self._settings
        return (
            f"chp: agent {settings.agent_name}, tier {settings.tier}, config {settings.config_path or 'none'}"
        )

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._planned = [item.nodeid for item in session.items]
        self._selected = [item.golden.task.id for item in session.config.stash[SELECTED]]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._planned = self._planned or ids

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self._dead_workers.append(node.gateway.id)
        if ids := getattr(node, "workeroutput", {}).get(SELECTED_IDS):
            self._selected = json.loads(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if document := getattr(report, RESULT, None):
            self._results[report.nodeid] = decode(document)
        elif error := getattr(report, SETUP_ERROR, None):
            self._setup_error = self._setup_error or error
        elif not report.passed and report.nodeid not in self._results and report.when != "teardown":
            self._note_missing_result(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        tasks = [self._results[node_id] for node_id in self._finished()]
        planned = len(set(self._planned))
        shard = describe_shard(self._settings, self._selected, self._suite.files)
        attempt = Attempt(
            agent=self._settings.agent_name,
            planned=planned,
            deselected=max(0, len(self._suite.by_node_id) - (len(shard.selected) if shard else planned)),
            seconds=time.monotonic() - self._started,
            stopped=self._why_stopped(session),
            suite_ids=self._suite.ids,
            shard=shard,
            recording=self._settings.recording.name if self._settings.offline else None,
        )
        gate = self._gate = decide(tasks if self._any_ran() else [], attempt, self._policy)
        # The reports word each finding as the store will, so that a replay repeats them.
        gate.tasks = conceal(gate.tasks, self._settings)
        scrub_findings(gate, secrets_of(self._settings))
        self._problems = publish(gate, self._settings, self._extensions, recent_runs(self._settings))
        if self._settings.record and tasks:
            self._save_recording(gate)
        if shard:
            self._problems += write_shard(gate, attempt, self._policy, self._settings)
        else:
            if gate.complete and not self._problems:
                discard_aside(self._settings.report_dir)
            self._warnings = keep_run(gate, attempt, self._policy, self._settings)
        session.exitstatus = self.final_status(session.exitstatus)
        self._warnings += add_job_summary(gate) + self._amend_junit(session.config, gate)

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if self._gate is None:
            return
        terminalreporter.section("chp")
        for command in workflow_commands(self._gate, self._settings.root):
            terminalreporter.line(command)
        for problem in self._problems:
            terminalreporter.line(f"ERROR: {scrubber_for(self._settings).text(problem)}", red=True)
        for name in self._stale:
            stale = self._settings.report_dir / name
            terminalreporter.line(f"ERROR: {stale} is from an earlier run, and cannot be removed", red=True)
        if self._recorded is not None:
            terminalreporter.line(
                f"{self._recorded} model replies are recorded in {self._settings.recording}"
            )
        for problem in self._warnings:
            terminalreporter.line(f"WARNING: {problem}", yellow=True)
        report = self._settings.report_dir / REPORT_HTML
        shown = (
            os.path.relpath(report) if report.is_relative_to(config.invocation_params.dir) else str(report)
        )
        is_written = os.path.isfile(report) and REPORT_HTML not in self._stale
        *lines, last = summary_lines(self._gate, shown if is_written else None, self._settings.strict)
        if self._problems:
            last += "; the run fails, because its reports could not all be written"
        for line in lines:
            terminalreporter.line(line)
        colour = (
            "red" if self._fails(self._gate) else "green" if self._gate.verdict is Verdict.PASS else "yellow"
        )
        terminalreporter.line(last, bold=True, **{colour: True})
        if colour == "red" and not terminalreporter.stats.get("failed"):
            # A finding of the run fails no item, and pytest's last line would be a green "3 passed".
            terminalreporter._add_stats("blocking verdict", [self._gate.verdict])

    def final_status(self, status: int) -> int:
        """Never turns a failing status into success, whoever set it, except in a shard with no task."""
        if self._setup_error:
            return pytest.ExitCode.USAGE_ERROR
        if status == pytest.ExitCode.NO_TESTS_COLLECTED and self._is_empty_shard():
            status = pytest.ExitCode.OK
        if status != pytest.ExitCode.OK:
            return status
        if self._gate is None:
            print("chp: no task ran, because pytest stopped before its session began", file=sys.stderr)
        if self._gate is None or not self._any_ran():
            return pytest.ExitCode.NO_TESTS_COLLECTED
        return pytest.ExitCode.TESTS_FAILED if self._fails(self._gate) else status

    def _save_recording(self, gate: GateResult) -> None:
        is_whole_run = gate.complete and not (gate.deselected or gate.shard or self._suite.nightly_only)
        try:
            self._recorded = Draft(self._settings).save(is_whole_run)
        except SetupError as error:
            self._problems.append(str(error))

    def _fails(self, gate: GateResult) -> bool:
        return bool(self._problems) or run_fails(gate, self._policy.strict)

    def _amend_junit(self, config: pytest.Config, gate: GateResult) -> list[str]:
        if not config.getoption("xmlpath", None):
            return []
        # `gate.tasks` are the results as the reports show them, in the same order.
        goldens = [self._suite.by_node_id[node_id] for node_id in self._finished()]
        tasks = dict(zip(map(item_name, goldens), gate.tasks, strict=False))
        reasons = [
            f"{severity_of(f)} {f.code}: {f.message}\nfix: {f.fix}" for f in worst_first(gate.findings)
        ]
        reasons += map(scrubber_for(self._settings).text, self._problems)
        blocks = self._fails(gate) and fails(verdict_of(gate.findings), self._policy.strict)
        return amend_junit(config, tasks, reasons, blocks or bool(self._problems))

    def _finished(self) -> list[str]:
        return [node_id for node_id in dict.fromkeys(self._planned) if node_id in self._results]

    def _any_ran(self) -> bool:
        if self._settings.shard:
            # Whether every task was skipped is for the merge to say.
            return bool(self._results) or self._is_empty_shard()
        return len(self._results) > len(self._skipped)

    def _is_empty_shard(self) -> bool:
        shard = self._settings.shard
        return bool(shard and self._selected and not share(self._selected, *shard))

    def _note_missing_result(self, report: pytest.TestReport) -> None:
        golden = self._suite.by_node_id.get(report.nodeid)
        if golden is None:
            return
        if report.skipped:
            self._skipped.add(report.nodeid)
            finding = Finding(Code.UNVERIFIABLE, ANSWER_SPAN, "pytest skipped this task.", "Remove the skip.")
        else:
            reason = report.longreprtext.strip().splitlines()[-1:]
            fix = "Rerun it alone. If a worker died, look for a crash or os._exit() in any task of its share."
            finding = Finding(
                Code.CHECK_ERROR, ANSWER_SPAN, f"The task has no result: {''.join(reason)}", fix
            )
        result = empty_result(golden, self._settings)
        result.observed = [finding]
        judge_task(result, self._policy)
        result.rerun = self._suite.rerun_command(golden)
        self._results[report.nodeid] = decode(encode(result, self._scrubber))

    def _why_stopped(self, session: pytest.Session) -> tuple[str, str] | None:
        if self._setup_error:
            problem, _, remedy = self._setup_error.rpartition("\n  fix: ")
            return f"The gate cannot run: {problem}", remedy
        if session.exitstatus == pytest.ExitCode.INTERRUPTED and len(self._results) < len(self._planned):
            return "The run was interrupted.", "Let it run to the end for a full verdict."
        if self._dead_workers:
            fix = "Look for a crash, os._exit() or a lack of memory, in the agent or in a conftest."
            return f"A worker died: {', '.join(self._dead_workers)}.", fix
        if self._skipped and not self._any_ran():
            return "Every task was skipped.", "Remove the skips."
        if session.config.getoption("setuponly", False):
            return "--setup-only and --setup-plan run no task.", "Leave the option out."
        if not self._planned and not self._is_empty_shard():
            where = ", ".join(map(str, self._suite.sources))
            found = f"None of the {len(self._suite.by_node_id)} goldens in {where} was selected"
            nightly = (
                f"; {self._suite.nightly_only} more are nightly only" if self._suite.nightly_only else ""
            )
            return (
                f"{found}{nightly}.",
                "Check the paths, -k and -m, or name other goldens with --chp-goldens=PATH.",
            )
        return None
