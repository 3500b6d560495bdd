"""How many labelled pairs `compare_answers` decides, and how many rightly, cross-validated by question.

Usage: python -m benchmarks.answers [--fit] [--misses] [path/to/answers.jsonl]
"""

import argparse
import re
import time
from pathlib import Path

from sklearn.model_selection import GroupKFold

from benchmarks.answers.fitting import Pair, example, fit, read_pairs, write
from pytest_chp.text.answers.compare import Agreement, graded, read_pair
from pytest_chp.text.answers.likeness import Likeness

ANSWERS = Path(__file__).resolve().parents[3] / "shared" / "data" / "answers.jsonl"


def cross_validated(pairs: list[Pair]) -> list[float]:
    """S for each pair, from weights that were fitted without its question."""
    examples, scores = [example(pair) for pair in pairs], [0.5] * len(pairs)
    for train, test in GroupKFold(5).split(pairs, groups=[pair.question for pair in pairs]):
        weights = fit([seen for n in train if (seen := examples[n])])
        for n in test:
            reading = read_pair(pairs[n].a, pairs[n].b, pairs[n].question)
            by_rule = {True: 1.0, False: 0.0, None: 0.5}
            scores[n] = reading.similarity(weights) if isinstance(reading, Likeness) else by_rule[reading]
    return scores


def word_overlap(pair: Pair) -> float:
    """The share of the shorter answer's words that the other has."""
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (pair.a, pair.b))
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


def rightness(pair: Pair, score: float) -> bool | None:
    label = graded(score).label
    return None if label is Agreement.UNCERTAIN else (label is Agreement.SAME) == pair.same


def summary(scored: list[tuple[Pair, float]]) -> str:
    decided = [right for pair, score in scored if (right := rightness(pair, score)) is not None]
    return f"{len(decided) / len(scored):>9.1%}{sum(decided) / max(1, len(decided)):>9.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", nargs="?", type=Path, default=ANSWERS)
    parser.add_argument("--fit", action="store_true", help="fit on every pair and rewrite the weights")
    parser.add_argument("--misses", action="store_true", help="print each pair that was decided wrongly")
    args = parser.parse_args()
    if not args.answers.is_file():
        parser.error(f"{args.answers} does not exist; pass the path of answers.jsonl")
    pairs = read_pairs(args.answers)
    if args.fit:
        write(fit([seen for pair in pairs if (seen := example(pair))]))
    began = time.perf_counter()
    for pair in pairs:
        read_pair(pair.a, pair.b, pair.question)
    milliseconds = (time.perf_counter() - began) / len(pairs) * 1e3
    scored = list(zip(pairs, cross_validated(pairs), strict=True))
    print(f"{'source':<18}{'pairs':>6}{'decided':>9}{'right':>9}   word overlap: decided, right")
    for source in (*sorted({pair.source for pair in pairs}), "all"):
        own = [(pair, score) for pair, score in scored if source in (pair.source, "all")]
        baseline = [(pair, word_overlap(pair)) for pair, _ in own]
        print(f"{source:<18}{len(own):>6}{summary(own)}{summary(baseline):>30}")
    print(f"{milliseconds:.1f} ms a pair")
    for pair, score in scored if args.misses else ():
        if rightness(pair, score) is False:
            print(ascii((score, pair.question, pair.a, pair.b)))


if __name__ == "__main__":
    main()
