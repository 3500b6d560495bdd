import dataclasses
import re
from pathlib import Path

import pytest

from pytest_chp.config.keys import KEYS
from pytest_chp.config.load import load_settings
from pytest_chp.config.settings import Flags
from pytest_chp.goldens.fields import FIELDS, RESERVED
from pytest_chp.goldens.load import find_golden_files, load_goldens

DOCS = Path(__file__).resolve().parents[2] / "docs"
EXAMPLE = re.compile(r"<!-- file: (\S+) -->\n```\w*\n(.*?)```", re.DOTALL)


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.fixture
def project(tmp_path):
    for name, text in EXAMPLE.findall(page("goldens.md") + page("configuration.md")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def test_the_config_examples_load(project):
    settings = load_settings(Flags(), project, project)
    assert settings.model_params == {"max_tokens": 400, "seed": None}
    assert settings.thresholds.severity["unverifiable"] == "OFF"


def test_the_golden_examples_load(project):
    goldens = load_goldens(find_golden_files([project / "evals/goldens"]))
    assert [golden.expected[0] for golden in goldens] == ["approve", "deny", "deny", "48", "0.5"]
    assert goldens[2].expected_tools[0].args == {"order_id": "0071"}


def test_every_name_is_documented():
    flags = [f"`--chp-{field.name.replace('_', '-')}" for field in dataclasses.fields(Flags)]
    assert [name for name in (*flags, *KEYS) if name not in page("configuration.md")] == []
    names = [name for field in FIELDS for name in (field.name, *field.aliases)]
    assert [name for name in (*names, *RESERVED) if f"`{name}`" not in page("goldens.md")] == []
