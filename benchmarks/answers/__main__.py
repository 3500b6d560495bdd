"""How many labelled pairs the gate grades, and how many wrongly.

Usage: python -m benchmarks.answers [--part=held-out] [--sample=60 --model=NAME --base-url=URL] [PATH]
"""

import argparse
import asyncio
import sys
from pathlib import Path

from benchmarks.answers import estimating, grading
from benchmarks.answers.fitting import example, fit, write
from benchmarks.answers.pairs import PARTS, digest, read_pairs

ANSWERS = Path(__file__).resolve().parents[3] / "shared" / "data" / "answers.jsonl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", nargs="?", type=Path, default=ANSWERS)
    parser.add_argument("--part", choices=PARTS, default="tuning")
    parser.add_argument("--sample", type=int, help="only this many pairs, the same ones on every run")
    parser.add_argument("--model", help="the model that settles doubts")
    parser.add_argument("--base-url", help="its server")
    parser.add_argument("--at-once", type=int, default=grading.AT_ONCE, help="how many calls may be open")
    parser.add_argument("--misses", action="store_true", help="print each pair that was graded wrongly")
    parser.add_argument("--estimate", action="store_true", help="measure `compare_answers` instead")
    parser.add_argument("--fit", action="store_true", help="fit the estimate, and rewrite its weights")
    args = parser.parse_args()
    if not args.answers.is_file():
        parser.error(f"{args.answers} does not exist; pass the path of answers.jsonl")
    if args.at_once < 1:
        parser.error("--at-once must be 1 or more")
    pairs = read_pairs(args.answers, args.part)
    if args.sample:
        pairs = sorted(pairs, key=lambda pair: digest(pair.id)[1:])[: args.sample]
    if args.fit:
        write(fit([seen for pair in pairs if (seen := example(pair))]))
    if args.fit or args.estimate:
        estimating.report(pairs)
        return
    graded = asyncio.run(grading.grade(pairs, args.model, args.base_url, args.at_once))
    grading.report(graded)
    for pair, grade, _ in graded if args.misses else ():
        if grade is (not pair.same):
            print(ascii((pair.same, pair.question, pair.a, pair.b)))
    # The gate abstains in silence here, which would pass for a measurement of the model.
    has_doubts = any(each.grade is None for each in graded)
    if args.model and has_doubts and not any(each.calls and each.grade is not None for each in graded):
        sys.exit(f"{args.model} settled no doubt: it is out of reach, or failed the two known questions.")


if __name__ == "__main__":
    main()
