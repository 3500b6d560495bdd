"""What the search tells the user, with each counterexample as a golden of its own."""

import hashlib
import json
from typing import Any

from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.grading import unclear_fix
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.relations import Always, Monotone, Point, Relation, Space
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.search.inquiry import Inquiry
from pytest_chp.search.trials import Trials, Witness

_MORE_RUNS = "Raise `budgets.max_search_runs`"


class Diagnoses:
    def __init__(self, case: Case, space: Space, trials: Trials) -> None:
        self._case, self._space, self._trials = case, space, trials

    def counterexample(self, relation: Relation, witness: Witness, smallest: bool) -> Finding:
        message = f"{self._rule(relation)}, but {self._story(witness)}."
        if not smallest:
            message += " A smaller change may break it too."
        task = self._trials.variant(witness[0]).task
        offer = offered_golden(self._case.golden, self._space, relation, witness, task)
        fix = f"Mend the agent or the relation. Add this golden, which `chp explore` prints whole:\n{offer}"
        return Finding(Code.COUNTEREXAMPLE, ANSWER_SPAN, message, fix)

    def doubt(self, inquiry: Inquiry) -> Finding | None:
        """Why a relation with no counterexample has not passed either."""
        relation, rule = inquiry.relation, self._rule(inquiry.relation)
        if inquiry.doubts:
            message = f"{rule}. Once, {self._story(inquiry.doubts[0])}, but noise could explain that."
            return _unverifiable(message, "Make the agent steadier, for example with a lower temperature.")
        if inquiry.unclear:
            message = f"{rule}. It is unclear whether that holds: {self._story(inquiry.unclear)}."
            fix = f"{unclear_fix(self._case.golden.task)} For JSON or actions, set `decision` in the config."
            return _unverifiable(message, fix)
        if inquiry.tested:
            return None
        fix = f"{_MORE_RUNS}."
        if isinstance(relation, Monotone):
            fix = f"{_MORE_RUNS}, or widen the ranges until the agent reaches the decisions that it names."
        return _unverifiable(f"{rule}, but none of the {self._trials.spent} runs could test that.", fix)

    def no_result(self) -> Finding | None:
        failures = self._trials.no_result
        if not failures:
            return None
        point = min(failures, key=lambda point: len(self._space.changes(point)))
        message = (
            f"{len(failures)} of the {self._trials.spent} runs of the search gave no result, "
            f"such as that with {self._facts(point)}: {failures[point].message}."
        )
        return _unverifiable(message, failures[point].fix)

    def _rule(self, relation: Relation) -> str:
        return f"By {self._case.result.path}:{relation.line}, {relation.words}"

    def _story(self, witness: Witness) -> str:
        first, *second = (quote(self._case.describe(self._trials.traces[point])) for point in witness)
        story = f"with {self._facts(witness[0])} the decision was {first}"
        if second:
            story += f", and with {self._facts(witness[1], witness[0])} it became {second[0]}"
        return story

    def _facts(self, point: Point, since: Point | None = None) -> str:
        changes = self._space.changes(point, since).items()
        return " and ".join(f"{path} = {to_text(new)}" for path, new in changes) or "the golden's own facts"


def _unverifiable(message: str, fix: str) -> Finding:
    return Finding(Code.UNVERIFIABLE, ANSWER_SPAN, message, fix)


def offered_golden(golden: Golden, space: Space, relation: Relation, witness: Witness, task: Task) -> str:
    """One line of JSON, which is YAML too. `task` has the facts of the witness's first point."""
    demand: dict[str, Any]
    if isinstance(relation, Always):
        demand = {"expected": list(relation.expected)}
    else:
        # Either decision may be the wrong one, and mending either makes the two agree.
        demand = {"counterfactuals": [{"set": space.changes(witness[1], witness[0]), "decision": "same"}]}
    fields = {
        "input": task.input,
        "facts": task.facts,
        **demand,
        "choices": task.choices,
        "system": task.system,
        "messages": task.messages,
        "evidence": [{"id": document.id, "text": document.text} for document in task.evidence],
        "tools": list(golden.tools),
        "tool_results": space.tool_results,
        "tags": list(golden.tags),
    }
    given = {name: value for name, value in fields.items() if value}
    digest = hashlib.sha256(json.dumps(given).encode()).hexdigest()[:6]
    return json.dumps({"id": f"{task.id}-{digest}", **given}, ensure_ascii=False)
