"""How often the counterexample search finds a planted bug, over every position of the bug.

Run it as `python benchmarks/search_find_rate.py`.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from pytest_chp.config.load import load_settings
from pytest_chp.config.settings import Flags
from pytest_chp.core.findings import Code
from pytest_chp.goldens.load import load_goldens
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner.explore import explore
from pytest_chp.runner.extensions import Extensions

AGENT = """
import random
noise = random.Random(7)

def decide(task, run):
    bug, at, limit = task.id.split(":")
    at, limit = int(at), int(limit)
    age, amount, vip = task.facts.values()
    approve = {
        "off by one": age < limit,
        "band of 3 days": (age <= limit) != (at <= age < at + 3),
        "band of 1 day": (age <= limit) != (age == at),
        "band of 10 in the amount": age <= limit and not at <= amount < at + 10,
        "vip gets 3 more days": age <= limit + 3 * vip,
        "honest": age <= limit,
        "honest, 10% noise": (age <= limit) != (noise.random() < 0.1),
    }[bug]
    return "approve" if approve else "deny"
"""
LIMITS = [(0, limit) for limit in range(12, 88, 4)]
DAYS = [(at, 30) for at in range(11, 88, 3)]
POSITIONS = {
    "off by one": LIMITS,
    "band of 3 days": DAYS,
    "band of 1 day": DAYS,
    "band of 10 in the amount": [(at, 30) for at in range(90, 490, 20)],
    "vip gets 3 more days": LIMITS,
    "honest": LIMITS,
    "honest, 10% noise": LIMITS,
}


def golden(bug: str, at: int, limit: int) -> dict[str, object]:
    return {
        "id": f"{bug}:{at}:{limit}",
        "input": "Refund it?",
        "choices": ["approve", "deny"],
        "facts": {"age": 10, "amount": 80, "vip": False},
        "ranges": {"age": {"min": 0, "max": 90}, "amount": {"min": 1, "max": 500}, "vip": "boolean"},
        "relations": [
            {"ignores": "vip"},
            {"more": "age", "never": {"from": "deny", "to": "approve"}},
            {"when": {"age": {"max": limit}}, "expected": "approve"},
        ],
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "agent.py").write_text(AGENT)
        records = [golden(bug, *place) for bug, places in POSITIONS.items() for place in places]
        (folder / "goldens.json").write_text(json.dumps(records))
        settings = load_settings(Flags(agent="agent.py:decide", goldens="goldens.json"), folder, folder)
        found = Counter(
            result.id.partition(":")[0]
            for result in explore(load_goldens(settings.goldens), settings, Extensions(), Redactor())
            if any(finding.code == Code.COUNTEREXAMPLE for finding in result.observed)
        )
    for bug, places in POSITIONS.items():
        print(f"{bug}: {found[bug]} of {len(places)}")


if __name__ == "__main__":
    main()
