"""A suite in shards, and `chp merge`."""

import shutil
import subprocess
from collections import Counter

import pytest
import yaml

from tests.support.brains import faithful, refund_golden
from tests.support.docs import page
from tests.support.refunds import AGENT, calls, golden, ran, run_codes


def shards(project, count, *args):
    return [project.run(f"--chp-shard={n}/{count}", *args).status for n in range(1, count + 1)]


def findings(gate):
    return gate["verdict"], gate["findings"], gate["differences"], gate["tasks"]


def test_a_merge_finds_what_one_process_does_and_stores_one_run(project, chp):
    project.goldens(*(golden(f"t{n}") for n in range(12)))
    project.run("--chp-report-dir=before")
    project.goldens(*(golden(f"t{n}", "decorative" if n == 4 else "honest") for n in range(12)))
    before = Counter(calls(project))
    whole = project.run("--chp-baseline=before").gate
    once = Counter(calls(project)) - before
    assert shards(project, 3, "--chp-baseline=before") == [0, 0, 0]
    merged = chp("merge", "reports")
    assert (merged.status, run_codes(merged)) == (1, ["regression"])
    assert findings(merged.gate) == findings(whole)
    assert Counter(calls(project)) == before + once + once
    assert chp("runs").output.count("agent.py:decide") == 3


def test_shares_are_balanced_and_do_not_depend_on_the_order(project):
    first = ran(project.run("--chp-shard=1/2"))
    project.goldens(*map(golden, "fedcba"))
    assert sorted(ran(project.run("--chp-shard=1/2"))) == first
    assert (len(first), sorted(first + ran(project.run("--chp-shard=2/2")))) == (3, list("abcdef"))


def test_a_shard_says_so_blocks_on_its_own_tasks_and_is_no_baseline(project):
    project.goldens(golden("a", "decorative"))
    outcome = project.run("--chp-shard=1/1")
    assert (outcome.status, outcome.gate["shard"]) == (1, "1/1")
    assert "shard 1/1" in outcome.output
    assert "Shard 1/1" in outcome.html
    assert "shard" not in outcome.task()["rerun"]
    refused = project.run("--chp-baseline=reports/gate.json", "--chp-report-dir=other")
    assert (refused.status, "of one shard" in refused.output) == (4, True)


def test_rules_of_the_run_wait_for_the_merge(project, chp):
    project.agent(AGENT, min_pass_rate=0.9)
    project.goldens(golden("a", "silent"), golden("b", "silent", expected="deny"))
    assert shards(project, 2) == [0, 0]
    merged = chp("merge", "reports").gate
    assert len(merged["findings"]) == 2
    assert findings(merged) == findings(project.run().gate)


def test_an_empty_shard_is_fine_and_an_empty_selection_is_not(project, chp):
    assert shards(project, 2, "--chp-limit=1") == [0, 0]
    merged = chp("merge", "reports")
    assert (merged.status, ran(merged), merged.gate["deselected"]) == (0, ["a"], 5)
    assert shards(project, 2, "-k", "nothing") == [5, 5]
    assert chp("merge", "reports").status == 1


def test_a_shard_may_have_workers(project, chp):
    assert [project.run("--chp-shard=1/2", "-n1").status, project.run("--chp-shard=2/2").status] == [0, 0]
    merged = chp("merge", "reports")
    assert (merged.status, ran(merged)) == (0, list("abcdef"))


def commit(project):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in (["init", "-q"], [*who, "commit", "-q", "--allow-empty", "-m", "one"]):
        subprocess.run(["git", *command], cwd=project.folder, check=True)


@pytest.mark.parametrize(
    ("what", "change", "args"),
    [
        ("number of shards", None, ["--chp-shard=2/3"]),
        ("selection", None, ["--chp-limit=4"]),
        ("goldens", lambda p: p.goldens(*(golden(id, expected="deny") for id in "abcdef")), []),
        ("agent", lambda p: p.agent(AGENT + "# changed"), []),
        ("thresholds", lambda p: p.write("evals/thresholds.yaml", "min_verified_share: 0.1"), []),
        ("baseline", lambda p: p.run("--chp-report-dir=before"), ["--chp-baseline=before"]),
        ("commit", commit, []),
    ],
)
def test_a_mismatched_shard_fails_the_merge(project, chp, what, change, args):
    project.run("--chp-shard=1/2", "--chp-report-dir=parts/1")
    if change:
        change(project)
    project.run("--chp-shard=2/2", "--chp-report-dir=parts/2", *args)
    merged = chp("merge", "parts")
    assert (merged.status, run_codes(merged)) == (1, ["incomplete_run"])
    assert f"differs from shard 1/2 in: {what}." in merged.output


def test_a_missing_repeated_damaged_or_incomplete_shard_fails_the_merge(project, chp):
    def refusal(*paths):
        merged = chp("merge", *paths)
        assert (merged.status, merged.gate["complete"]) == (1, False)
        return merged.gate["findings"][0]["message"]

    shards(project, 2, "--chp-report-only")
    one, two = (project.folder / f"reports/shard-{n}-of-2.zip" for n in (1, 2))
    assert chp("merge", one, two).status == 0
    assert "Shard 2/2 is missing" in refusal(one)
    assert "Shard 1/2 is repeated" in refusal("reports", shutil.copy(one, "copy.zip"))
    two.write_bytes(two.read_bytes()[:200])
    assert "shard-2-of-2.zip" in refusal("reports")
    project.write("conftest.py", "import pytest\ndef pytest_runtest_logfinish(): pytest.exit('bye')")
    project.run("--chp-shard=2/2", "--chp-report-only")
    assert "Shard 2/2 is incomplete" in refusal("reports")


def test_stale_shards_go_and_a_merge_of_nothing_leaves_no_verdict(project, chp):
    shards(project, 2)
    assert project.run("--chp-shard=2/2", "--chp-tier=typo").status == 4
    assert [path.name for path in project.folder.glob("reports/*.zip")] == ["shard-1-of-2.zip"]
    project.run()
    assert chp("merge", "reports").status == 4
    assert not (project.folder / "reports/gate.json").exists()


@pytest.mark.parametrize("value", ["0/2", "3/2", "2", "a/b"])
def test_a_bad_shard_is_refused(project, value):
    outcome = project.run(f"--chp-shard={value}")
    assert (outcome.status, "I/N" in outcome.output) == (4, True)


def test_a_shard_has_its_part_of_the_cap(project, serve):
    prices = {"m": {"input": 100, "output": 0}}
    project.config(model="m", base_url=serve(faithful).url, prices=prices, budgets={"run_cap_usd": 0.04})
    project.goldens(*map(refund_golden, range(8)))
    assert "its cap is $0.01" in project.run("--chp-shard=1/4").output


def test_the_matrix_in_the_docs_runs(project, chp):
    jobs = yaml.safe_load(page("docs/ci.md#shards").split("```yaml")[1].split("```")[0])["jobs"]
    for number in jobs["shard"]["strategy"]["matrix"]["shard"]:
        command = jobs["shard"]["steps"][2]["run"].replace("${{ matrix.shard }}", str(number))
        project.run(*command.split()[2:], f"--chp-report-dir=shards/shard-{number}")
    merged = chp(*jobs["gate"]["steps"][-1]["run"].split()[1:])
    assert (merged.status, ran(merged)) == (0, list("abcdef"))
