"""What `chp coverage` costs on 40 rules and 50 goldens: `python -m benchmarks.coverage`.

The model is scripted: a golden needs one rule, or none. No golden shares a word with its rule, so the search
gets no help from their wording.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.model_server import ModelServer, Prompt

RULES = [f"Policy {number} binds you." for number in range(100, 140)]
GOLDENS = 50


def trial(seed: int, covered: int, noise: float) -> tuple[int, int]:
    """The runs, and how many rules were wrongly called covered or uncovered."""
    dice = random.Random(seed)
    needed = dice.sample(RULES, covered)
    needs = [*needed, *(dice.choice([*needed, ""]) for _ in range(GOLDENS - covered))]
    dice.shuffle(needs)

    def think(prompt: Prompt) -> str:
        case = int(re.findall(r"case (\d+)", prompt.text)[0])
        return f"Answer: {'deny' if needs[case] in prompt.text and dice.random() >= noise else 'approve'}"

    server = ModelServer(think)
    with tempfile.TemporaryDirectory() as folder:
        (goldens := Path(folder, "evals/goldens")).mkdir(parents=True)
        tasks = [{"input": f"Decide case {case}.", "expected": "deny"} for case in range(GOLDENS)]
        (goldens / "cases.json").write_text(json.dumps(tasks))
        config = {"model": "scripted", "base_url": server.url, "system": "\n".join(RULES), "judge": "builtin"}
        Path(folder, "evals/chp.yaml").write_text(json.dumps(config))
        command = [str(Path(sys.executable).with_name("chp")), "coverage", "--json"]
        found = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    server.close()
    return found["runs"], sum(bool(rule["tasks"]) != (rule["text"] in needed) for rule in found["rules"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--noise", type=float, default=0.0, help="the share of right answers that go wrong")
    arguments = parser.parse_args()
    print(f"every pair: {len(RULES) * GOLDENS} runs")
    for covered in (40, 36, 30, 22):
        runs, wrong = zip(
            *(trial(seed, covered, arguments.noise) for seed in range(arguments.trials)), strict=True
        )
        print(f"{covered} rules covered: {min(runs)} to {max(runs)} runs; {sum(wrong)} rules misjudged")


if __name__ == "__main__":
    main()
