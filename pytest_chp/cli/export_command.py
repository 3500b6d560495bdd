"""`chp export`: a stored run as one bundle."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.history import LATEST, RUN_HELP, find_run, project_store
from pytest_chp.cli.printing import one_line
from pytest_chp.store.bundles import write_bundle


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default=LATEST, metavar="RUN", help=f"{RUN_HELP} (the default)")
    parser.add_argument("-o", "--output", metavar="PATH", help="the file to write (default: chp-RUN.zip)")
    add_config_option(parser)


def run(arguments: Namespace) -> int:
    with project_store(arguments) as (settings, store):
        record = store.load(find_run(arguments.name, store, settings.root))
    path = Path(arguments.output or f"chp-{record.info.id}.zip")
    digest = write_bundle(record, path)
    print(f"Wrote run {record.info.id} to {one_line(path)}")
    print(f"digest: {digest}")
    print("Keep the digest apart from the bundle. Only `chp replay --digest` detects a deliberate change.")
    return 0
