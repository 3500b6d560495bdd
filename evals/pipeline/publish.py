"""Decides one task, has a third party lock the decision, and writes it up."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from evals.pipeline.documents.record import Locked
from evals.pipeline.locking import NotLocked, lock
from pytest_chp import Task


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(prog="python -m evals.pipeline.publish", description=__doc__)
    parser.add_argument("goldens", type=Path, help="a YAML list of tasks")
    parser.add_argument("id", help="the task to decide")
    parser.add_argument("validation", type=Path, help="the third party's verdict, as YAML")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where the files go")
    arguments = parser.parse_args(argv)
    try:
        task = read_task(arguments.goldens, arguments.id)
        paths = write(lock(task, yaml.safe_load(arguments.validation.read_bytes())), arguments.out)
    except NotLocked as error:
        return _refuse(f"the decision is not locked: {error}", status=1)
    except ModuleNotFoundError as error:
        return _refuse(f"{error.name} is not installed: pip install -e '.[office]'")
    except KeyError as error:
        return _refuse(f"the task has no {error}")
    # Books can be wrong in any way, and the error with which `Decisions` refuses has no public name.
    except Exception as error:
        return _refuse(f"{type(error).__name__}: {error}")
    print(*paths, sep="\n")
    return 0


def read_task(path: Path, id: str) -> Task:
    goldens = yaml.safe_load(path.read_bytes())
    if not isinstance(goldens, list):
        raise ValueError(f"{path} is not a list of tasks")
    for golden in goldens:
        if isinstance(golden, dict) and golden.get("id") == id:
            evidence: list[Any] = [
                each if isinstance(each, str) else each["text"] for each in golden["evidence"]
            ]
            return Task(
                id, golden["input"], facts=golden["facts"], evidence=evidence, choices=golden["choices"]
            )
    raise LookupError(f"{path} has no task {id!r}")


def write(locked: Locked, folder: Path) -> list[Path]:
    """No file is put in place until all are complete."""
    from evals.pipeline.documents.workbook import write_workbook

    writers = {".xlsx": write_workbook}
    if locked.kind == "board_reporting":
        from evals.pipeline.documents.deck import write_deck

        writers[".pptx"] = write_deck
    names = {f"{locked.record['Case']}{suffix}": writer for suffix, writer in writers.items()}
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as drafts:
        for name, writer in names.items():
            writer(locked, Path(drafts, name))
        return [Path(drafts, name).replace(folder / name) for name in names]


def _refuse(reason: str, status: int = 2) -> int:
    print(f"Nothing was written: {reason}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
