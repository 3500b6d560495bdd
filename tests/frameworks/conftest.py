import shutil
from importlib.util import find_spec

import pytest

from tests.support.docs import ROOT
from tests.support.needs import missing

EXAMPLES = ROOT / "evals/frameworks"


@pytest.fixture(autouse=True)
def _examples(project, monkeypatch):
    """Puts the examples in the project, with every framework's telemetry off."""
    if not all(map(find_spec, ["openai", "langgraph", "langchain_openai"])):
        missing("the `test` extra is not installed")
    for line in (EXAMPLES / "quiet.env").read_text().split():
        monkeypatch.setenv(*line.split("="))
    monkeypatch.setenv("OPENAI_API_KEY", "loopback")
    monkeypatch.delenv("OPENAI_API_BASE", raising=False)
    # Compiling a framework anew for every run is slow.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(project.folder / "data"))
    shutil.copytree(
        EXAMPLES, project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
