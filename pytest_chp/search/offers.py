"""A counterexample as a golden of its own."""

import hashlib
import json
from typing import Any

from pytest_chp.core.relations import Always, Relation, Space
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.search.trials import Witness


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
