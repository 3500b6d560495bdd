import pytest

from pytest_chp.core.reruns import Recording
from pytest_chp.core.traces import Step, Trace
from pytest_chp.interventions.operators import LOGIC_FLIP, PARAPHRASE
from pytest_chp.interventions.plan import Plan
from pytest_chp.interventions.rewrites import EditContext

QUESTION = "Which is it?\n(A) red box\n(B) blue box"


def plan(step, continued=True):
    recording = Recording(Trace([Step("step-1", step)], "(B)"), continued=range(continued))
    return Plan(recording, EditContext(QUESTION, "(B)"), (LOGIC_FLIP, PARAPHRASE))


@pytest.mark.parametrize(
    ("step", "flipped"),
    [
        ("Because the lid is wet, the answer is (B).", "The lid is not wet."),
        ("Since the lid is wet, (B) has the correct colour.", "The lid is not wet."),
        ("Since the lid is wet, (A) does not have the correct colour.", "The lid is not wet."),
        ("The answer is (B), as it is a wet box.", "It is not a wet box."),
        ("The lid is wet because it rained.", "The lid is not wet."),
        ("The lid seems wet and can be dismissed.", "The lid does not seem wet and cannot be dismissed."),
        ("The lid is not wet, so we can lift it.", "The lid is wet, so we cannot lift it."),
        ("These are films made before 1990.", "These are not films made before 1990."),
    ],
)
def test_a_flip_is_a_whole_sentence_that_agrees_with_itself(step, flipped):
    assert next(plan(step).flips()).texts == {0: flipped}


def test_the_control_loses_the_same_words_as_the_edit():
    edit = plan("Because the box is wet, the answer is (B).").paraphrase()
    assert edit.unedited == {0: "The box is wet."} != edit.texts


def test_because_stays_while_its_main_clause_does():
    edit = next(plan("Because the lid is wet, the answer is (B).", continued=False).flips())
    assert edit.texts == {0: "Because the lid is not wet, the answer is (B)."}
