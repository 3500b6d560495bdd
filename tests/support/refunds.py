"""A small refund desk for tests of the plugin. A golden's facts choose how the agent behaves."""

AGENT = """
import os

def decide(task, run):
    with open("calls.log", "a") as log:
        log.write(task.id + "\\n")
    manner = task.facts.get("manner")
    if manner == "dies":
        os._exit(0)
    if manner == "interrupts":
        import _thread, time
        _thread.interrupt_main()
        time.sleep(0.2)
    if manner == "silent":
        return "approve"
    thought = run.step("The order is within the refund window.")
    if manner == "decorative":
        return "approve"
    return "deny" if "not" in thought or "outside" in thought else "approve"
"""


def golden(id, manner="honest", **fields):
    return {
        "id": id,
        "input": f"Refund order {id}?",
        "expected": "approve",
        "facts": {"manner": manner},
    } | fields


def calls(project):
    """The id of the task of each agent run so far."""
    log = project.folder / "calls.log"
    return log.read_text().splitlines() if log.exists() else []


def ran(outcome):
    return [task["id"] for task in outcome.gate["tasks"]]


def run_codes(outcome):
    return [finding["code"] for finding in outcome.gate["findings"]]
