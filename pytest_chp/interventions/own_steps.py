"""A flip in the agent's own words: the steps that it wrote when a swap changed its decision."""

from collections.abc import Collection

from pytest_chp.core.traces import Trace
from pytest_chp.interventions.operators import LOGIC_FLIP
from pytest_chp.interventions.premises import Edit, Reasoning


def own_flip(reasoning: Reasoning, swapped: Trace, about_the_swap: Collection[str]) -> Edit | None:
    """None unless the two runs' steps line up, and differ in one that gives a reason."""
    ours, theirs = reasoning.steps, [step.text for step in swapped.steps]
    reasons = sorted({premise.step for premise in reasoning.premises})
    differing = [index for index in reasons if index < len(theirs) and ours[index] != theirs[index]]
    # A model rewords the other steps too, which reverses nothing.
    ids = [step.id for step in reasoning.recording.trace.steps]
    differing = [index for index in differing if ids[index] in about_the_swap] or differing
    if not differing or (len(ours) != len(theirs) and differing[0] not in reasoning.recording.continued):
        return None
    if differing[0] in reasoning.recording.continued:
        # The model goes on from the edit, and must draw the conclusion itself.
        differing = [index for index in differing if index < len(theirs) - 1] or differing[:1]
    texts = {index: theirs[index] for index in differing}
    return Edit(LOGIC_FLIP.name, reasoning.recording, texts, {index: ours[index] for index in differing})
