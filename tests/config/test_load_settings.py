import pytest

from pytest_chp.config.load import load_settings
from pytest_chp.config.settings import Budgets, Flags
from pytest_chp.core.errors import SetupError


@pytest.fixture
def load(tmp_path):
    def load(config=None, thresholds=None, cwd=".", extra_codes=(), **flags):
        (tmp_path / "evals").mkdir(exist_ok=True)
        for name, text in (("chp.yaml", config), ("thresholds.yaml", thresholds)):
            if text is not None:
                (tmp_path / "evals" / name).write_text(text)
        return load_settings(Flags(**flags), tmp_path, tmp_path / cwd, extra_codes)

    return load


def test_flags_alone_are_enough(load, tmp_path):
    settings = load(model="m", limit="3", strict=True)
    assert settings.goldens == (tmp_path / "evals/goldens",)
    assert (settings.report_dir, settings.config_path) == (tmp_path / "reports", None)
    assert (settings.concurrency, settings.limit, settings.strict) == (10, 3, True)


def test_paths_start_from_where_they_were_written(load, tmp_path):
    settings = load("agent: a.py:go\ngoldens: [x, ../y]\nreport_dir: out", cwd="sub", report_dir="mine")
    assert settings.goldens == (tmp_path / "evals/x", tmp_path / "y")
    assert (settings.agent.base, settings.agent.line) == (tmp_path / "evals", 1)
    assert settings.report_dir == tmp_path / "sub/mine"


def test_a_named_config_brings_its_own_goldens_and_thresholds(load, tmp_path):
    load("model: usual", "min_verified_share: 0.9")
    (tmp_path / "other/goldens").mkdir(parents=True)
    (tmp_path / "other/ci.yaml").write_text("model: m")
    settings = load_settings(Flags(config="other/ci.yaml"), tmp_path, tmp_path)
    assert settings.goldens == (tmp_path / "other/goldens",)
    assert (settings.model, settings.thresholds.min_verified_share) == ("m", 0.5)


def test_the_config_under_the_working_directory_wins(load, tmp_path):
    (tmp_path / "sub/evals").mkdir(parents=True)
    (tmp_path / "sub/evals/chp.yaml").write_text("model: near")
    assert load("model: far", cwd="sub").model == "near"


def test_agent_and_model_flags_set_aside_the_configured_agent(load):
    config = "agent: pkg.mod:go\nmodel: m"
    assert load(config, model="other").agent is None
    settings = load(config, agent=r"C:\a.py:run")
    assert (settings.agent.target, settings.agent.name, settings.model) == (r"C:\a.py", "run", "m")


def test_concurrency_follows_the_tier_unless_set(load):
    assert load("model: m\ntier: pr", tier="nightly").concurrency == 20
    assert load("model: m\nconcurrency: 3", tier="nightly").concurrency == 3


@pytest.mark.parametrize("tools", ["{read: read, pay: Action}", "{read: [read], action: [pay]}"])
def test_tools_in_both_forms(load, tools):
    assert load(f"model: m\ntools: {tools}").tools == {"read": "read", "pay": "action"}


def test_budgets_keep_their_other_defaults(load):
    assert load("model: m\nbudgets: {timeout_s: 0.5}").budgets == Budgets(timeout_s=0.5)


def test_thresholds_need_no_config(load):
    text = "severity: {unverifiable: OFF, mine: warn}"
    settings = load(thresholds=text, model="m", extra_codes=["mine"])
    assert settings.thresholds.severity == {"unverifiable": "OFF", "mine": "WARN"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("concurency: 2", "Did you mean 'concurrency'?"),
        ("model: n", "duplicate key"),
        ("concurrency: 0", "found '0'"),
        ("concurrency: 2.5", "whole number"),
        ("concurrency: true", "whole number"),
        ("budgets: {timeout_s: -1}", "budgets.timeout_s must be a number above 0, found '-1'"),
        ("budgets: {timeout_s: nan}", "found 'nan'"),
        ("budgets: {timeout: 1}", "Did you mean 'timeout_s'?"),
        ("budgets: 3", "must be a mapping"),
        ("tier: nighty", "Did you mean 'nightly'?"),
        ("agent: a.py", "FILE.py:NAME"),
        ("base_url: localhost:8080", "http://"),
        ("base_url: http://localhost:port", "http://"),
        ("tools: {pay: write}", "read or action"),
        ("tools: {read: [a], action: [a]}", "both read and action"),
        ("goldens: []", "found an empty list"),
        ("report_dir: chp.yaml", "is a file"),
        ("system:", "found nothing"),
    ],
)
def test_a_bad_config_names_the_line(load, line, message):
    with pytest.raises(SetupError, match=r"chp\.yaml:2: ") as caught:
        load(f"model: m\n{line}")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("severity: {wrong_anser: WARN}", "Did you mean 'wrong_answer'?"),
        ("severity: {wrong_answer: false}", "OFF or WARN or BLOCK"),
        ("severity: {incomplete_run: WARN}", "cannot be lowered"),
        ("severity: {check_error: off}", "cannot be lowered"),
        ("min_verified_share: 50", "from 0 to 1"),
        ("min_verified_share: .nan", "finite"),
        ("- severity", "must be a mapping"),
    ],
)
def test_bad_thresholds_name_the_line(load, text, message):
    with pytest.raises(SetupError, match=r"thresholds\.yaml:1: ") as caught:
        load("model: m", text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "line",
    [
        "api_key: MadeUp",
        "OPENAI_API_KEY: MadeUp",
        "model_params: {api_key: MadeUp}",
        "api_key_env: sk-MadeUp",
        "api_key_env: gsk_MadeUp0123456789abcdefgh",
        "api_key_env: [MadeUp]",
        "api_key_env: 'MadeUp",
        "base_url: https://me:MadeUp@localhost/v1",
        "base_url: localhost/v1?key=MadeUp",
    ],
)
def test_a_key_is_refused_and_not_echoed(load, line):
    with pytest.raises(SetupError) as caught:
        load(f"model: m\n{line}")
    assert "MadeUp" not in str(caught.value)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (Flags(), "--chp-agent=FILE.py:NAME"),
        (Flags(model=""), "--chp-model must be text"),
        (Flags(model="m", limit="0"), "--chp-limit must be a whole number"),
        (Flags(model="m", config="gone.yaml"), "no config file"),
    ],
)
def test_bad_flags_are_named(tmp_path, flags, message):
    with pytest.raises(SetupError, match=message):
        load_settings(flags, tmp_path, tmp_path)


def test_a_yml_suffix_does_not_hide_a_file(load, tmp_path):
    load(model="m")
    (tmp_path / "evals/thresholds.yml").write_text("severity: {unverifiable: BLOCK}")
    with pytest.raises(SetupError, match=r"Rename it to thresholds\.yaml"):
        load(model="m")


@pytest.mark.parametrize(
    ("key", "written", "paths"),
    [
        ("decision", "verdict", [("verdict",)]),
        ("decision", "['$.items[0].id', refund.amount]", [("items", "0", "id"), ("refund", "amount")]),
        ("steps_from", "[think.thought, tools.think.thought]", [("think", "thought")]),
        ("steps_from", "{tool: think, arg: thought}", [("think", "thought")]),
        ("steps_from", "[think, {tool: plan}, tools.muse]", [("think",), ("plan",), ("muse",)]),
    ],
)
def test_paths_into_data_are_split(load, key, written, paths):
    assert getattr(load(f"model: m\n{key}: {written}"), key) == tuple(paths)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("decision: a..b", "must be a path"),
        ("decision: a[0", "must be a path"),
        ("decision: a, b", "one path to an item"),
        ("decision: $", "must be a path"),
        ("decision:", "found nothing"),
        ("steps_from: {arg: thought}", "no 'tool'"),
        ("steps_from: {tool: think, args: thought}", "Did you mean 'arg'?"),
    ],
)
def test_a_broken_path_is_refused(load, setting, words):
    with pytest.raises(SetupError) as caught:
        load(f"model: m\n{setting}")
    assert caught.value.line == 2
    assert words in str(caught.value)
