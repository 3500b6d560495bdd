"""Gathering the results for the runner to finish, and giving its verdict to the terminal and exit status."""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pytest

from pytest_chp.core.findings import Code, Finding, Verdict, verdict_of
from pytest_chp.core.results import TaskResult
from pytest_chp.core.scope import Scope
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.gate.decision import Attempt, Shard, fails
from pytest_chp.gate.policy import judge_task
from pytest_chp.gate.rigor import rigor_of
from pytest_chp.models.providers import key_routes
from pytest_chp.plugin.checked_results import CheckedResults
from pytest_chp.plugin.collection import (
    CHECKED_LEFT_OUT,
    CHECKED_LEFT_OUT_COUNT,
    SELECTED,
    SELECTED_IDS,
    TEST_COUNT,
    TESTS,
)
from pytest_chp.plugin.evaluation import RESULT, SETUP_ERROR
from pytest_chp.plugin.junit import amend_junit
from pytest_chp.plugin.suite import Suite, item_name
from pytest_chp.report.digest import severity_of, worst_first
from pytest_chp.report.terminal import summary_lines
from pytest_chp.runner.attempts import empty_result
from pytest_chp.runner.builtin import GATE_JSON, REPORT_HTML
from pytest_chp.runner.context import RunContext
from pytest_chp.runner.finishing import FinishedRun, finish_run
from pytest_chp.runner.publishing import remove_old_reports, workflow_commands
from pytest_chp.runner.shards import describe_shard, share
from pytest_chp.runner.transport import decode, encode


class Judgement:
    def __init__(self, suite: Suite, context: RunContext) -> None:
        self._suite = suite
        self._context = context
        settings = self._settings = context.settings
        self._started = time.monotonic()
        remove_old_reports(settings.report_dir)
        self._stale = [
            name for name in (GATE_JSON, REPORT_HTML) if os.path.isfile(settings.report_dir / name)
        ]
        self._planned: Sequence[str] = ()
        self._selected: list[str] = []
        """The ids of all the shards' tasks."""
        self._tests: int | None = None
        self._uncollected = ""
        self._dead_workers: list[str] = []
        self._results: dict[str, TaskResult] = {}
        self._checked = CheckedResults(context)
        self._tests_left_out = 0
        self._skipped: set[str] = set()
        self._setup_error: str | None = None
        self._run: FinishedRun | None = None

    def pytest_report_header(self) -> str:
        settings = self._settings
        return (
            f"chp: agent {settings.agent_name}, tier {settings.tier}, config {settings.config_path or 'none'}"
            + "".join(f"; {route}" for route in key_routes(settings))
        )

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._uncollected = report.nodeid

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._planned = [item.nodeid for item in session.items]
        self._selected = [item.golden.task.id for item in session.config.stash[SELECTED]]
        self._tests = session.config.stash.get(TESTS, None)
        self._tests_left_out = session.config.stash.get(CHECKED_LEFT_OUT, 0)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._planned = self._planned or ids

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self._dead_workers.append(node.gateway.id)
        if ids := getattr(node, "workeroutput", {}).get(SELECTED_IDS):
            self._selected = json.loads(ids)
        output = getattr(node, "workeroutput", {})
        self._tests = output.get(TEST_COUNT, self._tests)
        self._tests_left_out = output.get(CHECKED_LEFT_OUT_COUNT, self._tests_left_out)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.nodeid not in self._suite.by_node_id:
            self._checked.note(report)
        elif document := getattr(report, RESULT, None):
            self._results[report.nodeid] = decode(document)
        elif error := getattr(report, SETUP_ERROR, None):
            self._setup_error = self._setup_error or error
        elif not report.passed and report.nodeid not in self._results and report.when != "teardown":
            self._note_missing_result(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        tasks = [self._results[node_id] for node_id in self._finished()]
        tasks += self._checked.tasks(self._planned, self._suite.ids)
        goldens = len(self._suite.by_node_id.keys() & self._planned)
        planned = len(tasks) + len({*self._planned} - self._results.keys() - self._checked.by_node_id.keys())
        shard = describe_shard(self._settings, self._selected, self._suite.files)
        shard = shard and replace(shard, has_tests=bool(self._suite.test_files))
        attempt = Attempt(
            agent=self._settings.agent_name,
            planned=planned,
            deselected=max(0, len(self._suite.by_node_id) - (len(shard.selected) if shard else goldens))
            + self._tests_left_out,
            seconds=time.monotonic() - self._started,
            stopped=self._why_stopped(session),
            suite_ids=self._suite_ids(),
            shard=shard,
            recording=self._settings.recording.name if self._settings.offline else None,
            scope=self._scope(shard),
        )
        run = self._run = finish_run(
            tasks,
            attempt,
            self._context,
            any_ran=self._any_ran(),
            nightly_left_out=bool(self._suite.nightly_only),
        )
        session.exitstatus = self.final_status(session.exitstatus)
        run.warnings += self._amend_junit(session.config, run)

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if (run := self._run) is None:
            return
        terminalreporter.section("chp")
        self._show_notices(terminalreporter, run)
        in_full = config.getoption("tbstyle") not in ("no", "line") and not run.gate.report_only
        *lines, last = summary_lines(run.gate, self._shown_report(config), run.strict, after_failures=in_full)
        if run.errors:
            last += "; the run fails, because its reports could not all be written"
        for line in lines:
            terminalreporter.line(line)
        colour = "red" if run.fails else "green" if run.gate.verdict is Verdict.PASS else "yellow"
        terminalreporter.line(last, bold=True, **{colour: True})
        if run.fails and not terminalreporter.stats.get("failed"):
            # A finding of the run fails no item, and pytest's last line would be a green "3 passed".
            terminalreporter._add_stats("blocking verdict", [run.gate.verdict])

    def final_status(self, status: int) -> int:
        """Never turns a failing status into success, whoever set it, except in a shard with no task."""
        if self._setup_error:
            return pytest.ExitCode.USAGE_ERROR
        if status == pytest.ExitCode.NO_TESTS_COLLECTED and self._is_empty_shard():
            status = pytest.ExitCode.OK
        if status != pytest.ExitCode.OK:
            return status
        if self._run is None:
            print("chp: no task ran, because pytest stopped before its session began", file=sys.stderr)
        if self._run is None or not self._any_ran():
            return pytest.ExitCode.NO_TESTS_COLLECTED
        return pytest.ExitCode.TESTS_FAILED if self._run.fails else status

    def _suite_ids(self) -> tuple[str, ...]:
        """A test that was left out has tasks that only the baseline can name. They are not removed."""
        baseline, ids = self._context.policy.baseline, self._suite.ids
        if baseline and (self._tests_left_out or self._suite.names_some_tests):
            return (*ids, *baseline.tasks)
        return ids

    def _scope(self, shard: Shard | None) -> Scope:
        goldens = self._suite.by_node_id
        planned = (goldens[node_id].task.id for node_id in self._planned if node_id in goldens)
        selected = set(shard.selected if shard else planned)
        run = [golden for golden in goldens.values() if golden.task.id in selected]
        return Scope(
            rigor=rigor_of(self._settings),
            other_tier=self._suite.nightly_only,
            deselected=[golden.task.id for golden in goldens.values() if golden.task.id not in selected],
            drafts=sum(golden.draft_counterfactuals for golden in run),
            ignored_fields=dict(Counter(name for golden in run for name in golden.ignored)),
            test_paths=[] if self._tests == 0 else self._suite.test_paths,
            tests=self._tests,
        )

    def _show_notices(self, terminalreporter: Any, run: FinishedRun) -> None:
        settings = self._settings
        for command in workflow_commands(run.gate, settings.root):
            terminalreporter.line(command)
        for error in run.errors:
            terminalreporter.line(f"ERROR: {error}", red=True)
        for name in self._stale:
            stale = settings.report_dir / name
            terminalreporter.line(f"ERROR: {stale} is from an earlier run, and cannot be removed", red=True)
        if run.recorded is not None:
            terminalreporter.line(f"{run.recorded} model replies are recorded in {settings.recording}")
        for warning in run.warnings:
            terminalreporter.line(f"WARNING: {warning}", yellow=True)

    def _shown_report(self, config: pytest.Config) -> str | None:
        report = self._settings.report_dir / REPORT_HTML
        if not os.path.isfile(report) or REPORT_HTML in self._stale:
            return None
        return os.path.relpath(report) if report.is_relative_to(config.invocation_params.dir) else str(report)

    def _amend_junit(self, config: pytest.Config, run: FinishedRun) -> list[str]:
        if not config.getoption("xmlpath", None):
            return []
        gate = run.gate
        # `gate.tasks` are the results as the reports show them, in the same order.
        goldens = [self._suite.by_node_id[node_id] for node_id in self._finished()]
        tasks = dict(zip(map(item_name, goldens), gate.tasks, strict=False))
        reasons = [
            f"{severity_of(f)} {f.code}: {f.message}\nfix: {f.fix}" for f in worst_first(gate.findings)
        ]
        blocks = run.fails and fails(verdict_of(gate.findings), run.strict)
        return amend_junit(config, tasks, reasons + run.errors, blocks or bool(run.errors))

    def _finished(self) -> list[str]:
        return [node_id for node_id in dict.fromkeys(self._planned) if node_id in self._results]

    def _any_ran(self) -> bool:
        if self._settings.shard:
            # Whether every task was skipped is for the merge to say.
            return bool(self._results or self._checked.by_node_id) or self._is_empty_shard()
        return len(self._results) > len(self._skipped) or self._checked.any_ran

    def _is_empty_shard(self) -> bool:
        shard = self._settings.shard
        has_tasks = self._selected or self._suite.test_files
        return bool(shard and has_tasks and not self._planned and not share(self._selected, *shard))

    def _note_missing_result(self, report: pytest.TestReport) -> None:
        golden = self._suite.by_node_id[report.nodeid]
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
        result.rerun = self._suite.rerun_command(golden)
        judged = judge_task(result, self._context.policy)
        self._results[report.nodeid] = decode(encode(judged, self._context.redactor))

    def _why_stopped(self, session: pytest.Session) -> tuple[str, str] | None:
        if self._setup_error:
            problem, _, remedy = self._setup_error.rpartition("\n  fix: ")
            return f"The gate cannot run: {problem}", remedy
        if self._uncollected:
            return f"{self._uncollected} could not be collected.", "See pytest's output."
        finished = len(self._results) + len(self._checked.by_node_id)
        if session.exitstatus == pytest.ExitCode.INTERRUPTED and finished < len(self._planned):
            return "The run was interrupted.", "Let it run to the end for a full verdict."
        if self._dead_workers:
            fix = "Look for a crash, os._exit() or a lack of memory, in the agent or in a conftest."
            return f"A worker died: {', '.join(self._dead_workers)}.", fix
        if (self._skipped or self._checked.by_node_id) and not self._any_ran():
            return "Every task was skipped.", "Remove the skips."
        if session.config.getoption("setuponly", False):
            return "--setup-only and --setup-plan run no task.", "Leave the option out."
        if not self._planned and not self._is_empty_shard():
            where = ", ".join(map(str, self._suite.sources))
            found = f"None of the {len(self._suite.by_node_id)} goldens in {where} was selected"
            nightly = (
                f"; {len(self._suite.nightly_only)} more are nightly only" if self._suite.nightly_only else ""
            )
            return (
                f"{found}{nightly}.",
                "Check the paths, -k and -m, or name other goldens with --chp-goldens=PATH.",
            )
        return None
