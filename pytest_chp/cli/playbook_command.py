"""`chp playbook`: turn stored findings into rules for the agent's prompt."""

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from pathlib import Path

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import project_store
from pytest_chp.cli.printing import one_line
from pytest_chp.config.load import load_project
from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.playbook.file import read_playbook, write_playbook
from pytest_chp.playbook.rules import prompt_text
from pytest_chp.playbook.updating import update


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prompt", action="store_true", help="print the rules as prompt text; change nothing"
    )
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    if arguments.prompt:
        path = _path(load_project(Path.cwd(), arguments.config))
        if not path.exists():
            raise SetupError("there is no playbook", "Run `chp playbook` first.", path)
        print(prompt_text(read_playbook(path)), end="")
        return 0
    with project_store(arguments) as (settings, store):
        path = _path(settings)
        playbook = read_playbook(path)
        stored = [summary.info.id for summary in reversed(store.runs())]
        if not stored and not path.exists():
            raise SetupError("the store holds no run", "Run `pytest --chp-eval` first.")
        read = set(playbook.runs)
        unread = [run_id for run_id in stored if run_id not in read]
        operations = update(playbook, map(store.load, unread), datetime.now(UTC))
    if operations or unread:
        write_playbook(path, playbook)
    for name, rule_id, detail in operations:
        print(f"{name} {one_line(rule_id)} {one_line(detail)}")
    print(f"{path}: new runs {len(unread)}, changes {len(operations)}, rules {len(playbook.rules)}")
    return 0


def _path(settings: Settings) -> Path:
    beside = settings.config_path or settings.waivers_path
    return (beside.parent if beside else settings.root / "evals") / "playbook.yaml"
