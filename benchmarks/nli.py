"""The NLI layer on labelled claims, cross-validated by document: python -m benchmarks.nli [CLAIMS.jsonl]"""

import argparse
import json
import random
import time
from pathlib import Path

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from benchmarks.claims.rows import DEFAULT_PATH, load_rows
from pytest_chp.claims.audit import audit_against
from pytest_chp.claims.estimators.calibration import WEIGHTS, Calibration, features_of, shipped_calibration
from pytest_chp.claims.estimators.nli import premise_of
from pytest_chp.claims.estimators.nli_model import DEFAULT_MODEL, Pair, Scores, load_model
from pytest_chp.core.claims import Support

SEED, FOLDS = 7, 5
FALSE_ALARMS = 0.015
"""The share of true claims that the fitted threshold disputes, with room under the goal of 2%."""
TRUE, FALSE, OPEN = Support.SUPPORTED, Support.CONTRADICTED, Support.UNSUPPORTED


def scores_of(pairs, model, store):
    """Raw scores are kept in `store`, so that the calibration can be refitted without the model."""
    kept = map(json.loads, store.read_text().splitlines()) if store and store.exists() else ()
    known = {Pair(*line[1:3]): Scores(*line[3:]) for line in kept if line[0] == model}
    if new := sorted({pair for pair in pairs if pair.premise} - known.keys()):
        scorer, started = load_model(model), time.process_time()
        known |= zip(new, scorer.score(new), strict=True)
        print(f"{(time.process_time() - started) / len(new) * 1000:.0f} ms of CPU a claim, over {len(new)}")
        if store:
            with store.open("a") as file:
                file.writelines(json.dumps([model, *pair, *known[pair]]) + "\n" for pair in new)
    return [known.get(pair) for pair in pairs]


def fit(features, labels):
    model = LogisticRegression(max_iter=2000).fit(features, labels)
    weights = {
        Support(label): [round(float(weight), 4) for weight in (intercept, *row)]
        for label, intercept, row in zip(model.classes_, model.intercept_, model.coef_, strict=True)
    }
    chances = dict(zip(model.classes_, model.predict_proba(features).T, strict=True))
    true = labels == TRUE
    contradicted_from = max(0.5, float(np.quantile(chances[FALSE][true], 1 - FALSE_ALARMS)))
    # Where both kinds of mistake weigh the same, as they do in balanced accuracy.
    return Calibration(1, weights, round(float(true.mean()), 3), round(contradicted_from, 3))


def show(title, sources, labels, given):
    print(f"\n{title}\n| Source | Claims | Supported or not | Three-way | True disputed | False caught |")
    for source in [*sorted(set(sources)), "all"]:
        rows = (sources == source) | (source == "all")
        said = {label: given[rows & (labels == label)] for label in Support}
        two_way = ((said[TRUE] == TRUE).mean() + (given[rows & (labels != TRUE)] != TRUE).mean()) / 2
        three_way = np.mean([(got == label).mean() for label, got in said.items() if got.size])
        caught = f"{(said[FALSE] == FALSE).mean():.1%}" if said[FALSE].size else "-"
        disputed = (said[TRUE] == FALSE).mean()
        print(f"| {source} | {rows.sum()} | {two_way:.1%} | {three_way:.1%} | {disputed:.1%} | {caught} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", type=Path, nargs="?", default=DEFAULT_PATH)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="another is measured with the shipped weights")
    parser.add_argument("--scores", type=Path, help="a file to keep the model's raw scores in")
    parser.add_argument("--sample", type=int, help="use only this many claims")
    parser.add_argument("--fit", action="store_true", help="write the weights that ship")
    options = parser.parse_args()
    rows = load_rows(options.claims)
    rows = random.Random(SEED).sample(rows, options.sample) if options.sample else rows
    pairs = [Pair(premise_of(audit_against(row.claim, row.evidence).inquiry)[0], row.claim) for row in rows]
    scores = scores_of(pairs, options.model, options.scores)
    sources, labels = np.array([row.source for row in rows]), np.array([row.label for row in rows])
    # A claim for which nothing is retrieved is UNSUPPORTED, and never reaches the model.
    read = np.array([n for n, score in enumerate(scores) if score])
    features = np.array([features_of(pairs[n], scores[n]) for n in read])

    def report(title, decided):
        given = np.array([OPEN] * len(rows), dtype=object)
        given[read] = decided
        show(title, sources, labels, given)

    def held_out(splits):
        decided = np.empty(len(read), dtype=object)
        for train, test in splits:
            calibration = fit(features[train], labels[read][train])
            decided[test] = [calibration.decide(pairs[n], scores[n])[0] for n in read[test]]
        return decided

    report("The model's likeliest label", [(TRUE, OPEN, FALSE)[np.argmax(scores[n])] for n in read])
    if options.model != DEFAULT_MODEL:
        report(
            "With the shipped weights", [shipped_calibration().decide(pairs[n], scores[n])[0] for n in read]
        )
    folds = GroupKFold(FOLDS).split(features, groups=[rows[n].group for n in read])
    report(f"Calibrated, {FOLDS} folds by document", held_out(folds))
    corpora = [source.partition("-")[0] for source in sources[read]]
    report(
        "Calibrated on the other corpora", held_out(GroupKFold(len({*corpora})).split(read, groups=corpora))
    )
    if options.fit:
        WEIGHTS.write_bytes(msgspec.json.format(msgspec.json.encode(fit(features, labels[read]))) + b"\n")


if __name__ == "__main__":
    main()
