import re
import shutil

import pytest
from markdown_it import MarkdownIt

from tests.support.docs import ROOT, headings, page, write_examples

PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted((ROOT / "docs").glob("*.md")))]


def links(path):
    inline = (child for token in MarkdownIt().parse(page(path)) for child in token.children or ())
    targets = (token.attrGet("href") or token.attrGet("src") for token in inline)
    return [target for target in targets if target and not target.startswith("https://")]


def anchors(path):
    return [heading.anchor for heading in headings(page(path))]


def leads_somewhere(target, start):
    name, _, anchor = target.partition("#")
    file = start.parent / name if name else start
    return file.exists() and (not anchor or anchor in anchors(file))


def test_the_first_agent_is_cleared(project):
    write_examples("README.md", project.folder)
    outcome = project.run("--chp-agent=agent.py:decide")
    assert (outcome.verdict, outcome.gate["metrics"]["cleared"]) == ("PASS", 2)


def test_the_finding_shown_is_real_output(project):
    write_examples("docs/swaps.md", project.folder)
    outcome = project.run("--chp-agent=evals/lender.py:decide")
    assert (outcome.status, outcome.codes("ana")) == (1, ["false_reason"])
    for path in ("README.md", "docs/swaps.md"):
        shown = page(path).split("```text\n")[1].split("```")[0]
        assert " ".join(shown.split()) in " ".join(outcome.output.split())


def test_the_recording_of_a_real_model_replays(project):
    shutil.copytree(ROOT / "evals/real_model", project.folder / "evals/real_model")
    (command,) = re.findall(r"--chp-config=\S+ --chp-offline", page("README.md"))
    outcome = project.run(*command.split())
    metrics = outcome.gate["metrics"]
    assert (outcome.status, metrics["usage"]["calls"], metrics["cleared"]) == (0, 0, metrics["tasks"])
    assert "a recording: no model was called" in outcome.output


def test_ci_runs_the_test_command_as_written():
    (command,) = re.findall(r"^python3 .*\[test\].*$", page("README.md"), re.MULTILINE)
    assert command in page(".ci/run")


@pytest.mark.parametrize("path", PAGES)
def test_links_and_anchors_lead_somewhere(path):
    assert [target for target in links(path) if not leads_somewhere(target, ROOT / path)] == []
    assert sorted(anchors(path)) == sorted(set(anchors(path))), "two headings share an anchor"


def test_pages_that_the_code_names_exist():
    sources = [path for folder in ("pytest_chp", "benchmarks") for path in (ROOT / folder).rglob("*.py")]
    named = {target for path in sources for target in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", page(path))}
    assert [target for target in named if not leads_somewhere(target, ROOT / "README.md")] == []


def test_every_page_is_listed():
    assert [path for path in PAGES[1:] if path not in links("README.md")] == []
