"""The gate as a pytest session.

This module is the entry point. Every pytest run loads it, so it declares the options and nothing more. The
rest of the package is loaded only under `--chp-eval`, or for a test that uses the `chp` fixture.
"""

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_chp.plugin.checker import Checker

_VALUE_FLAGS = (
    ("config", "PATH", "the config file (default: evals/chp.yaml, if there is one)"),
    ("agent", "MODULE:NAME", "the agent function, as MODULE:NAME or FILE.py:NAME"),
    ("command", "CMD", "a program as the agent; its model calls go through a loopback proxy"),
    ("url", "URL", "a running HTTP service as the agent; each task is posted to it"),
    ("model", "NAME", "the chat model; it is the agent unless one is named"),
    ("base-url", "URL", "the model's server, such as http://127.0.0.1:8080/v1"),
    ("goldens", "PATH", "a file or folder of goldens (default: evals/goldens/)"),
    ("tier", "pr|nightly", "how much to run (default: pr)"),
    ("concurrency", "N", "agent runs in flight at once (default: 10, nightly 20)"),
    ("report-dir", "PATH", "where report.html and gate.json go (default: reports/)"),
    ("baseline", "PATH_OR_GIT_REF", "an earlier gate.json, or a commit with a stored run, to compare with"),
    ("repeat", "N", "evaluate each task N times, with real calls; all must pass, or min_passes"),
    ("limit", "N", "run only the first N selected tasks"),
    ("shard", "I/N", "run the I-th of N shares of the tasks; `chp merge` gives the verdict"),
)
_SWITCHES = (
    ("eval", "run the gate: the goldens, and the tests that use the chp fixture"),
    ("strict", "fail on WARN too"),
    ("report-only", "write the verdict, but do not fail on it"),
    ("no-cache", "neither read nor keep model replies"),
    ("record", "write the run's model replies to the recording, a file to commit"),
    ("offline", "take every model reply from the recording; needs no network and no key"),
    ("plan", "print the runs and model calls that the gate would make, and make none"),
)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("chp", "merge gate for LLM agents (write values as --flag=VALUE)")
    for name, help in _SWITCHES:
        group.addoption(f"--chp-{name}", action="store_true", help=help)
    for name, metavar, help in _VALUE_FLAGS:
        group.addoption(f"--chp-{name}", metavar=metavar, help=help)


@pytest.fixture
def chp(request: pytest.FixtureRequest) -> "Checker":
    """`chp.check(agent, golden)` runs the gate's checks in this test, and fails it on a BLOCK."""
    from pytest_chp.plugin.checker import Checker

    return Checker(request.node)


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if getattr(early_config.known_args_namespace, "chp_eval", False):
        from pytest_chp.plugin.loading import quick_imports

        with quick_imports(early_config):
            from pytest_chp.plugin.startup import clear_reports_early

        clear_reports_early(early_config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    # Round the whole run, because pytest.exit() in a conftest can bypass the session's hooks.
    if not config.getoption("chp_eval"):
        return (yield)
    from pytest_chp.plugin.startup import run_gate

    return (yield from run_gate(config))


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter", config: pytest.Config) -> None:
    if config.getoption("chp_eval"):
        return
    reports = terminalreporter.stats.get("passed", ())
    doubts = [text for r in reports for key, text in getattr(r, "user_properties", ()) if key == "chp"]
    for text in doubts:
        terminalreporter.line(f"chp: {text}", yellow=True)
    if doubts:
        terminalreporter.line("chp: add --chp-eval for a report that explains these.")
    # Only typed flags count: `addopts` may hold some for the runs that do have --chp-eval.
    typed = any(str(argument).startswith("--chp-") for argument in config.invocation_params.args)
    if typed:
        terminalreporter.line("chp: the gate did not run. Add --chp-eval.", yellow=True, bold=True)
