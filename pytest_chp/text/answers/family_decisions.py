"""Read common decisions, such as approve or deny and yes or no, when a task declares no choices."""

import re
from dataclasses import replace

from pytest_chp.text.answers.clauses import Clause, clauses_of
from pytest_chp.text.answers.decision_words import families
from pytest_chp.text.answers.decisions import Decision, read_decision
from pytest_chp.text.answers.mentions import Weight, mentions_in
from pytest_chp.text.patterns import lazy_pattern

_YES_NO_QUESTION = lazy_pattern(
    r"(?:^|[.,:?!\n] ?)((?:should|shall|can|may|must|is|are|was|were|do|does|did|will|"
    r"would)\b[^.?\n]{1,300})\?",
    re.I,
)
_GOING = {"approve", "deploy"}
_STOPPING = {"deny", "escalate", "hold"}


def family_decisions(clauses: list[Clause], question: str | None) -> dict[str, Decision]:
    """The answer's weightiest decisions by family. A yes to "Should we deny it?" is also a denial."""
    read = {name: found for name, family in families().items() if (found := read_decision(clauses, family))}
    weightiest = max((decision.source.weight for decision in read.values()), default=Weight.SET_ASIDE)
    decisions = {name: found for name, found in read.items() if found.source.weight == weightiest}
    # A word in passing, as in "7, if all tests pass", makes no decision of the answer.
    if weightiest is Weight.SET_ASIDE:
        return {}
    reply = decisions.get("truth")
    asked = _YES_NO_QUESTION.findall(question) if question and reply else []
    if reply and reply.chosen and asked:
        return _implied(reply, clauses_of(asked[-1])[:1]) | decisions
    return decisions


def pull_apart(ours: dict[str, Decision], theirs: dict[str, Decision]) -> bool:
    """Across families, one answer goes ahead and the other stops: "ship" and "escalate"."""
    x, y = ({decision.chosen for decision in side.values()} for side in (ours, theirs))
    return any(p <= _GOING and q <= _STOPPING for p, q in ((x, y), (y, x)))


def _implied(reply: Decision, asked: list[Clause]) -> dict[str, Decision]:
    implied = {}
    for name, family in families().items():
        proposed = [mention for clause in asked for mention in mentions_in(clause, family)]
        if name != "truth" and len(proposed) == 1 and not proposed[0].negated and "or" not in asked[0].words:
            label = proposed[0].label
            if reply.chosen == "yes":
                implied[name] = replace(reply, chosen=label, excluded=frozenset())
            else:
                implied[name] = replace(reply, chosen=None, excluded=frozenset({label}))
    return implied
