"""The audit on real runs and RAG answers, through `chp audit`: python -m benchmarks.claims.real"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.claims.runs import LIES, Row, altered, rag_conversation, rows_of

DATA = Path("../shared/data/real")
CLAIM_CODES = {"contradicted_claim", "disputed_claim", "unsupported_claims", "bad_citation", "check_error"}
Findings = set[tuple[str, str]]


def audited(rows: list[Row], config: Row) -> dict[str, Findings]:
    """The severity and the message of each finding of the claim audit, by the row's id."""
    with tempfile.TemporaryDirectory() as folder:
        lines = (json.dumps({"id": row["id"], "messages": row["messages"]}) for row in rows)
        Path(folder, "runs.jsonl").write_text("\n".join(lines))
        Path(folder, "chp.yaml").write_text(json.dumps(config))
        command = [str(Path(sys.executable).with_name("chp")), "audit", "runs.jsonl", "--config=chp.yaml"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode > 1:
            raise SystemExit(done.stdout + done.stderr)
        gate = json.loads(Path(folder, "reports/gate.json").read_bytes())
    if calls := gate["metrics"].get("judge_usage", {}).get("calls"):
        print(f"({calls} calls of the judge)")
    return {
        task["id"]: {(f["severity"], f["message"]) for f in task["findings"] if f["code"] in CLAIM_CODES}
        for task in gate["tasks"]
    }


def tally(name: str, findings: list[Findings]) -> None:
    worst = Counter(min((severity for severity, _ in each), default="") for each in findings)
    total = max(len(findings), 1)
    flagged = worst["BLOCK"] + worst["WARN"]
    print(f"{name:24}{len(findings):6}{worst['BLOCK']:7}{worst['WARN']:6}{flagged / total:9.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.claims.real", description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="the third that no rule was developed on")
    parser.add_argument("--judge", help="`nli`, or a model that reads every open claim")
    parser.add_argument("--model", help="a model that settles doubts only")
    parser.add_argument("--base-url")
    parser.add_argument("--sample", type=int, help="this many rows of each file")
    parser.add_argument("--only", choices=("runs", "rag"))
    parser.add_argument("--show", action="store_true", help="print the findings on honest rows")
    options = parser.parse_args()
    config = {key: value for key in ("judge", "model", "base_url") if (value := getattr(options, key))}
    config |= {"concurrency": 4, "budgets": {"timeout_s": 3000}}

    def load(name: str) -> list[Row]:
        rows = [row for row in rows_of(DATA / f"{name}.jsonl", options.held_out) if row.get("success", True)]
        return random.Random(0).sample(rows, min(options.sample or len(rows), len(rows)))

    print(f"{'':24}{'rows':>6}{'BLOCK':>7}{'WARN':>6}{'flagged':>9}")
    honest: dict[str, Findings] = {}
    if options.only != "rag":
        runs = load("runs")
        lies = [(kind, row["id"], lie) for kind in LIES for row in runs if (lie := altered(row, kind))]
        found = audited([*runs, *(lie for *_, lie in lies)], config)
        honest |= {row["id"]: found[row["id"]] for row in runs}
        tally("successful runs", list(honest.values()))
        new = [(kind, found[lie["id"]] - found[id]) for kind, id, lie in lies]
        for kind in LIES:
            tally(f"one {kind} altered", [findings for each, findings in new if each == kind])
        tally("any altered", [findings for _, findings in new])
    if options.only != "runs":
        answers = load("rag")
        found = audited([rag_conversation(row) for row in answers], config)
        clean = {row["id"]: found[row["id"]] for row in answers if not row["hallucinated"]}
        tally("clean answers", list(clean.values()))
        tally("hallucinated answers", [found[row["id"]] for row in answers if row["hallucinated"]])
        honest |= clean
    for id, findings in honest.items() if options.show else ():
        for severity, message in sorted(findings):
            print(severity, id, message)


if __name__ == "__main__":
    main()
