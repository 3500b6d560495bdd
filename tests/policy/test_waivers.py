import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from pytest_chp.cli.main import main
from pytest_chp.config.waivers import parse_waivers
from pytest_chp.core.errors import SetupError
from tests.support.docs import write_examples
from tests.support.refunds import AGENT, calls, golden

NOW = datetime(2030, 3, 20, 6, tzinfo=UTC)
WAIVE = ("waive", "bad", "decorative_reasoning", "--reason=no: #1 'later'", "--approver=Bo", "--author=Ann")


def waiver(**changes):
    fields = {"task": "bad", "code": "decorative_reasoning", "reason": "known", "author": "Ann"}
    fields |= {"approver": "Bo", "created": "2030-03-14", **changes}
    return "- " + "  ".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items() if value)


def days_ago(days):
    return str(datetime.now(UTC).date() - timedelta(days))


def parse(text):
    return parse_waivers(text, Path("waivers.yaml"), NOW, ["our_code"])


@pytest.fixture
def desk(project):
    project.agent(AGENT)
    project.goldens(golden("good"), golden("bad", "decorative"))
    return project


@pytest.mark.parametrize(
    "spelling",
    [
        "2030-03-14",
        "2030/3/14",
        "20300314",
        "14 March 2030",
        "Mar 14th, 2030",
        "14-Mar-2030",
        "14.03.2030",
        "3/14/2030",
        "2030-03-14T09:30:00Z",
        "2030-03-14 09:30",
    ],
)
def test_common_dates_are_read(spelling):
    (read,) = parse(waiver(created=spelling, code="our_code"))
    assert (read.created, read.expires) == (date(2030, 3, 14), date(2030, 3, 21))


def test_a_waiver_may_last_thirty_days():
    assert parse(waiver(expires="2030-04-13"))[0].expires == date(2030, 4, 13)


@pytest.mark.parametrize(
    ("changes", "line", "says"),
    [
        ({"approver": " aNN"}, 5, "is the author"),
        ({"approver": "Ann <ann@example.com>"}, 5, "is the author"),
        ({"approver": None}, 1, "no 'approver'"),
        ({"reason": " "}, 3, "no 'reason'"),
        ({"code": "wrong_anser"}, 2, "Did you mean 'wrong_answer'"),
        ({"code": "check_error"}, 2, "did not do its work"),
        ({"code": "incomplete_run"}, 2, "did not do its work"),
        ({"code": "regression"}, 2, "whole run"),
        ({"code": "expired_waiver"}, 2, "never end"),
        ({"created": "2030-03-21"}, 6, "in the future"),
        ({"created": "02/03/2030"}, 6, "2030-02-03 or 2030-03-02"),
        ({"created": "2030-02-30"}, 6, "must be a date"),
        ({"expires": "2030-04-14"}, 7, "31 days after"),
        ({"expires": "2030-03-13"}, 7, "before it was created"),
        ({"expiry": "2030-03-15"}, 7, "Did you mean 'expires'"),
    ],
)
def test_a_broken_rule_names_its_line(changes, line, says):
    with pytest.raises(SetupError, match=says) as caught:
        parse(waiver(**changes))
    assert str(caught.value).startswith(f"waivers.yaml:{line}: ")


@pytest.mark.parametrize("text", ["task: bad", "- bad", "- []", "[]\n---\n[]"])
def test_another_shape_is_refused(text):
    with pytest.raises(SetupError, match="must be"):
        parse(text)


@pytest.mark.parametrize(
    ("changes", "status", "verdict", "codes"),
    [
        ({"created": days_ago(6)}, 0, "WARN", ["decorative_reasoning"]),
        ({"created": days_ago(8)}, 1, "BLOCK", ["decorative_reasoning", "expired_waiver"]),
        ({"created": days_ago(0), "code": "wrong_answer"}, 1, "BLOCK", ["decorative_reasoning"]),
        ({"created": days_ago(8), "task": "good"}, 1, "BLOCK", ["decorative_reasoning"]),
    ],
)
def test_a_waiver_covers_its_own_finding_for_its_own_time(desk, changes, status, verdict, codes):
    desk.write("evals/waivers.yaml", waiver(**changes))
    outcome = desk.run()
    assert (outcome.status, outcome.verdict, outcome.codes("bad")) == (status, verdict, codes)
    assert outcome.codes("good") == []


def test_a_bad_waiver_stops_even_a_trial_before_any_call(desk):
    desk.write("evals/waivers.yaml", waiver(created=days_ago(0), approver="ann"))
    outcome = desk.run("--chp-report-only")
    assert (outcome.status, calls(desk)) == (4, [])
    assert "waivers.yaml:5" in outcome.output


def test_the_documented_waiver_has_expired(desk):
    write_examples("docs/findings.md#merging-despite-a-finding", desk.folder)
    desk.goldens(golden("refund-07", "decorative"))
    assert "expired_waiver" in desk.run().codes()


def test_the_command_turns_a_block_into_a_warning(desk, chp, monkeypatch):
    desk.write("pytest.ini", "")
    with monkeypatch.context() as patch:
        patch.chdir(desk.folder / "evals/goldens")
        assert chp(*WAIVE[:-1], "--expires=30").status == 0
    assert f"expires: {days_ago(-30)}" in (desk.folder / "evals/waivers.yaml").read_text()
    outcome = desk.run()
    assert (outcome.status, outcome.verdict) == (0, "WARN")


OLD = waiver(created="2020-01-01")


@pytest.mark.parametrize(
    "before",
    [
        "# ours",
        f"# ours\n{OLD}".replace("\n", "\r\n"),
        "# ours\n  " + OLD.replace("\n", "\n  "),
        "# ours\n[]\n",
    ],
)
def test_the_command_keeps_what_the_file_holds(desk, chp, before):
    path = desk.folder / "evals/waivers.yaml"
    path.write_bytes(before.encode())
    assert chp(*WAIVE).status == 0
    assert path.read_bytes().decode().startswith(before.removesuffix("[]\n"))
    assert parse_waivers(path.read_text(), path, datetime.now(UTC), ())[-1].reason == "no: #1 'later'"


@pytest.mark.parametrize(
    ("before", "arguments", "says"),
    [
        (OLD, (*WAIVE, "--approver=ANN"), "is the author"),
        (OLD, (*WAIVE, "--approver=..."), "only a placeholder"),
        (OLD, (*WAIVE, "--reason=..."), "only a placeholder"),
        (OLD, (*WAIVE, "--expires=31d"), "30 days at most"),
        (OLD, (*WAIVE, "--reason= "), "--reason must be text"),
        (OLD, ("waive", "badd", *WAIVE[2:]), "Did you mean 'bad'"),
        (OLD, ("waive", "bad", "decorative", *WAIVE[3:]), "unknown code"),
        (OLD + "...\n", WAIVE, "cannot be added"),
        ("- task: [", WAIVE, "invalid YAML"),
    ],
)
def test_the_command_writes_nothing_that_is_wrong(desk, chp, before, arguments, says):
    path = desk.write("evals/waivers.yaml", before)
    outcome = chp(*arguments)
    assert (outcome.status, path.read_text()) == (4, before)
    assert says in outcome.output


def test_commands_at_once_lose_no_waiver(desk):
    codes = ["wrong_answer", "agent_error", "pii_leak", "invalid_packet", "brittle_reasoning", "unverifiable"]
    with ThreadPoolExecutor(len(codes)) as pool:
        statuses = list(pool.map(lambda code: main(["waive", "bad", code, *WAIVE[3:]]), codes))
    written = yaml.safe_load((desk.folder / "evals" / "waivers.yaml").read_text())
    assert (set(statuses), sorted(each["code"] for each in written)) == ({0}, sorted(codes))


def test_waiving_what_the_last_run_did_not_find_gets_a_note(desk, chp):
    desk.run()
    assert "Note" not in chp(*WAIVE).output
    assert "It had: decorative_reasoning" in chp("waive", "bad", "wrong_answer", *WAIVE[3:]).output
