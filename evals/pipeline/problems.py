"""The class of a problem, which sets how deep every agent expands it."""

import re
from enum import StrEnum


class ProblemClass(StrEnum):
    ANALYTICAL = "analytical"
    STRATEGIC = "strategic"
    CREATIVE = "creative"
    TECHNICAL = "technical"


FOLLOWED_UP = {
    ProblemClass.STRATEGIC: ("reframe", "constraints", "alternatives", "assumptions"),
    ProblemClass.CREATIVE: ("reframe", "alternatives", "analogy"),
    ProblemClass.ANALYTICAL: ("assumptions", "edge_cases"),
    ProblemClass.TECHNICAL: (),
}
"""The lenses that get a second question."""

_CUES = {
    ProblemClass.ANALYTICAL: r"analy[sz]\w+|forecasts?|kpis?|reports?|spending|status|trends?|variances?|why",
    ProblemClass.STRATEGIC: r"acquire|adopt|expand|invest\w*|markets?|open|plans?|projects?|strateg\w+",
    ProblemClass.CREATIVE: r"brainstorm|design|ideas?|imagine|invent|novel|rebrand|rethink",
    ProblemClass.TECHNICAL: r"calculate|configure|debug|discounts?|fix|invoices?|migrate|prepay|reconcile",
}


def classify(question: str) -> ProblemClass:
    """The class with the most cue words; in a tie, the earlier. A wrong guess changes only the depth."""
    return max(ProblemClass, key=lambda each: len(re.findall(rf"\b(?:{_CUES[each]})\b", question.lower())))
