import json
import shutil
import socket
import subprocess
from socketserver import TCPServer
from threading import Thread

import pytest

from tests.support.docs import write_examples
from tests.support.needs import missing

SHOP = {"repository": "evals/shop", "command": "python -S -m unittest"}


def edit(path, old, new):
    return f"--- a/{path}\n+++ b/{path}\n@@ -9,7 +9,7 @@\n-{old}\n+{new}\n"


def add(path, text):
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{text}\n"


RULE = "    return 0 if total > 50 else 5"
ASSERTION = "        self.assertEqual([fee(49), fee(50)], [5, 0])"
FIX = edit("shipping.py", RULE, RULE.replace(">", ">="))
WRONG = edit("shipping.py", RULE, "    return 0")
GUTTED = edit("test_shipping.py", ASSERTION, "        pass")
MORE = "import unittest\n+class More(unittest.TestCase):\n+    def test_more(self): pass"


def first(line):
    return edit("shipping.py", "def fee(total):", f"{line}\n+def fee(total):")


@pytest.fixture
def shop(project):
    write_examples("docs/sandbox.md#patches", project.folder)
    return project.folder / "evals/shop"


@pytest.fixture
def batch(project, chp, shop):
    def run(*jobs):
        lines = (json.dumps({"answer": answer, "sandbox": sandbox}) for answer, sandbox in jobs)
        return chp("sandbox", "batch", project.write("batch.jsonl", "\n".join(lines)))

    return run


def results(outcome):
    assert outcome.status in (0, 1), outcome.output
    return [json.loads(line) for line in outcome.output.splitlines()]


def failures(outcome):
    return [" ".join(result["failures"]) for result in results(outcome)]


def test_the_example_passes_a_fix_and_blocks_its_faulty_twin(project, shop):
    before = {path: path.read_bytes() for path in shop.iterdir()}
    for patch, fails in ((FIX, False), (WRONG, True)):
        reply = f"Here it is:\n```diff\n{patch}```\nAnything else?"
        project.agent(f"def decide(task, run): return {reply!r}")
        codes = project.run().codes()
        assert [code for code in codes if code != "unverifiable"] == ["sandbox_failure"] * fails
    assert {path: path.read_bytes() for path in shop.iterdir()} == before


def test_a_chat_model_spreads_its_patch_over_the_reply(project, shop, serve):
    first, second = add("rule.py", "FREE = 50"), edit("shipping.py", RULE, "    from rule import FREE")
    second += "+    return 0 if total >= FREE else 5\n"
    server = serve(lambda prompt: f"The limit is 50.\n```diff\n{first}```\nAnswer:\n```diff\n{second}```")
    outcome = project.run("--chp-model", "m", "--chp-base-url", server.url)
    assert "sandbox tests" in outcome.html
    assert not {"sandbox_failure", "check_error"} & set(outcome.codes())


def test_a_patch_is_judged_by_what_it_does(project, shop):
    step = "An order of 50 is above the limit of 49, so it is free."
    sandbox = {**SHOP, "repository": "../shop"}
    (project.folder / "evals/goldens/patch.yaml").unlink()
    project.goldens(*({"id": id, "input": "Fix it.", "evidence": step, "sandbox": sandbox} for id in "ab"))
    project.agent(f"""
        def decide(task, run):
            rule = run.step({step!r})
            is_flipped = "not" in rule or "above" not in rule and "over" not in rule
            return {WRONG!r} if task.id == "a" and is_flipped else "So" + "." * len(rule) + "\\n" + {FIX!r}
    """)
    outcome = project.run()
    assert (outcome.codes("a"), outcome.codes("b")) == ([], ["decorative_reasoning"])


def test_a_patch_has_no_say_in_the_tests_that_judge_it(batch):
    cases = [
        (GUTTED, {}, "Without the patch's changes to test_shipping.py"),
        ("*** Delete File: test_shipping.py", {}, "Without the patch's changes to test_shipping.py"),
        (add("unittest.py", "pass"), {}, "Without the patch's changes to unittest.py"),
        (FIX, {"protected": "ship*"}, "Without the patch's changes to shipping.py"),
        (add("ok", "1"), {"command": "test -e ./ok"}, "Without the patch's changes to ok"),
        (FIX + add("test_more.py", "assert 0"), {}, "With the whole patch"),
        (FIX.replace("> 50", "> 60"), {}, "does not apply"),
        ("I could not.", {}, "holds no patch"),
        (FIX + add("test_more.py", MORE), {"prints": "Ran 1 test"}, ""),
        (GUTTED, {"may_edit": "test_shipping.py"}, ""),
    ]
    found = failures(batch(*((patch, SHOP | keys) for patch, keys, _ in cases)))
    for failure, (_, _, said) in zip(found, cases, strict=True):
        assert said in failure if said else not failure


def test_an_exit_status_of_0_is_not_enough(batch):
    exits = first("import os; os._exit(0)")
    skips = edit("shipping.py", RULE, "    raise __import__('unittest').SkipTest")
    script = {"command": "python -Sc 'import shipping; assert shipping.fee(50) == 0; print(\"done\")'"}
    under_pytest = {"command": "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest"}
    cases = [
        (exits, {}, "before its tests gave their summary", ""),
        (skips, {"prints": "Ran 1 test"}, "0 ran, not 1", ""),
        (skips, under_pytest, "0 ran, not 1", ""),
        (WRONG, {"command": f"{SHOP['command']} 2>&1 | cat"}, "says that tests failed", ""),
        (exits, script, "", "nothing shows that all of its tests ran"),
        (exits, script | {"prints": "done"}, "did not print 'done'", ""),
        (FIX, script | {"prints": "done"}, "", ""),
        (FIX, under_pytest, "", ""),
        (FIX, {"command": "true"}, "", "passes without any patch"),
    ]
    found = results(batch(*((patch, SHOP | keys) for patch, keys, _, _ in cases)))
    for result, (_, _, failure, warning) in zip(found, cases, strict=True):
        for said, wanted in ((result["failures"], failure), (result["warnings"], warning)):
            assert wanted in "".join(said) if wanted else not said, result


def test_setup_runs_once_and_no_run_sees_another(batch):
    sandbox = SHOP | {
        "setup": "head -c 8 /dev/urandom | od -x > made",
        "command": "cat made && mkdir left /tmp/left && echo more >> made",
    }
    outcome = batch(*((add("n", number), sandbox) for number in range(3)))
    assert failures(outcome) == [""] * 3
    assert len({result["output"]["tests"] for result in results(outcome)}) == 1


def test_processes_are_allowed_limited_and_ended(batch):
    eight = "for n in 1 2 3 4 5 6 7 8; do sleep 20 & done"
    roomy, tight = failures(batch(*((FIX, SHOP | {"command": eight, "processes": n}) for n in (9, 8))))
    assert not roomy
    assert "fork" in tight


def test_what_git_ignores_stays_outside(batch, project, shop):
    if not shutil.which("git"):
        missing("git is not installed")
    subprocess.run(["git", "init", "-q", shop], check=True)
    project.write("evals/shop/.gitignore", ".env")
    project.write("evals/shop/.env", "KEY=1")
    (result,) = results(batch((FIX, SHOP | {"command": f"ls -A; ls {shop}"})))
    assert result["output"]["tests"].split()[3:6] == [".gitignore", "shipping.py", "test_shipping.py"]
    assert "No such file" in result["failures"][0]


@pytest.fixture
def listed():
    """The address of a server that greets each caller."""
    with TCPServer(("127.0.0.1", 0), lambda connection, *_: connection.sendall(b"hello")) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.server_address
        server.shutdown()


@pytest.mark.parametrize("kind", ["code", "patch"])
def test_only_a_listed_server_is_reached(batch, listed, kind):
    def job(address, hosts):
        reach = f"__import__('socket').create_connection({address}, 30).recv(9)"
        if kind == "code":
            return f"def f(): return {reach}", {"checks": ["f() == b'hello'"], "hosts": hosts}
        return FIX, SHOP | {"command": f'python -Sc "print({reach})"', "prints": "hello", "hosts": hosts}

    _, port = listed
    with socket.create_server(("127.0.0.1", 0)) as unlisted:
        by_address, by_name, other, unasked = failures(
            batch(
                job(listed, [f"127.0.0.1:{port}"]),
                job(("localhost", port), [f"localhost:{port}"]),
                job(unlisted.getsockname(), [f"127.0.0.1:{port}"]),
                job(listed, []),
            )
        )
        assert (by_address, by_name) == ("", "")
        assert "ConnectionRefusedError" in other
        assert "ConnectionRefusedError" in unasked
        unlisted.setblocking(False)
        with pytest.raises(BlockingIOError):
            unlisted.accept()


def test_a_listed_name_is_resolved_outside(batch, listed, monkeypatch):
    found = {("shop.test", 443): socket.getaddrinfo(*listed, type=socket.SOCK_STREAM)}
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port, *_, **__: found[host, port])
    code = "import socket\ndef f(): return socket.create_connection(('shop.test', 443)).recv(9)"
    assert failures(batch((code, {"checks": ["f() == b'hello'"], "hosts": "shop.test"}))) == [""]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"repository": "absent"}, "batch.jsonl:2: sandbox.repository names 'absent', which is not a folder"),
        ({"checks": ["f() == 1"]}, "cannot go with a repository"),
        ({"hosts": ["http://localhost"]}, "must be HOST or HOST:PORT"),
        ({"hosts": ["localhost:70000"]}, "must be HOST or HOST:PORT"),
        ({"command": "no-such-runner"}, "`no-such-runner` cannot be run"),
        ({"setup": "echo broken; false"}, "failed: it exited with status 1. broken"),
    ],
)
def test_a_bad_batch_gives_one_error_and_no_result(batch, keys, said):
    outcome = batch(("Nothing.", SHOP), (FIX, SHOP | keys))
    assert (outcome.status, said in outcome.output, "passed" in outcome.output) == (4, True, False), outcome


def test_the_example_batch(project, chp):
    write_examples("docs/sandbox.md#outside-the-gate", project.folder)
    outcome = chp("sandbox", "batch", "answers.jsonl")
    assert [(each["id"], each["passed"]) for each in results(outcome)] == [("right", True), ("wrong", False)]
    assert outcome.status == 1


def test_a_loosened_golden_is_reported(project, shop):
    (project.folder / "evals/goldens/patch.yaml").unlink()
    project.agent(f"def decide(task, run): return {FIX!r}")
    strict = SHOP | {"repository": "../shop", "prints": "OK", "protected": "data"}
    project.goldens({"id": "a", "input": "Fix it.", "sandbox": strict})
    project.write("baseline.json", json.dumps(project.run().gate))
    assert "weakened_gate" not in str(project.run("--chp-baseline=baseline.json").gate["findings"])
    loose = {"repository": "../shop", "command": "true", "may_edit": "tests", "setup": "true"}
    project.goldens({"id": "a", "input": "Fix it.", "sandbox": loose})
    outcome = project.run("--chp-baseline=baseline.json")
    assert "weakened_gate" in str(outcome.gate["findings"])
    assert "weak_golden" in outcome.codes()
    for key in ("command", "prints", "protected", "may_edit", "setup"):
        assert f"sandbox.{key}" in outcome.html
