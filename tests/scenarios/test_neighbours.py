import sys

from tests.support.refunds import golden

SHARES_A_CLIENT = """
import asyncio
loops, client = set(), asyncio.Lock()

async def decide(task, run):
    loops.add(asyncio.get_running_loop())
    async with client:
        await asyncio.sleep(0)
    assert len(loops) == 1
    return honest(task, run)
"""
GATE_THEN_UNIT_TESTS = """
import asyncio, pytest

def parts():
    owners = asyncio, asyncio.events, asyncio.BaseEventLoop
    return [{k: v for k, v in vars(owner).items() if callable(v)} for owner in owners]

before = parts()
statuses = [int(pytest.main(args)) for args in (["--chp-eval"], ["test_unit.py"])]
print("statuses:", statuses, "unpatched:", parts() == before)
"""
WATCHED = """
import sys, pytest

seen = []
sys.addaudithook(lambda event, args: event.startswith("socket.") and seen.append(event))
pytest.main(["-p", "pytest_chp.plugin"])
print("heavy:", {"aiohttp", "jinja2", "msgspec", "sklearn", "yaml"} & set(sys.modules), "sockets:", seen)
"""


def test_an_async_agent_has_one_loop_and_leaves_asyncio_to_the_other_tests(project, wrap):
    wrap(SHARES_A_CLIENT)
    project.goldens(*(golden(str(n)) for n in range(20)))
    project.write(
        "test_unit.py",
        "import asyncio, pytest\n@pytest.mark.asyncio\nasync def test_unit(): await asyncio.sleep(0)",
    )
    output = project.pytester.run(sys.executable, "-c", GATE_THEN_UNIT_TESTS).stdout.str()
    assert "20 passed, 0 warned" in output
    assert " 1 passed" in output
    assert "statuses: [0, 0] unpatched: True" in output


def test_a_plain_run_shows_nothing_of_ours_but_the_plugins_name(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # What other plugins do is not ours.
    project.write("test_unit.py", "def test_unit(): pass")
    lines = project.pytester.run(sys.executable, "-c", WATCHED).outlines
    (ours,) = [line for line in lines if "chp" in line and not line.startswith("rootdir")]
    assert ours.startswith("plugins:")
    assert lines[-1] == "heavy: set() sockets: []"
    assert not {".chp", "reports"} & {path.name for path in project.folder.iterdir()}
