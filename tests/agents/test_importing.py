import pytest

AGENT = """
    class Bot:
        async def __call__(self, task, run):
            return "approve"

        def act(self, task, run):
            return "approve"

    def decide(task, run):
        return "approve"

    def lonely(task):
        return "approve"

    bot, limit = Bot(), 30
"""


@pytest.fixture
def gate(project):
    project.goldens({"input": "Refund?"})
    for name in ("shop/bots.py", "loose/random.py", "loose/my-bot.v2.py", "loose/neighbour.py"):
        project.write(name, AGENT)
    project.write("shop/__init__.py", "")
    project.write("shop/relative.py", "from .bots import decide")
    project.write("loose/beside.py", "from neighbour import decide")
    project.write("raises.py", "\nx = 1\nraise KeyError('API_KEY')")
    project.write("exits.py", "raise SystemExit(0)")
    project.write("skips.py", "import pytest\npytest.importorskip('absent_sdk')")
    project.write("garbled.py", "def decide(:")
    return lambda spec: project.run(f"--chp-agent={spec}")


@pytest.mark.parametrize(
    "spec",
    [
        "shop.bots:decide",
        "shop.bots:bot",
        "shop/bots.py:bot.act",
        "shop/relative.py:decide",
        "loose/beside.py:decide",
        "loose/random.py:decide",
        "loose/my-bot.v2.py:decide",
    ],
)
def test_an_agent_is_found(gate, spec):
    assert gate(spec).task()["answer"] == "approve"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("shop.absent:decide", "No module named 'shop.absent'"),
        ("absent.py:decide", "there is no file"),
        ("shop.bots:decid", "Did you mean 'decide'?"),
        ("shop.bots:limit.act", "it has no 'act'"),
        ("shop.bots:limit", "cannot be called with (task, run)"),
        ("shop.bots:lonely", "cannot be called with (task, run)"),
        ("shop.bots:Bot", "cannot be called with (task, run)"),
        ("raises.py:decide", 'raises.py", line 2'),
        ("exits:decide", "SystemExit"),
        ("skips.py:decide", "absent_sdk"),
        ("garbled.py:decide", "garbled.py, line 1"),
    ],
)
def test_a_bad_name_stops_the_run(gate, spec, words):
    outcome = gate(spec)
    assert outcome.status == 4
    assert words in outcome.output
