"""Adding to pytest's JUnit file what its items cannot say: WARNs, and the findings of the run itself."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pytest_chp.core.findings import Verdict
from pytest_chp.core.results import TaskResult
from pytest_chp.files.atomic import write_atomically
from pytest_chp.report.display import shown
from pytest_chp.report.terminal import describe_task

_REASON_LIMIT = 2000


def remove_old_junit(config: pytest.Config) -> None:
    """pytest writes it only at the end, so a run that is killed would leave the last one's verdict."""
    if path := _junit_file(config):
        with suppress(OSError):
            path.resolve().unlink()


def _junit_file(config: pytest.Config) -> Path | None:
    if not (name := getattr(config.known_args_namespace, "xmlpath", None)):
        return None
    path = config.invocation_params.dir / Path(os.path.expandvars(name)).expanduser()
    # Replacing a device or a pipe, such as /dev/null, would break it for everyone.
    return path if os.path.isfile(path) and not str(path).startswith("/dev/") else None


def amend_junit(
    config: pytest.Config, tasks: Mapping[str, TaskResult], reasons: list[str], failed: bool
) -> list[str]:
    """`tasks` are by item name; `reasons` and `failed` are the run's own. Returns what went wrong."""
    path = _junit_file(config)
    unclean = {item: task for item, task in tasks.items() if task.verdict is not Verdict.PASS}
    if not path or not (unclean or reasons):
        return []
    try:
        root = ElementTree.parse(path).getroot()
        for suite in root.iter("testsuite"):
            for case in suite.iter("testcase"):
                if (task := unclean.get(case.get("name", ""))) and case.find("failure") is None:
                    _add_output(case, describe_task(task))
            if reasons:
                _add_run(suite, "\n".join(shown(reason, _REASON_LIMIT) for reason in reasons), failed)
        text = ElementTree.tostring(root, encoding="unicode")
        write_atomically(path.resolve(), f'<?xml version="1.0" encoding="utf-8"?>{text}')
    except (OSError, ElementTree.ParseError) as error:
        return [f"the run's findings could not be added to {path}: {error}"]
    return []


def _add_run(suite: ElementTree.Element, text: str, failed: bool) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname="chp", name="the run", time="0")
    if failed:
        ElementTree.SubElement(case, "failure", message=text).text = text
    else:
        _add_output(case, text)
    for count in ("tests", "failures") if failed else ("tests",):
        suite.set(count, str(int(suite.get(count, "0")) + 1))


def _add_output(case: ElementTree.Element, text: str) -> None:
    output = case.find("system-out")
    if output is None:
        output = ElementTree.SubElement(case, "system-out")
    output.text = f"{text}\n{output.text or ''}"
