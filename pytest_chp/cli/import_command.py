"""`chp import`: goldens from logged conversations."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from pytest_chp.cli.flags import add_config_option
from pytest_chp.config.load import load_project
from pytest_chp.config.settings import Settings, ToolKind
from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.files.atomic import write_atomically
from pytest_chp.log_import.cuts import Basis
from pytest_chp.log_import.goldens import Draft, Skipped, draft_goldens
from pytest_chp.log_import.logs import tidy
from pytest_chp.log_import.stand_ins import scrubbed
from pytest_chp.log_import.tools import names_in, sounds_like_an_action
from pytest_chp.log_import.yaml_text import golden_yaml, why_it_would_not_load
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.recorded.load import load_conversations

NOTHING_TO_IMPORT = 5


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file of logs or traces, or a folder of them"
    )
    parser.add_argument("--out", metavar="FOLDER", help="where the goldens go (default: evals/goldens/)")
    parser.add_argument(
        "--action",
        action="append",
        default=[],
        metavar="TOOL",
        help="a tool that changes something, beside those in the config's `tools`; may be repeated",
    )
    parser.add_argument(
        "--turn",
        action="append",
        default=[],
        type=int,
        metavar="N",
        help="cut before the agent's Nth message (-1 is its last), not before each action; may be repeated",
    )
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    if 0 in arguments.turn:
        raise SetupError("there is no turn 0", "Count the agent's messages from 1, or back from -1.")
    cwd = Path.cwd()
    settings = load_project(cwd, arguments.config)
    folder = Path(arguments.out) if arguments.out else _goldens_folder(settings, cwd)
    secrets = Redactor().secrets()
    logs = [scrubbed(tidy(found), secrets) for found in load_conversations(map(Path, arguments.paths))]
    kinds = _kinds(names_in(logs), settings.tools, arguments.action)
    actions = [name for name, kind in kinds.items() if kind is ToolKind.ACTION]
    drafts: dict[str, Draft] = {}
    texts: dict[str, str] = {}
    for outcome in draft_goldens(logs, actions, arguments.turn):
        if isinstance(outcome, Skipped):
            print(f"Skipped {outcome.where}: {outcome.reason}.")
        elif problem := why_it_would_not_load(text := golden_yaml(outcome)):
            print(f"Skipped {outcome.id}: it would not load as a golden: {problem}.")
        else:
            drafts[outcome.id], texts[outcome.id] = outcome, text
    if not drafts:
        print("No golden could be cut from these logs.")
        return NOTHING_TO_IMPORT
    written = [drafts[id] for id in _write(texts, folder)]
    print(f"Wrote {len(written)} of {len(drafts)} goldens from {len(logs)} runs to {folder}.")
    if len(written) < len(drafts):
        print("The others were there already, and are left as they are.")
    if written:
        _say_what_to_check(written)
    if unmarked := {name: str(kind) for name, kind in kinds.items() if name not in settings.tools}:
        _ask_to_mark(unmarked, arguments)
    return 0


def _goldens_folder(settings: Settings, cwd: Path) -> Path:
    folder = next((path for path in settings.goldens if path.is_dir() or not path.suffix), None)
    if folder is None:
        raise SetupError(
            "the config's goldens name no folder to write to",
            "Pass --out=FOLDER, and add that folder to 'goldens'.",
            settings.config_path,
        )
    return folder.relative_to(cwd) if folder.is_relative_to(cwd) else folder


def _kinds(names: list[str], marked: Mapping[str, ToolKind], flagged: Sequence[str]) -> dict[str, ToolKind]:
    for name in flagged:
        if name not in names:
            remedy = suggest(name, names) if names else "Leave out --action: these logs name no tool."
            raise SetupError(f"--action names {name!a}, which is in no log", remedy)
        if marked.get(name) is ToolKind.READ:
            raise SetupError(f"--action names {name!a}, which the config marks as a read", "Change one.")
    # Whoever names actions with the flag has named them all. A config may just lag behind the logs.
    acts = flagged.__contains__ if flagged else sounds_like_an_action
    return {name: marked.get(name, ToolKind.ACTION if acts(name) else ToolKind.READ) for name in names}


def _write(texts: Mapping[str, str], folder: Path) -> list[str]:
    """A golden that a person has moved into a subfolder is there already too."""
    try:
        present = {path.stem for path in folder.rglob("*.yaml")}
        new = [id for id in texts if id not in present]
        for id in new:
            write_atomically(folder / f"{id}.yaml", texts[id])
    except OSError as error:
        remedy = "Give --out a folder that you can write to."
        raise SetupError(f"cannot write goldens here: {error.strerror}", remedy, folder) from None
    return new


def _ask_to_mark(unmarked: dict[str, str], arguments: Namespace) -> None:
    if not arguments.action:
        print("\nThe kinds of the tools below were guessed from their names.", end="")
    config = arguments.config or "evals/chp.yaml"
    print(f"\nThe gate needs each tool marked. Check these, and add them to {config}:\n")
    print(yaml.safe_dump({"tools": unmarked}, allow_unicode=True), end="")


def _say_what_to_check(drafts: list[Draft]) -> None:
    print("What a log did is not always right. Read each golden before you commit it:")
    counts = Counter(draft.basis for draft in drafts)
    for basis in filter(counts.get, Basis):
        print(f"  {counts[basis]} tagged `{basis.name.lower()}`, expecting {basis}")
    if unchecked := sum(not draft.expectations for draft in drafts):
        print(f"  {unchecked} with no action to expect or forbid: add `expected`")
    if count := sum(len(draft.counterfactuals) for draft in drafts):
        print(f"  {count} draft counterfactuals, which do not run until you remove `draft: true`")
    print("Personal data was replaced by rule. A name that is only in free text can be missed.")
