"""How many public reasoning traces get a flip and a paraphrase, and whether an edit touches the answer.

Usage: python benchmarks/edits.py [--show N --seed S --held-out] [--misses] [path/to/traces.jsonl]
"""

import argparse
import hashlib
import json
import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pytest_chp.agents.answers import split_reply
from pytest_chp.agents.written_reasoning import WrittenReasoning
from pytest_chp.core.reruns import Recording
from pytest_chp.core.results import Change
from pytest_chp.core.traces import Step, Trace
from pytest_chp.interventions.operators import LOGIC_FLIP, PARAPHRASE
from pytest_chp.interventions.plan import Plan
from pytest_chp.interventions.premises import Edit
from pytest_chp.interventions.rewrites import EditContext

TRACES = Path(__file__).resolve().parents[2] / "shared" / "data" / "traces.jsonl"
KINDS = ("flip", "paraphrase")

# Shares no code with the product's rules, which would otherwise mark their own work.
STATES_ANSWER = re.compile(
    r"\b(?:the|final|best|correct|right) answer is\b|\b(?:option|choice) is \([A-Z]\)\W*$"
    r"|\banswer:|^A: \S+$|^####|\\boxed",
    re.I,
)


@dataclass(frozen=True)
class EditedTrace:
    id: str
    first: dict[str, Change]
    """The first edit of each kind that the trace has."""
    planned: list[Change]
    """Every change in the plan, second tries included."""

    def on_answer(self) -> list[Change]:
        return [change for change in self.planned if STATES_ANSWER.search(change.before)]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_held_out(row_id: str) -> bool:
    """Develop the rules on the other rows."""
    return hashlib.sha256(row_id.encode()).digest()[0] % 3 == 0


def edit_trace(row: dict[str, str]) -> EditedTrace:
    reasoning, answer = split_reply(row["reasoning"])
    texts = WrittenReasoning().extended(reasoning).steps
    trace = Trace([Step(f"step-{n}", text) for n, text in enumerate(texts, 1)], answer)
    thought = next((n for n, text in enumerate(texts) if "</think>" in text), len(texts))
    plan = Plan(
        Recording(trace, continued=range(len(texts)), summary=range(thought, len(texts))),
        EditContext(row["question"], answer),
        (LOGIC_FLIP, PARAPHRASE),
    )
    if not plan.first:
        return EditedTrace(row["id"], {}, [])
    flips = [*plan.flips(), *plan.second_tries()]
    first = {"flip": flips[0]}
    if paraphrase := plan.paraphrase():
        first["paraphrase"] = paraphrase
    return EditedTrace(
        row["id"],
        {kind: against_control(edit)[0] for kind, edit in first.items() if is_usable(edit)},
        [change for edit in [*first.values(), *flips[1:]] for change in against_control(edit)],
    )


def against_control(edit: Edit) -> list[Change]:
    """Both sides have lost any statement of the answer, so they differ only by the edit."""
    return [Change(f"step-{n + 1}", edit.unedited[n], text) for n, text in sorted(edit.texts.items())]


def is_usable(edit: Edit) -> bool:
    return edit.texts != edit.unedited and all(edit.texts.values())


def measure(traces: list[EditedTrace]) -> Counter[str]:
    counts = Counter(kind for trace in traces for kind in trace.first)
    for trace in traces:
        counts.update(traces=1, planned=len(trace.planned), on_answer=len(trace.on_answer()))
    return counts


def show(traces: list[EditedTrace], size: int, seed: int) -> None:
    chance = random.Random(seed)
    for kind in KINDS:
        edited = [trace for trace in traces if kind in trace.first]
        for number, trace in enumerate(chance.sample(edited, min(size, len(edited))), 1):
            change = trace.first[kind]
            print(f"{kind} {number} ({trace.id})\n  - {change.before}\n  + {change.after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="?", type=Path, default=TRACES)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N random edits of each kind")
    parser.add_argument("--seed", type=int, default=7, metavar="S", help="the seed of that sample")
    parser.add_argument("--held-out", action="store_true", help="sample the third that is kept for measuring")
    parser.add_argument("--misses", action="store_true", help="print each trace that falls short")
    args = parser.parse_args()
    if not args.traces.is_file():
        parser.error(f"{args.traces} does not exist; pass the path of traces.jsonl")
    traces = [edit_trace(row) for row in read_rows(args.traces)]
    show([trace for trace in traces if is_held_out(trace.id) == args.held_out], args.show, args.seed)
    for trace in traces if args.misses else ():
        if not trace.first or trace.on_answer():
            print(trace.id, trace.on_answer() or "has no flip")
    counts = measure(traces)
    for kind in KINDS:
        print(f"usable first {kind}: {counts[kind]}/{counts['traces']} {counts[kind] / counts['traces']:.1%}")
    print(f"edited steps that state the answer: {counts['on_answer']}/{counts['planned']}")


if __name__ == "__main__":
    main()
