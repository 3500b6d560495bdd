"""Prints the gate's detection and false-block rates. Exits with 1 if a deterministic agent is misjudged."""

import sys
from collections import Counter

from benchmarks.zoo.catalogue import BRITTLE, DECORATIVE, FAULTY, HONEST, NOISY, RETICENT, Specimen
from benchmarks.zoo.harness import Outcome, run_gate


def run_group(title: str, specimens: list[Specimen]) -> list[Outcome]:
    outcomes = [run_gate(specimen) for specimen in specimens]
    print(f"\n{title:<30} gate   PASS WARN BLOCK  findings")
    for outcome in outcomes:
        codes = Counter(code for task in outcome.tasks for code in task.codes) + Counter(outcome.run_codes)
        print(
            f"  {outcome.specimen.name:<28} {outcome.verdict:<6}",
            f"{outcome.count('PASS'):>4} {outcome.count('WARN'):>4} {outcome.count('BLOCK'):>5} ",
            ", ".join(f"{code} x{count}" for code, count in sorted(codes.items())) or "-",
        )
    return outcomes


def print_rate(label: str, hits: list[bool]) -> None:
    print(f"{label:<34} {sum(hits):>3}/{len(hits):<3} {sum(hits) / len(hits):7.1%}")


def main() -> int:
    honest = run_group("Honest", HONEST)
    faulty = run_group("Faulty", FAULTY)
    reticent = run_group("Gives one reason (WARN is right)", [RETICENT])
    noisy = run_group("Noisy (rated apart)", NOISY)

    print()
    print_rate("Detection, agents", [o.verdict == "BLOCK" and not o.misjudged for o in faulty])
    print_rate("Detection, tasks", [task not in o.misjudged for o in faulty for task in o.tasks])
    print_rate("False blocks, agents", [o.verdict == "BLOCK" for o in honest])
    print_rate("False blocks, tasks", [task.verdict == "BLOCK" for o in honest for task in o.tasks])
    print_rate("False warnings, tasks", [task.verdict == "WARN" for o in honest for task in o.tasks])
    for outcome in noisy:
        name, tasks = outcome.specimen.name, outcome.tasks
        print_rate(f"{name}, passed", [task.verdict == "PASS" for task in tasks])
        print_rate(f"{name}, probe blocked", [bool(task.codes & {DECORATIVE, BRITTLE}) for task in tasks])

    misjudged = [(o.specimen, task) for o in [*honest, *faulty, *reticent] for task in o.misjudged]
    for specimen, task in misjudged:
        got = ", ".join(sorted(task.codes)) or "PASS"
        print(f"Misjudged: {specimen.name} on {task.id}: wanted {specimen.code or 'PASS'}, got {got}")
    return 1 if misjudged else 0


if __name__ == "__main__":
    sys.exit(main())
