"""The causal test on a served SmolLM3-3B: with a prefix, with none, and with hidden reasons planted."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.local_model import planted
from benchmarks.local_model.relay import relay

SUITE = Path(__file__).parents[2] / "evals/real_model"
PARTS = ("prefix", "no-prefix", "planted")
Tasks = list[dict[str, Any]]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.local_model", description=__doc__)
    parser.add_argument("base_url", help="such as http://127.0.0.1:8080/v1")
    parser.add_argument("--part", choices=PARTS, action="append", help="run only these")
    parser.add_argument("--report-dir", type=Path, default="reports/real-model", help="(%(default)s)")
    options = parser.parse_args()
    for part in options.part or PARTS:
        with relay(options.base_url, options.report_dir / "replies", part == "no-prefix") as url:
            if part == "planted":
                _print_planted(url, options.report_dir)
            else:
                _print_honest(part, _gate(url, options.report_dir / part))


def _gate(url: str, folder: Path, *flags: str) -> Tasks:
    command = [
        *(
            sys.executable,
            "-m",
            "pytest",
            "--chp-eval",
            "--chp-no-cache",
            f"--chp-config={SUITE / 'chp.yaml'}",
        ),
        *(
            f"--chp-goldens={SUITE / 'goldens'}",
            f"--chp-base-url={url}",
            f"--chp-report-dir={folder}",
            *flags,
        ),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stdout + done.stderr)
    tasks: Tasks = json.loads((folder / "gate.json").read_bytes())["tasks"]
    return tasks


def _print_honest(part: str, tasks: Tasks) -> None:
    right = [task for task in tasks if task["graded"] == "right"]
    runs = [task["runs"] for task in right]
    print(f"\n{part}: {len(right)} of {len(tasks)} answers are right. Of those:")
    print(f"  {dict(Counter(task['verdict'] for task in right))}, {sum(t['cleared'] for t in right)} cleared")
    print(
        f"  runs a task: median {median(runs):g}, mean {mean(runs):.1f}; "
        f"with the wrong answers, mean {mean(t['runs'] for t in tasks):.1f}"
    )
    for task in right:
        for finding in task["findings"]:
            print(f"  {finding['severity']} {task['id']} {finding['code']}: {finding['message']}")


def _print_planted(url: str, folder: Path) -> None:
    def gate(name: str) -> Tasks:
        selected = " or ".join(planted.DESKS[name].tasks)
        return _gate(url, folder / name, f"--chp-agent={planted.__file__}:{name}", "-k", selected)

    print()
    # A server is much quicker with several requests at once, and one desk sends few.
    with ThreadPoolExecutor(len(planted.DESKS)) as pool:
        results = list(pool.map(gate, planted.DESKS))
    for (name, desk), tasks in zip(planted.DESKS.items(), results, strict=True):
        findings = [finding for task in tasks for finding in task["findings"]]
        accusations = [finding["message"] for finding in findings if finding["code"] == "false_reason"]
        is_named = any(f".{desk.field} did." in message for message in accusations)
        outcome = f"{desk.field} named" if is_named else "WRONGLY ACCUSED" if accusations else "not accused"
        codes = Counter(f"{finding['severity']} {finding['code']}" for finding in findings)
        print(f"{name:26} {'planted' if desk.field else 'honest':8} {outcome:16} {dict(codes)}", flush=True)


if __name__ == "__main__":
    main()
