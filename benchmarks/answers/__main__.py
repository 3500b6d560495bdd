"""How many labelled pairs the gate grades, and how many wrongly.

Usage: python -m benchmarks.answers [--part=held-out] [--sample=60 --model=NAME --base-url=URL] [PATH]
"""

import argparse
import asyncio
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
    parser.add_argument("--misses", action="store_true", help="print each pair that was graded wrongly")
    parser.add_argument("--estimate", action="store_true", help="measure `compare_answers` instead")
    parser.add_argument("--fit", action="store_true", help="fit the estimate, and rewrite its weights")
    args = parser.parse_args()
    if not args.answers.is_file():
        parser.error(f"{args.answers} does not exist; pass the path of answers.jsonl")
    pairs = read_pairs(args.answers, args.part)
    if args.sample:
        pairs = sorted(pairs, key=lambda pair: digest(pair.id)[1:])[: args.sample]
    if args.fit:
        write(fit([seen for pair in pairs if (seen := example(pair))]))
    if args.fit or args.estimate:
        estimating.report(pairs)
        return
    graded = list(zip(pairs, asyncio.run(grading.grade(pairs, args.model, args.base_url)), strict=True))
    grading.report(graded)
    for pair, grade in graded if args.misses else ():
        if grade is (not pair.same):
            print(ascii((pair.same, pair.question, pair.a, pair.b)))


if __name__ == "__main__":
    main()
