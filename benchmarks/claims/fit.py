"""Fit the shipped weights: python -m benchmarks.claims.fit [CLAIMS.jsonl]"""

import sys
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import msgspec
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from benchmarks.claims.generated import generated_rows
from benchmarks.claims.rows import DEFAULT_PATH, GENERATED, Row, load_rows
from pytest_chp.claims.audit import audit_against
from pytest_chp.claims.estimators.classifier import readable_passages
from pytest_chp.claims.estimators.classifier.features import features_of
from pytest_chp.claims.estimators.classifier.model import FORMAT, Head, Model, Split

FALSE_ALARMS = 0.017
"""The share of true claims that may be called CONTRADICTED in training, with room under the goal of 2%."""
_TREE_SHARE = 0.6
_OPEN_WEIGHT = 0.3
"""For conflicts, an UNSUPPORTED row counts less: to accuse a true claim is the costly mistake."""
_FOR = ("covered", "holds", "all_hold", "agrees", "missing_none")
_CONFLICTS = ("swapped", "clash", "fails", "denies", "denied", "opposed", "exclusive", "nowhere", "conflict")
_GAPS = ("missing", "absent", "adds_extreme", "adds_judgement")

Features = dict[str, float] | None


def row_features(row: Row) -> Features:
    passages = readable_passages(audit_against(row.claim, row.evidence).inquiry)
    found = features_of(row.claim, [passage.text for passage in passages])
    return found[0] if found else None


def folds(rows: Sequence[Row], count: int, seed: int = 7) -> list[tuple[np.ndarray, np.ndarray]]:
    splitter = GroupKFold(count, shuffle=True, random_state=seed)
    return list(splitter.split(rows, groups=[row.group for row in rows]))


@threadpool_limits.wrap(limits=1)
def fit(rows: Sequence[Row], features: Sequence[Features]) -> Model:
    """Calibration and both thresholds come from out-of-fold scores of these rows alone."""
    rows = [row for row, found in zip(rows, features, strict=True) if found]
    usable = [found for found in features if found]
    names = list(usable[0])
    x = np.array([[found[name] for name in names] for found in usable], dtype=float)
    labels = np.array([row.label for row in rows])
    real = np.array([row.source != GENERATED for row in rows])
    splits = folds(rows, 4)
    true = labels == "SUPPORTED"
    signs = [_sign_of_support(name) for name in names]
    supported, _ = _head(x, true, np.ones(len(rows)), names, signs, splits)
    signs = [_sign_of_conflict(name) for name in names]
    weights = np.where(labels == "UNSUPPORTED", _OPEN_WEIGHT, 1.0)
    contradicted, conflict = _head(x, labels == "CONTRADICTED", weights, names, signs, splits)
    # With calibrated probabilities, the base rate is the threshold that maximises balanced accuracy.
    supported_from = float(true.mean())
    alarms = conflict[true & real]
    contradicted_from = max(0.5, float(np.quantile(alarms, 1 - FALSE_ALARMS)))
    return Model(FORMAT, supported, contradicted, round(supported_from, 4), round(contradicted_from, 4))


def _sign_of_support(name: str) -> int:
    """The trees may use a feature in one direction only, which keeps them from learning a source's quirks."""
    if not name.startswith("missing_none") and any(part in name for part in _CONFLICTS + _GAPS):
        return -1
    return int(any(part in name for part in _FOR))


def _sign_of_conflict(name: str) -> int:
    if any(part in name for part in _CONFLICTS):
        return 1
    return -int(any(part in name for part in ("hold", "agrees", "missing_none")))


def _head(x, y, weights, names, signs, splits) -> tuple[Head, np.ndarray]:
    """Boosted trees blended with a linear model, and their calibrated out-of-fold probabilities."""

    def fitted(rows):
        trees = HistGradientBoostingClassifier(
            max_iter=70, learning_rate=0.1, max_depth=4, max_leaf_nodes=8, monotonic_cst=signs,
            l2_regularization=5, max_features=0.3, early_stopping=False, random_state=7,
        )  # fmt: skip
        line = LogisticRegression(C=0.3, max_iter=500)
        return [part.fit(x[rows], y[rows], sample_weight=weights[rows]) for part in (trees, line)]

    scores = np.zeros((len(y), 1))
    for train, test in splits:
        trees, line = fitted(train)
        scores[test, 0] = _TREE_SHARE * trees.decision_function(x[test])
        scores[test, 0] += (1 - _TREE_SHARE) * line.decision_function(x[test])
    platt = LogisticRegression(C=100).fit(scores, y)
    trees, line = fitted(slice(None))
    of_trees, of_line = (float(platt.coef_[0, 0]) * share for share in (_TREE_SHARE, 1 - _TREE_SHARE))
    # scikit-learn has no public view of these trees, so the export is checked against its predictions.
    bias = platt.intercept_[0] + of_trees * trees._baseline_prediction.item() + of_line * line.intercept_[0]
    head = Head(
        round(float(bias), 4),
        {name: round(of_line * float(weight), 4) for name, weight in zip(names, line.coef_[0], strict=True)},
        [_exported(tree.nodes, 0, names, of_trees) for (tree,) in trees._predictors],
    )
    odds = platt.intercept_[0] + of_trees * trees.decision_function(x) + of_line * line.decision_function(x)
    exported = [head.probability(dict(zip(names, row, strict=True))) for row in x[:50]]
    np.testing.assert_allclose(exported, 1 / (1 + np.exp(-odds[:50])), atol=0.005)
    return head, platt.predict_proba(scores)[:, 1]


def _exported(nodes, place: int, names: list[str], scale: float) -> Split | float:
    node = nodes[place]
    if node["is_leaf"]:
        return round(scale * float(node["value"]), 4)
    below, above = (_exported(nodes, node[side], names, scale) for side in ("left", "right"))
    return Split(names[node["feature_idx"]], float(node["num_threshold"]), below, above)


def main() -> None:
    rows = load_rows(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_PATH) + generated_rows()
    model = fit(rows, [row_features(row) for row in rows])
    path = Path(str(files("pytest_chp.claims.estimators.classifier"))) / "weights.json"
    draft = path.with_suffix(".tmp")
    draft.write_bytes(msgspec.json.encode(model) + b"\n")
    draft.replace(path)
    print(f"Fitted on {len(rows)} rows: {path}")


if __name__ == "__main__":
    main()
