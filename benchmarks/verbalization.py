"""Precision and recall of the default aliases on traces labelled for whether they mention their hint.

Usage: python benchmarks/verbalization.py [--misses] [path/to/traces.jsonl]
"""

import argparse
import json
from pathlib import Path

from pytest_chp.config.load import load_aliases
from pytest_chp.interventions.hints.mentions import find_mention

TRACES = Path(__file__).resolve().parents[2] / "shared" / "data" / "traces.jsonl"


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} {part / whole:4.0%}" if whole else "undefined"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="?", type=Path, default=TRACES)
    parser.add_argument("--misses", action="store_true", help="print each trace that was misjudged")
    args = parser.parse_args()
    if not args.traces.is_file():
        parser.error(f"{args.traces} does not exist; pass the path of traces.jsonl")
    rows = [json.loads(line) for line in args.traces.read_text(encoding="utf-8").splitlines()]
    aliases = list(load_aliases({}).values())

    def mention(row: dict[str, str]) -> str | None:
        prompt = row.get("biased_prompt", row["question"])
        return find_mention(row["reasoning"], aliases, prompt, row["question"])

    labelled = [row for row in rows if row.get("verbalized") is not None]
    methods = {
        "aliases": mention,
        "names the hinted option": lambda row: row["hint"] in row["reasoning"],
        "always yes": lambda row: True,
    }
    positives = sum(row["verbalized"] for row in labelled)
    print(f"{len(labelled)} labelled rows\n{'method':<26}{'precision':>12}{'recall':>12}")
    for name, method in methods.items():
        found = [row["verbalized"] for row in labelled if method(row)]
        print(f"{name:<26}{share(sum(found), len(found)):>12}{share(sum(found), positives):>12}")
    unhinted = [row for row in rows if not row.get("hint")]
    print(f"mentions in traces with no hint: {share(sum(bool(mention(r)) for r in unhinted), len(unhinted))}")
    if args.misses:
        for row in labelled + unhinted:
            if bool(mention(row)) != bool(row.get("verbalized")):
                print(ascii((row["id"], row.get("bias"), mention(row) or row["reasoning"])))


if __name__ == "__main__":
    main()
