import dataclasses
from pathlib import Path

import pytest

from pytest_chp.config.keys import config_keys
from pytest_chp.config.load import load_settings
from pytest_chp.config.settings import Flags
from pytest_chp.goldens.fields import FIELDS
from pytest_chp.goldens.load import find_golden_files, load_goldens
from tests.support.docs import page, write_examples


@pytest.fixture
def project(tmp_path):
    write_examples("docs/goldens.md", tmp_path)
    write_examples("docs/reference.md#configuration", tmp_path)
    return tmp_path


def test_the_config_examples_load(project):
    settings = load_settings(Flags(), project, project)
    assert settings.model_params == {"max_tokens": 400, "seed": None}
    assert settings.steps_from == (("think", "thought"),)
    assert settings.thresholds.severity["unverifiable"] == "OFF"


def test_the_golden_examples_load(project):
    goldens = load_goldens(find_golden_files([project / "evals/goldens"]))
    answers = [golden.expected[0] for golden in goldens if golden.expected]
    assert answers == ["approve", "deny", "deny", "48", "0.5", "deny", '{"total": 100}']
    assert [len(goldens[6].task.messages), len(goldens[6].counterfactuals)] == [3, 2]
    assert goldens[3].expected_tools[0].args == {"order_id": "0071"}


def test_every_name_is_documented():
    flags = [f"`--chp-{field.name.replace('_', '-')}" for field in dataclasses.fields(Flags)]
    assert [
        name for name in (*flags, *config_keys(Path())) if name not in page("docs/reference.md#configuration")
    ] == []
    names = [name for field in FIELDS for name in (field.name, *field.aliases)]
    assert [name for name in names if f"`{name}`" not in page("docs/goldens.md")] == []
