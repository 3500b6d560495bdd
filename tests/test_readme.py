import re

import pytest

from tests.support.docs import ROOT, page, write_examples

PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted((ROOT / "docs").glob("*.md")))]


def test_the_first_agent_is_cleared(project):
    write_examples("README.md", project.folder)
    outcome = project.run("--chp-agent=agent.py:decide")
    assert (outcome.verdict, outcome.gate["metrics"]["cleared"]) == ("PASS", 2)


def test_ci_runs_the_test_command_as_written():
    (command,) = re.findall(r"^python3 .*\[test\].*$", page("README.md"), re.MULTILINE)
    assert command in page(".ci/run")


@pytest.mark.parametrize("path", PAGES)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+)[^)]*\)", page(path))
    assert [target for target in targets if not ((ROOT / path).parent / target).exists()] == []


def test_every_page_is_listed():
    assert [path for path in PAGES[1:] if f"({path})" not in page("README.md")] == []
