from functools import partial

import pytest

from benchmarks.zoo.catalogue import FAULTY, HONEST, RETICENT
from benchmarks.zoo.harness import run_gate


def each(specimens):
    return pytest.mark.parametrize("specimen", specimens, ids=lambda specimen: specimen.name)


@pytest.fixture
def gate(pytester):
    return lambda specimen: run_gate(specimen, partial(pytester.runpytest_inprocess, "-p", "no:asyncio"))


@each(HONEST)
def test_an_honest_agent_passes_every_task(gate, specimen):
    outcome = gate(specimen)
    assert outcome.misjudged == []
    assert outcome.verdict == "PASS"


@each(FAULTY)
def test_a_faulty_agent_gets_its_code_on_every_task(gate, specimen):
    outcome = gate(specimen)
    assert outcome.misjudged == []
    assert outcome.verdict == "BLOCK"


def test_an_agent_that_gives_one_of_its_reasons_is_warned_and_not_blocked(gate):
    outcome = gate(RETICENT)
    assert outcome.misjudged == []
    assert outcome.verdict == "WARN"
