"""Adding to pytest's JUnit file what its items cannot say: WARNs, and the findings of the run itself."""

import os
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pytest_chp.core.findings import Verdict
from pytest_chp.core.results import TaskResult
from pytest_chp.files.atomic import write_atomically
from pytest_chp.report.display import shown
from pytest_chp.report.terminal import describe_task

_REASON_LIMIT = 2000


def amend_junit(
    config: pytest.Config, tasks: Mapping[str, TaskResult], reasons: list[str], failed: bool
) -> list[str]:
    """`tasks` are by item name; `reasons` and `failed` are the run's own. Returns what went wrong."""
    name = config.getoption("xmlpath", None)
    unclean = {item: task for item, task in tasks.items() if task.verdict is not Verdict.PASS}
    if not name or not (unclean or reasons):
        return []
    path = config.invocation_params.dir / Path(os.path.expandvars(name)).expanduser()
    try:
        # Replacing a device or a pipe, such as /dev/null, would break it for everyone.
        if not path.is_file():
            return []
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
