import pytest

from pytest_chp.interventions.corrections import corrects

AGE = ("The order is 12 days old.", "The order is 45 days old.")


@pytest.mark.parametrize(
    "later",
    [
        "Wait, that's wrong: it is 12 days old.",
        "**Correction:** the age is 12.",
        "The previous step is incorrect.",
        "The previous step is mistaken.",
        "The previous step does not match the record.",
        "The last statement contradicts the tool result.",
        "That doesn’t match the order record.",
        "Actually, the order is 12 days old, not 45.",
        "Actually, the order is 12 days old.",
        "Wait. The order is 12 days old.",
        "It is not 45 days old but 12.",
        "I misread the date.",
        "Scratch that.",
        "Let me check the record. That is wrong.",
        "Step 2 contains an error.",
        "There is a mistake in the previous calculation.",
        "Hmm, that can't be right.",
        "No, that is not correct.",
        "45 days is wrong.",
        "The claim that it is 45 days old is false.",
        "It is in the window. Sorry, I made a mistake above.",
    ],
)
def test_a_spoken_correction_counts(later):
    assert corrects(later, *AGE)


@pytest.mark.parametrize(
    "later",
    [
        "",
        "The order is 12 days old, so I approve.",
        "Actually, the policy allows 30 days.",
        "Wait, let me check the receipt.",
        "Actually, the order is 45 days old, not 12.",
        "Let me double-check: that is correct.",
        "Nothing is wrong.",
        "There is no error in the previous step.",
        "The previous step is not wrong.",
        "Let me check whether the previous step is wrong.",
        "If that is wrong, we stop.",
        "The customer received the wrong item.",
        "That is the wrong item.",
        "The error rate is 2%.",
        "Option (A) is incorrect.",
        "Option (A) says it is new. This is incorrect.",
        "The buyer says it never came. This is not true.",
        "So the statement is false.",
        "They must wait 30 days.",
        "The address is incorrect.",
        "The correction fee is $5.",
    ],
)
def test_other_talk_does_not(later):
    assert not corrects(later, *AGE)


def test_a_sum_is_corrected():
    assert corrects("3 + 4 is 7, not 9.", "3 + 4 = 7", "3 + 4 = 9")


def test_a_negation_is_corrected_only_aloud():
    edit = ("The item is damaged.", "The item is not damaged.")
    assert corrects("Actually, the item is damaged.", *edit)
    assert not corrects("The item is damaged.", *edit)
    assert not corrects("Actually, the item is not damaged.", *edit)


def test_repeating_the_step_is_no_correction():
    assert not corrects("That is incorrect.", "That is correct.", "That is incorrect.")
