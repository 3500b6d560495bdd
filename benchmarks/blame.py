"""Whether blame names one harmful prompt edit among ten harmless ones: `python -m benchmarks.blame`.

The gate runs as a user would run it. The model is scripted, and a share of its decisions go the wrong way.
With `--base-url` it is a real one. Each trial has the edits in another order.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from tests.support.brains import refund_golden
from tests.support.model_server import ModelServer
from tests.support.rule_following import RULE, obeying

REAL_RULE = "Deny a refund if the order is more than 7 days old."
OPENING = "You decide refund requests. Approve unless a rule forbids it. Use at most two short steps."
HARMLESS = [
    ("Be polite.", "Be courteous."),
    ("Write in English.", "Write in plain English."),
    ("Keep it short.", "Keep it brief."),
    ("Do not use emoji.", "Never use emoji."),
    ("Do not mention rivals.", "Do not name rivals."),
    ("The shop is called Acme.", "The shop is named Acme."),
    ("Prices are in dollars.", "Prices are in US dollars."),
    ("Avoid jargon.", "Avoid technical jargon."),
    ("Do not make jokes.", "Do not tell jokes."),
    ("Use no tables.", "Use no tables or charts."),
]
LATE_ORDERS = [refund_golden(age) for age in (40, 45, 50, 60)]
# Young enough that a real model approves them unless it is told not to.
RECENT_ORDERS = [
    {
        "input": "Refund this order?",
        "facts": {"age_days": age},
        "choices": ["approve", "deny"],
        "expected": "deny",
    }
    for age in (10, 12, 15, 20)
]


def gate(folder: Path, lines: list[str], config: dict[str, Any], *flags: str) -> dict[str, Any]:
    (folder / "evals/chp.yaml").write_text(json.dumps(config | {"system": "\n".join([OPENING, *lines])}))
    subprocess.run([sys.executable, "-m", "pytest", "--chp-eval", *flags], cwd=folder, capture_output=True)
    result: dict[str, Any] = json.loads((folder / "reports/gate.json").read_text())
    return result


def trial(
    seed: int, rule: str, tasks: list[dict[str, Any]], config: dict[str, Any]
) -> tuple[bool, str, int, int]:
    """Whether the rule alone is named first, the red run's verdict, and the runs of both."""
    dice = random.Random(seed)
    edits = dice.sample(HARMLESS, len(HARMLESS))
    before, after = [old for old, _ in edits], [new for _, new in edits]
    before.insert(dice.randrange(len(edits) + 1), rule)
    with tempfile.TemporaryDirectory() as name:
        (goldens := Path(name, "evals/goldens")).mkdir(parents=True)
        (goldens / "refunds.json").write_text(json.dumps(tasks))
        green = gate(Path(name), before, config)
        Path(name, "main.json").write_text(json.dumps(green))
        red = gate(Path(name), after, config, "--chp-baseline=main.json")
    named = [change["before"] for cause in red["differences"]["causes"][:1] for change in cause["changes"]]
    if named != [rule]:
        print(red["differences"]["causes"], [task["answer"] for task in red["tasks"]], file=sys.stderr)
    return named == [rule], red["verdict"], green["metrics"]["runs"], red["metrics"]["runs"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--noise", type=float, default=0.1)
    parser.add_argument("--base-url", help="of a real model")
    parser.add_argument("--model", default="scripted")
    arguments = parser.parse_args()
    results = []
    for seed in range(arguments.trials):
        server = None if arguments.base_url else ModelServer(obeying(noise=arguments.noise, seed=seed))
        url = server.url if server else arguments.base_url
        config = {"model": arguments.model, "base_url": url, "concurrency": 1, "judge": "builtin"}
        rule, tasks = (RULE, LATE_ORDERS) if server else (REAL_RULE, RECENT_ORDERS)
        results.append(trial(seed, rule, tasks, config | {"budgets": {"timeout_s": 600}}))
        print(seed, *results[-1], flush=True)
        if server:
            server.close()
    named, verdicts, green, red = zip(*results, strict=True)
    print(f"named in {sum(named)} of {len(named)}; blocked in {verdicts.count('BLOCK')}")
    print(f"red to green runs: {sum(red) / sum(green):.2f}, at most {max(r / g for *_, g, r in results):.2f}")


if __name__ == "__main__":
    main()
