from pathlib import Path

import pytest

from tests.support.brains import decorative, faithful
from tests.support.needs import missing

ROOT = Path(__file__).parents[2]
PLUGINS = (
    "pytest_asyncio.plugin",
    "anyio.pytest_plugin",
    "pytest_cov.plugin",
    "pytest_randomly",
    "pytest_timeout",
)


def installed(name):
    folder = ROOT / ".cache/neighbours" / name
    if not (folder / "installed.txt").is_file():
        missing(f"{name} is not in .cache/neighbours: run tests/faults/install.sh")
    return str(folder)


@pytest.mark.parametrize("kind", ["python", "chat", "program"])
def test_beside_other_plugins_with_warnings_as_errors(project, start, use_agent, serve, kind):
    use_agent(kind, serve(faithful).url, ages=(10, 45))
    project.write(
        "pytest.ini", "[pytest]\nasyncio_mode = auto\nasyncio_default_fixture_loop_scope = function"
    )
    project.write("conftest.py", "COVERED = True")
    options = [*(f"-p{name}" for name in PLUGINS), "-Werror", "--timeout=80", "--cov=."]
    outcome = start(*options, PYTHONPATH=installed("plugins"), PYTHONWARNINGS="error").outcome()
    assert (outcome.status, outcome.verdict) == (0, "PASS"), outcome.output
    assert "Using --randomly-seed" in outcome.output
    assert "Warning" not in outcome.output


@pytest.mark.parametrize("version", ["8.0", "8"])
def test_on_older_pytest(start, use_agent, serve, version):
    def brain(prompt):
        return decorative(prompt) if "45" in prompt.text else faithful(prompt)

    use_agent("chat", serve(brain).url, ages=(10, 45), skip=["swaps"])
    outcome = start("-Werror", "--junitxml=junit.xml", PYTHONPATH=installed(f"pytest-{version}")).outcome()
    assert f"pytest-{version}." in outcome.output
    assert outcome.status == 1, outcome.output
    assert (outcome.codes("age-10"), outcome.codes("age-45")) == ([], ["decorative_reasoning"])


@pytest.mark.parametrize("importer", ["agent", "conftest"])
def test_a_file_that_a_user_never_closes_is_flushed(project, start, use_agent, serve, importer):
    use_agent("chat", serve(faithful).url)
    project.write("journal.py", "class Journal:\n    file = open('journal.txt', 'w')\n    file.write('kept')")
    if importer == "agent":
        project.agent("import journal\ndef decide(task, run):\n    return 'deny'")
    else:
        project.write("conftest.py", "import journal")
    start().outcome()
    assert (project.folder / "journal.txt").read_text() == "kept"
