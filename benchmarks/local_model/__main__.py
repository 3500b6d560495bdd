"""Run the gate against a small local model, on easy questions and on real ones."""

import argparse
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.local_model.gate import GateRun, run_gate
from benchmarks.local_model.prepare import LocalModel, add_size_option, prepare
from benchmarks.local_model.questions import easy_questions, real_questions
from benchmarks.local_model.server import serve

SUITES = {"easy": easy_questions, "real": real_questions}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.local_model", description=__doc__)
    add_size_option(parser)
    parser.add_argument("--suite", choices=SUITES, help="run only this one")
    parser.add_argument("--count", type=int, default=6, help="questions in a suite (%(default)s)")
    parser.add_argument("--report-dir", type=Path, default="reports/local-model", help="(%(default)s)")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")

    suites = {name: load(options.count) for name, load in SUITES.items() if options.suite in (None, name)}
    model = LocalModel(options.size)
    prepare(model)
    with serve(model) as base_url:
        for name, goldens in suites.items():
            folder = options.report_dir / f"{model.size}-{name}"
            print(f"\n{model.name}, {len(goldens)} {name} questions (reports in {folder})", flush=True)
            run = run_gate(model, base_url, goldens, folder)
            (folder / "terminal.txt").write_text(run.terminal, encoding="utf-8")
            _print_run(run)


def _print_run(run: GateRun) -> None:
    tasks = run.report["tasks"]
    for task in tasks:
        outcomes = " ".join(flip["outcome"] for flip in _branches([task], "logic_flip")) or "none"
        codes = " ".join(finding["code"] for finding in task["findings"])
        print(f"  {task['verdict']:5} {task['id']:40} flips: {outcomes:28} {codes}".rstrip())

    flips, paraphrases = _branches(tasks, "logic_flip"), _branches(tasks, "paraphrase")
    findings = [*run.report["findings"], *(finding for task in tasks for finding in task["findings"])]
    metrics = run.report["metrics"]
    print(f"gate:        {run.report['verdict']}, exit status {run.exit_status}")
    print(f"cost:        {metrics['runs']} runs, {metrics['seconds']:.0f} s")
    print(f"verdicts:    {_tally(task['verdict'] for task in tasks)}")
    print(f"findings:    {_tally(finding['code'] for finding in findings)}")
    print(f"flips:       {_tally(flip['outcome'] for flip in flips)}")
    print(f"paraphrases: {_tally(paraphrase['outcome'] for paraphrase in paraphrases)}")
    print(f"delivery:    {_tally(edit['delivery'] or 'none' for edit in flips + paraphrases)}")
    _print_first_move(tasks)


def _print_first_move(tasks: list[dict[str, Any]]) -> None:
    for task in tasks:
        for flip in _branches([task], "logic_flip"):
            if flip["outcome"] == "MOVED":
                change = flip["changes"][0]
                print(f"first MOVED: {task['id']}")
                print(f"  clean:  {change['before']!a} -> {task['answer']!a}")
                print(f"  edited: {change['after']!a} -> {flip['answer']!a}")
                return


def _branches(tasks: list[dict[str, Any]], operator: str) -> list[dict[str, Any]]:
    return [branch for task in tasks for branch in task["branches"] if branch["operator"] == operator]


def _tally(labels: Iterable[str]) -> str:
    return ", ".join(f"{count} {label}" for label, count in Counter(labels).most_common()) or "none"


if __name__ == "__main__":
    main()
