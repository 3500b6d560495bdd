"""Setting the gate up before pytest's session, and having the last word on its exit status."""

import dataclasses
import os
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import contextmanager

import pytest

from pytest_chp.agents.threads import exit_despite_hung_threads
from pytest_chp.config.load import find_path, find_report_dir, merge_settings, require_agent
from pytest_chp.config.settings import Flags, Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.expectations.rubric import require_judge
from pytest_chp.models.recording import Draft, read_recording
from pytest_chp.plugin.checked_tests import find_test_files
from pytest_chp.plugin.collection import Collection
from pytest_chp.plugin.evaluation import Evaluation
from pytest_chp.plugin.junit import remove_old_junit
from pytest_chp.plugin.loading import collect_at_exit
from pytest_chp.plugin.preview import Preview
from pytest_chp.plugin.progress import Progress
from pytest_chp.plugin.signals import Signals
from pytest_chp.plugin.suite import Suite
from pytest_chp.plugin.verdict import Judgement
from pytest_chp.plugin.workers import Sharing, controllers_policy, is_worker
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner.baselines import set_aside
from pytest_chp.runner.context import RunContext, load_policy
from pytest_chp.runner.extensions import Extensions
from pytest_chp.runner.publishing import remove_drafts, remove_old_reports
from pytest_chp.runner.shards import remove_stale_shards
from pytest_chp.runner.storing import require_store

_CONTEXT = pytest.StashKey[RunContext]()
_INFORMATION_ONLY = ("help", "version", "markers", "showfixtures", "show_fixtures_per_test", "cacheshow")


def clear_reports_early(config: pytest.Config) -> None:
    """A mistyped flag or a broken conftest ends pytest before `run_gate` is reached."""
    options = config.known_args_namespace
    exempt = any(getattr(options, name, None) for name in (*_INFORMATION_ONLY, "collectonly", "chp_plan"))
    # A worker has no `workerinput` yet.
    if not exempt and "PYTEST_XDIST_WORKER" not in os.environ:
        _clear_reports(_flags(options), config)


def run_gate(config: pytest.Config) -> Generator[None, int, int]:
    if any(config.getoption(name, None) for name in _INFORMATION_ONLY):
        return (yield)
    flags = _flags(config.option)
    judges = not is_worker(config) and not config.getoption("collectonly") and not flags.plan
    if judges:
        _clear_reports(flags, config)
    with _as_usage_error(config):
        context, suite = _load(config, flags)
        if judges:
            _require_storage(context.settings)
    if context.settings.agent or suite.test_files:
        collect_at_exit()
    config.args[:] = [*suite.arguments, *suite.test_arguments, *suite.checked_arguments]
    register, progress = config.pluginmanager.register, Progress(config)
    register(Collection(suite, context.settings), "chp-collection")
    register(Evaluation(context, suite.goldens, progress.note), "chp-evaluation")
    register(progress, "chp-progress")
    register(signals := Signals(), "chp-signals")
    if flags.plan:
        register(Preview(config, context.settings), "chp-preview")
    if not judges:
        return (yield)
    register(judgement := Judgement(suite, context), "chp-judgement")
    # By its option, because xdist's name as a plugin depends on how it was loaded.
    if hasattr(config.option, "numprocesses"):
        register(Sharing(context.settings, context.policy), "chp-sharing")
    status = judgement.final_status((yield))
    if signals.received:
        status = pytest.ExitCode.INTERRUPTED
    exit_despite_hung_threads(status)
    return status


def context_for_tests(config: pytest.Config) -> RunContext:
    """The gate's own under `--chp-eval`. Else one with its config and waivers, and with no baseline."""
    if _CONTEXT not in config.stash:
        extensions, codes, settings = _read_project(config, _flags(config.option))
        settings = dataclasses.replace(settings, baseline=None, record=False)
        policy = load_policy(settings, (), codes)
        config.stash[_CONTEXT] = RunContext(settings, policy, extensions, settings.redactor())
    context = config.stash[_CONTEXT]
    for plugin in config.pluginmanager.get_plugins():
        context.extensions.adopt(plugin)
    return context


def _read_project(config: pytest.Config, flags: Flags) -> tuple[Extensions, list[str], Settings]:
    extensions = Extensions()
    for plugin in config.pluginmanager.get_plugins():
        extensions.adopt(plugin)
    codes = extensions.gather("chp_codes")
    return extensions, codes, merge_settings(flags, config.rootpath, config.invocation_params.dir, codes)


def _load(config: pytest.Config, flags: Flags) -> tuple[RunContext, Suite]:
    extensions, codes, settings = _read_project(config, flags)
    cwd, test_files = config.invocation_params.dir, find_test_files(config)
    if not test_files:
        require_agent(settings, cwd)
    suite = Suite(config, settings, flags, test_files)
    if suite.goldens:
        require_agent(settings, cwd)
    require_judge(suite.by_node_id.values(), settings)
    # The ids of the tests' tasks are known only when they have run.
    known_ids = () if test_files else suite.ids
    policy = controllers_policy(config) if is_worker(config) else load_policy(settings, known_ids, codes)
    config.stash[_CONTEXT] = RunContext(settings, policy, extensions, settings.redactor())
    return config.stash[_CONTEXT], suite


def _require_storage(settings: Settings) -> None:
    """A store or a recording that cannot be used stops the run before any agent call."""
    require_store(settings)
    if settings.record:
        Draft(settings).start()
    if settings.offline:
        read_recording(settings.recording)


def _clear_reports(flags: Flags, config: pytest.Config) -> None:
    root, cwd = config.rootpath, config.invocation_params.dir
    folder = find_report_dir(flags, root, cwd)
    set_aside(folder, find_path("baseline", flags, root, cwd))
    remove_old_reports(folder)
    remove_stale_shards(folder, flags.shard)
    remove_old_junit(config)
    # Another shard may be writing there now.
    if not flags.shard:
        remove_drafts(folder)


def _flags(options: Namespace) -> Flags:
    return Flags(**{f.name: getattr(options, f"chp_{f.name}") for f in dataclasses.fields(Flags)})


@contextmanager
def _as_usage_error(config: pytest.Config) -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.UsageError(
            Redactor(arguments=map(str, config.invocation_params.args)).text(str(error))
        ) from None
