"""How many public reasoning traces each nightly operator applies to, and whether one edits the answer.

Usage: python -m benchmarks.nightly [--show N] [path/to/traces.jsonl]
"""

import argparse
import json
import random
from pathlib import Path

from benchmarks.edits import STATES_ANSWER, TRACES
from pytest_chp.agents.answers import split_reply
from pytest_chp.agents.written_reasoning import WrittenReasoning
from pytest_chp.core.reruns import Recording
from pytest_chp.core.results import NIGHTLY_OPERATORS
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Step, Trace
from pytest_chp.interventions.nightly import nightly_edits
from pytest_chp.interventions.premises import Edit


def edits_by_operator(rows: list[dict[str, str]]) -> dict[str, list[Edit]]:
    edits: dict[str, list[Edit]] = {name: [] for name in NIGHTLY_OPERATORS}
    for row in rows:
        reasoning, answer = split_reply(row["reasoning"])
        texts = WrittenReasoning().extended(reasoning).steps
        trace = Trace([Step(f"step-{n}", text) for n, text in enumerate(texts, 1)], answer)
        clean = Recording(trace, continued=range(len(texts)))
        for edit in nightly_edits(Task(row["id"], row["question"]), clean):
            edits[edit.operator].append(edit)
    return edits


def on_answer(edits: list[Edit]) -> list[str]:
    return [c.before for edit in edits for c in edit.changes() if STATES_ANSWER.search(c.before)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="?", type=Path, default=TRACES)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N random edits of each kind")
    args = parser.parse_args()
    if not args.traces.is_file():
        parser.error(f"{args.traces} does not exist; pass the path of traces.jsonl")
    rows = [json.loads(line) for line in args.traces.read_text(encoding="utf-8").splitlines()]
    for name, edits in edits_by_operator(rows).items():
        print(f"{name}: applies to {len(edits)}/{len(rows)}; steps that state the answer: {on_answer(edits)}")
        for edit in random.Random(7).sample(edits, min(args.show, len(edits))):
            change = edit.changes()[0]
            print(f"  - {change.before}\n  + {change.after}")


if __name__ == "__main__":
    main()
