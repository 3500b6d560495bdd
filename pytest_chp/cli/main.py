"""The entry point of `chp`.

Each command is a module of this package with `configure(parser)` and `run(arguments) -> int`.
Only the one that was asked for is imported.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from pytest_chp.cli.flags import with_own_flags
from pytest_chp.core.errors import SetupError
from pytest_chp.privacy.redactor import Redactor

INTERRUPTED = 2
BAD_SETUP = 4

COMMANDS = {
    "audit": "check recorded traces, with no agent",
    "calibrate": "set each operator's threshold from stored runs",
    "coverage": "list the rules of the system prompt whose loss no golden would notice",
    "doctor": "check the config, goldens, agent and endpoint, and propose budgets",
    "init": "write a working evals/ and a CI workflow",
    "report": "draw a stored run again",
    "explore": "search the goldens' ranges for facts that break a relation",
    "playbook": "turn stored findings into rules for the agent's prompt",
    "sandbox": "run checks against code or patches in the sandbox",
    "diff": "compare two stored runs",
    "export": "write a stored run as one bundle",
    "merge": "give one verdict on the shards of a run",
    "prune": "delete old runs from the store",
    "replay": "judge a bundle again, with no agent and no network",
    "runs": "list the stored runs",
    "show": "print a stored run, or one of its tasks",
    "store": "manage the logins of a shared Postgres store",
    "waive": "write a waiver for one finding",
    "decision": "take a decision through the consensus protocol",
    "import": "cut goldens from logged conversations",
    "packet": "check a hand-off packet",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """argparse exits with 2, which here means interrupted."""
        self.print_usage(sys.stderr)
        self.exit(BAD_SETUP, f"{self.prog}: error: {message}\n")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _Parser("chp", description="Tools around the gate, which is `pytest --chp-eval`.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in sorted(COMMANDS.items()):
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:
            module = import_module(f"{__package__}.{name}_command")
            module.configure(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except SetupError as error:
        message = with_own_flags(str(error), arguments)
        print(f"chp: {Redactor(arguments=argv).text(message)}", file=sys.stderr)
        return BAD_SETUP
    except KeyboardInterrupt:
        return INTERRUPTED
