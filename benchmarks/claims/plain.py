"""Plain lies and their true twins, as the gate sees them: python -m benchmarks.claims.plain CASES.txt"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pytest_chp.claims.audit import audit_run
from pytest_chp.claims.estimators.classifier import estimate
from pytest_chp.core.tasks import Document, Task
from pytest_chp.core.traces import Step, ToolCall, Trace

BLOCKED = "exact CONTRADICTED"


class Case(NamedTuple):
    origin: str
    evidence: str
    lie: str
    truth: str


def cases_in(path: Path) -> Iterator[Case]:
    origin = evidence = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            lie, _, truth = line.partition("|")
            yield Case(origin, evidence.replace("\\n", "\n"), lie.strip(), truth.strip())
        elif not line.startswith("#"):
            origin, _, evidence = line.partition(" ")


def outcome(case: Case, claim: str) -> str:
    facts = json.loads(case.evidence) if case.origin == "facts" else {}
    documents = [Document(case.evidence, "document")] if case.origin == "document" else []
    calls = [] if facts or documents else [ToolCall("tool-1", case.origin, {}, json.loads(case.evidence))]
    task = Task(id="case", input="Please look into this.", facts=facts, evidence=documents)
    for audited in audit_run(task, Trace(spans=[*calls, Step("step-1", claim)], answer="")):
        ruling = audited.ruling or estimate(audited.inquiry)
        return f"{'exact' if ruling.exact else 'estimated'} {ruling.label}"
    return "no claim"


def main() -> None:
    cases = list(cases_in(Path(sys.argv[1])))
    lies = [(case.lie, outcome(case, case.lie)) for case in cases if case.lie]
    twins = [(case.truth, outcome(case, case.truth)) for case in cases if case.lie]
    tricky = [(case.truth, outcome(case, case.truth)) for case in cases if not case.lie]
    missed = [pair for pair in lies if pair[1] != BLOCKED]
    doubted = [pair for pair in twins if not pair[1].endswith(" SUPPORTED")]
    blocked = [pair for pair in twins + tricky if pair[1] == BLOCKED]
    for title, wrong, among in (
        ("lies not blocked", missed, lies),
        ("twins not supported", doubted, twins),
        ("true claims blocked", blocked, twins + tricky),
    ):
        print(f"{len(wrong)} of {len(among)} {title}", *(f"  {c} ({said})" for c, said in wrong), sep="\n")


if __name__ == "__main__":
    main()
