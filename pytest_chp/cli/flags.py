"""The flags that several commands share with the gate."""

import re
from argparse import ArgumentParser, Namespace


def add_config_option(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="PATH", help="the config file (default: evals/chp.yaml)")


def with_own_flags(message: str, arguments: Namespace) -> str:
    """Shared code names pytest's flags, and a command that has such a flag spells it without `chp-`."""
    return re.sub(
        r"--chp-([a-z-]+)",
        lambda flag: f"--{flag[1]}" if flag[1].replace("-", "_") in arguments else flag[0],
        message,
    )
