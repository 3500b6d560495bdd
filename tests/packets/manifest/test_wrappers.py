import json
import os
import subprocess
from importlib.util import find_spec
from pathlib import Path
from typing import TypedDict

import msgspec

from pytest_chp import ContextSelector
from tests.support.docs import ROOT, page
from tests.support.needs import missing


class State(TypedDict):
    context: list
    seen: list


def test_a_langgraph_node_sees_only_the_selection():
    if not find_spec("langgraph"):
        missing("the `langgraph` extra is not installed")
    from langgraph.graph import StateGraph

    def node(state, config):
        return {"seen": [each["content"] for each in state["context"]]}

    manifest = {"agent_id": "b", "task": "t", "token_budget": 9, "requires": {"exclude": ["zzz"]}}
    graph = StateGraph(State).add_node("b", ContextSelector(manifest).langgraph_node(node))
    state = graph.set_entry_point("b").compile().invoke({"context": ["sku 9", "zzz"]})
    assert state == {"context": ["sku 9", "zzz"], "seen": ["sku 9"]}


def test_crewai_and_autogen_models_see_only_the_selection(tmp_path):
    venv = ROOT / ".cache/frameworks"
    if not (venv / "installed.txt").exists():
        missing("CrewAI and AutoGen are not installed: run evals/frameworks/install.sh")
    (tmp_path / "msgspec").symlink_to(Path(msgspec.__file__).parent)
    env = os.environ | dict(line.split("=") for line in page("evals/frameworks/quiet.env").split())
    env |= {"PYTHONPATH": f"{ROOT}:{tmp_path}", "XDG_DATA_HOME": str(tmp_path), "PYTHONDONTWRITEBYTECODE": ""}
    command = [venv / "bin/python", Path(__file__).with_name("crew_and_autogen.py")]
    done = subprocess.run(command, env=env, cwd=tmp_path, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for sent in json.loads(done.stdout.splitlines()[-1]):
        assert ("sku 9" in sent, "from the clerk" in sent, "zzz" in sent) == (True, True, False)
