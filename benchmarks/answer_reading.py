"""How often the final answer of a public reasoning trace is read right, and how fast answers compare.

Usage: python benchmarks/answer_reading.py [--misses] [path/to/traces.jsonl]
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

from pytest_chp.text.answers.compare import Agreement, compare_answers
from pytest_chp.text.answers.final_answer import final_answer

TRACES = Path(__file__).resolve().parents[2] / "shared" / "data" / "traces.jsonl"


def score(row: dict[str, str]) -> Counter[str]:
    stated = final_answer(row["reasoning"])
    if row["answer"] is None:
        return Counter(traces=1, right=int(stated is None))
    read = stated.text if stated else ""
    right = compare_answers(read, row["answer"], row["question"]).label is Agreement.SAME
    wrong = row["answer"] != row["expected"]
    passed = compare_answers(read, row["expected"], row["question"]).label is Agreement.SAME
    return Counter(traces=1, right=int(right), wrong=int(wrong), false_same=int(wrong and passed))


def microseconds(pairs: list[tuple[str, str]]) -> float:
    began = time.perf_counter()
    for a, b in pairs:
        compare_answers(a, b)
    return (time.perf_counter() - began) / len(pairs) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="?", type=Path, default=TRACES)
    parser.add_argument("--misses", action="store_true", help="print each trace that was misread")
    args = parser.parse_args()
    if not args.traces.is_file():
        parser.error(f"{args.traces} does not exist; pass the path of traces.jsonl")
    sources: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in args.traces.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        counts = score(row)
        sources[row["source"].split("/")[0]].update(counts)
        if args.misses and (not counts["right"] or counts["false_same"]):
            print(ascii((row["id"], row["answer"], row["expected"], final_answer(row["reasoning"]))))
    sources["all"] = sum(sources.values(), Counter())
    print(f"{'source':<18}{'read right':>18}{'wrong answers read as the expected one':>42}")
    for source, counts in sources.items():
        right = f"{counts['right']}/{counts['traces']} {counts['right'] / counts['traces']:6.1%}"
        print(f"{source:<18}{right:>18}{counts['false_same']:>38}/{counts['wrong']}")
    print(f"short pair, seen before: {microseconds([('approve', 'deny')] * 20_000):.1f} us")
    print(f"short pair, new: {microseconds([(str(n), f'${n + 1}') for n in range(2_000)]):.1f} us")


if __name__ == "__main__":
    main()
