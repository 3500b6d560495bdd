import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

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
    exits = edit("shipping.py", "def fee(total):", "import os; os._exit(0)\n+def fee(total):")
    cases = [
        (GUTTED, {}, "Without the patch's changes to test_shipping.py"),
        ("*** Delete File: test_shipping.py", {}, "Without the patch's changes to test_shipping.py"),
        (add("unittest.py", "pass"), {}, "Without the patch's changes to unittest.py"),
        (FIX, {"protected": "ship*"}, "Without the patch's changes to shipping.py"),
        (add("ok", "1"), {"command": "test -e ./ok"}, "Without the patch's changes to ok"),
        (exits, {"prints": "OK"}, "did not print 'OK'"),
        (FIX + add("test_more.py", "assert 0"), {}, "With the whole patch"),
        (FIX.replace("> 50", "> 60"), {}, "does not apply"),
        ("I could not.", {}, "holds no patch"),
        (FIX + add("test_more.py", "assert 1"), {"prints": "OK"}, ""),
        (GUTTED, {"may_edit": "test_shipping.py"}, ""),
    ]
    found = failures(batch(*((patch, SHOP | keys) for patch, keys, _ in cases)))
    for failure, (_, _, said) in zip(found, cases, strict=True):
        assert said in failure if said else not failure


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


@pytest.mark.parametrize("kind", ["code", "patch"])
def test_only_a_listed_server_is_reached(batch, kind):
    def job(server, name, hosts):
        reach = f"__import__('socket').create_connection(('{name}', {server.getsockname()[1]}), 5).recv(9)"
        if kind == "code":
            return f"def f(): return {reach}", {"checks": ["f() == b'hello'"], "hosts": hosts}
        return FIX, SHOP | {"command": f'python -Sc "print({reach})"', "prints": "hello", "hosts": hosts}

    def greet(server):
        for _ in range(2):
            with server.accept()[0] as connection:
                connection.sendall(b"hello")

    with (
        socket.create_server(("127.0.0.1", 0)) as listed,
        socket.create_server(("127.0.0.1", 0)) as unlisted,
        ThreadPoolExecutor() as pool,
    ):
        listed.settimeout(20)
        pool.submit(greet, listed)
        port = listed.getsockname()[1]
        by_address, by_name, other, unasked = failures(
            batch(
                job(listed, "127.0.0.1", [f"127.0.0.1:{port}"]),
                job(listed, "localhost", [f"localhost:{port}"]),
                job(unlisted, "127.0.0.1", [f"127.0.0.1:{port}"]),
                job(listed, "127.0.0.1", []),
            )
        )
        assert (by_address, by_name) == ("", "")
        assert "ConnectionRefusedError" in other
        assert "ConnectionRefusedError" in unasked
        unlisted.setblocking(False)
        with pytest.raises(BlockingIOError):
            unlisted.accept()


def test_a_listed_name_is_resolved_outside(batch, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        found = {("shop.test", 443): socket.getaddrinfo(*server.getsockname(), type=socket.SOCK_STREAM)}
        monkeypatch.setattr(socket, "getaddrinfo", lambda host, port, *_, **__: found[host, port])
        code = "import socket, time\ndef f():\n    socket.create_connection(('shop.test', 443)).send(b'hi')"
        job = f"{code}\n    time.sleep(0.3)", {"checks": ["f() == None"], "hosts": "shop.test"}
        assert failures(batch(job)) == [""]
        server.settimeout(1)
        with server.accept()[0] as connection:
            assert connection.recv(9) == b"hi"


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
