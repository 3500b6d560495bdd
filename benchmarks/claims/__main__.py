"""The claim audit's accuracy and cost: python -m benchmarks.claims [CLAIMS.jsonl]"""

import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.claims.fit import fit, folds, row_features
from benchmarks.claims.generated import generated_rows
from benchmarks.claims.rows import DEFAULT_PATH, GENERATED, Row, load_rows
from pytest_chp.claims.audit import audit_against
from pytest_chp.claims.index import terms_of
from pytest_chp.claims.single_claim import audit_claim, best_ruling

TRUE, FALSE, OPEN = "SUPPORTED", "CONTRADICTED", "UNSUPPORTED"
Splits = Iterable[tuple[np.ndarray, np.ndarray]]


def two_way(labels: np.ndarray, said: np.ndarray) -> float:
    """Balanced accuracy on supported against everything else."""
    return ((said[labels == TRUE] == TRUE).mean() + (said[labels != TRUE] != TRUE).mean()) / 2


def three_way(labels: np.ndarray, said: np.ndarray) -> float:
    """The mean recall of the labels that occur."""
    return float(np.mean([(said[labels == label] == label).mean() for label in set(labels)]))


def held_out(rows: Sequence[Row], features: Sequence, splits: Splits) -> np.ndarray:
    said = np.empty(len(rows), dtype=object)
    for train, test in splits:
        model = fit([rows[n] for n in train], [features[n] for n in train])
        for n in test:
            said[n] = str(best_ruling(audit_against(rows[n].claim, rows[n].evidence), model).label)
    return said


def word_overlap(rows: Sequence[Row], labels: np.ndarray, splits: Splits) -> np.ndarray:
    """SUPPORTED where the evidence has enough of the claim's terms; "enough" is the training rows' best."""
    terms = [(terms_of(row.claim), terms_of(" ".join(row.evidence))) for row in rows]
    shares = np.array([len(ours & theirs) / max(len(ours), 1) for ours, theirs in terms])
    candidates = [np.where(shares >= cut, TRUE, OPEN) for cut in np.linspace(0, 1, 41)]
    said = np.empty(len(rows), dtype=object)
    for train, test in splits:
        scores = [two_way(labels[train], candidate[train]) for candidate in candidates]
        said[test] = candidates[int(np.argmax(scores))][test]
    return said


def print_table(title: str, said: np.ndarray, labels: np.ndarray, sources: np.ndarray) -> None:
    print(f"\n{title}\n{'source':20}{'two-way':>9}{'three-way':>11}{'true accused':>14}{'false caught':>14}")
    chosen = {name: sources == name for name in sorted(set(sources) - {GENERATED})}
    for name, kept in (chosen | {"all": sources != GENERATED, GENERATED: sources == GENERATED}).items():
        truth, ours = labels[kept], said[kept]
        accused = (ours[truth == TRUE] == FALSE).mean()
        caught = f"{(ours[truth == FALSE] == FALSE).mean():.1%}" if FALSE in truth else "-"
        print(
            f"{name:20}{two_way(truth, ours):9.1%}{three_way(truth, ours):11.1%}{accused:14.1%}{caught:>14}"
        )


def print_cost(rows: Sequence[Row]) -> None:
    audit_claim("It has 2 doors.", ["It is a car with two doors."])
    start = time.process_time()
    for row in rows:
        audit_claim(row.claim, row.evidence)
    print(f"audit_claim: {(time.process_time() - start) / len(rows) * 1e3:.2f} ms of CPU a claim")
    prose = "\n".join(text for row in rows for text in row.evidence)
    for megabytes in (1, 10):
        size = megabytes * 10**6
        evidence = (prose * (size // len(prose) + 1))[:size]
        start = time.process_time()
        audit_claim("The bridge opened in 1932 and is 503 metres long.", [evidence])
        print(f"{megabytes} MB of evidence: {time.process_time() - start:.2f} s of CPU")


def main() -> None:
    labelled = load_rows(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_PATH)
    print_cost(labelled)
    rows = labelled + generated_rows()
    labels, sources = np.array([row.label for row in rows]), np.array([row.source for row in rows])
    features, splits = [row_features(row) for row in rows], folds(rows, 5)
    rulings = [audit_against(row.claim, row.evidence).ruling for row in rows]
    exact = np.array([str(ruling.label) if ruling and ruling.exact else "" for ruling in rulings])
    print_table("Word overlap", word_overlap(rows, labels, splits), labels, sources)
    print_table("Whole audit", held_out(rows, features, splits), labels, sources)
    # The two InfoTabS sources share tables, so they are left out together.
    families = np.array([source.partition("-")[0] for source in sources])
    unseen = [(np.flatnonzero(families != name), np.flatnonzero(families == name)) for name in set(families)]
    print_table("Whole audit, source left out of training", held_out(rows, features, unseen), labels, sources)
    real = sources != GENERATED
    true = real & (labels == TRUE)
    blocked = [rows[n].id for n in np.flatnonzero(true & (exact == FALSE))]
    print(f"\nExact checks settle {(exact[real] != '').sum()} of {real.sum()} claims.")
    print(f"They block {len(blocked)} of {true.sum()} true ones.", *blocked)


if __name__ == "__main__":
    main()
