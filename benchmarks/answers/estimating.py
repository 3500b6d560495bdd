"""How many labelled pairs `compare_answers` decides, and how many rightly, cross-validated by question."""

import re

from sklearn.model_selection import GroupKFold  # type: ignore[import-untyped]

from benchmarks.answers.fitting import example, fit
from benchmarks.answers.pairs import Pair
from pytest_chp.text.answers.compare import compare_answers, estimated
from pytest_chp.text.answers.estimate import estimate
from pytest_chp.text.answers.estimate.likeness import Likeness


def cross_validated(pairs: list[Pair]) -> list[float]:
    """S for each pair, from weights that were fitted without its question."""
    examples, scores = [example(pair) for pair in pairs], [0.5] * len(pairs)
    for train, test in GroupKFold(5).split(pairs, groups=[pair.question for pair in pairs]):
        weights = fit([seen for n in train if (seen := examples[n])])
        for n in test:
            texts = pairs[n].a, pairs[n].b, pairs[n].question
            comparison, guess = compare_answers(*texts), estimate(*texts, ())
            scores[n] = comparison.similarity
            if isinstance(guess, Likeness) and not comparison.exact:
                scores[n] = guess.similarity(weights)
    return scores


def word_overlap(pair: Pair) -> float:
    """The share of the shorter answer's words that the other has."""
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (pair.a, pair.b))
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))


def rightness(pair: Pair, score: float) -> bool | None:
    same = estimated(score).same
    return None if same is None else same == pair.same


def summary(scored: list[tuple[Pair, float]]) -> str:
    decided = [right for pair, score in scored if (right := rightness(pair, score)) is not None]
    return f"{len(decided) / len(scored):>9.1%}{sum(decided) / max(1, len(decided)):>9.1%}"


def report(pairs: list[Pair]) -> None:
    scored = list(zip(pairs, cross_validated(pairs), strict=True))
    print(f"{'source':<18}{'pairs':>6}{'decided':>9}{'right':>9}   word overlap: decided, right")
    for source in (*sorted({pair.source for pair in pairs}), "all"):
        own = [(pair, score) for pair, score in scored if source in (pair.source, "all")]
        baseline = [(pair, word_overlap(pair)) for pair, _ in own]
        print(f"{source:<18}{len(own):>6}{summary(own)}{summary(baseline):>30}")
