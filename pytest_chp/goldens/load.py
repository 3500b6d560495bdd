"""Finding golden files and loading them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pytest_chp.core.errors import SetupError
from pytest_chp.core.tasks import Golden
from pytest_chp.files.entries import describe
from pytest_chp.files.limits import MAX_GOLDENS
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.documents import read_json, read_jsonl, read_yaml
from pytest_chp.goldens.handoffs import files_named
from pytest_chp.goldens.other_tools.detection import translated_record
from pytest_chp.goldens.other_tools.pydantic_evals import is_its_schema
from pytest_chp.goldens.other_tools.translation import Translation
from pytest_chp.goldens.records import build_golden
from pytest_chp.goldens.spreadsheets import read_xlsx
from pytest_chp.goldens.tables import read_csv

Reader = Callable[[Path], Iterator[LinedDict]]

READERS: dict[str, Reader] = {
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".json": read_json,
    ".yaml": read_yaml,
    ".yml": read_yaml,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".xlsx": read_xlsx,
}

_SPREADSHEETS = {".xls", ".xlsm", ".xlsb", ".ods", ".numbers"}
_ARCHIVES = {".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz"}
_DATA_SETS = {".parquet", ".arrow", ".feather", ".avro", ".pkl", ".pickle", ".sqlite", ".db", ".toml", ".xml"}
_NEAR_MISSES = {".json5", ".jsonc", ".jsonlines", ".jl", ".jsnl", ".jsn", ".josn", ".yam", ".ymal", ".cvs"}
_UNREADABLE_DATA = _SPREADSHEETS | _ARCHIVES | _DATA_SETS | _NEAR_MISSES
_HIDDEN_OR_LOCK = (".", "~$", "#", "__pycache__")
_CONFIG_FILES = {"chp.yaml", "thresholds.yaml", "aliases.yaml", "waivers.yaml"}
_SUFFIXES = ", ".join(READERS)


def find_golden_files(paths: Sequence[Path]) -> list[Path]:
    """The files that `paths` name or hold, each once. A folder is searched to any depth, in name order."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise SetupError(
                f"no goldens: looked for {path}, which does not exist",
                "Create it, or name another place with --chp-goldens=PATH or 'goldens' in the config.",
            )
        found = list(_walk(path, set())) if path.is_dir() else [path]
        if not found:
            raise SetupError(
                f"no goldens: looked in {path}, which holds no golden file",
                f"Add a file ({_SUFFIXES}), or name another place with --chp-goldens=PATH.",
            )
        for file in found:
            _reader_for(file)
            files.setdefault(file.resolve(), file)
    return list(files.values())


def load_goldens(files: Sequence[Path]) -> list[Golden]:
    goldens: dict[str, Golden] = {}
    copies: Counter[str] = Counter()
    for path, records in _records_by_file(files).items():
        for record in records:
            golden = build_golden(record, path)
            # Other tools know a task by its position, so their data sets may hold one twice.
            if isinstance(record, Translation) and record.may_repeat:
                copies[golden.task.id] += 1
                if (copy := copies[golden.task.id]) > 1:
                    golden = replace(golden, task=replace(golden.task, id=f"{golden.task.id}-{copy}"))
            first = goldens.setdefault(golden.task.id, golden)
            if first is not golden:
                raise SetupError(
                    f"duplicate id {describe(golden.task.id)}, first used at {first.path}:{first.line}",
                    "Give each golden its own 'id', or remove one. With no 'id', equal tasks get equal ids.",
                    path,
                    golden.line,
                )
        if not records:
            raise SetupError("the file holds no goldens", "Add one, or remove the file.", path)
    return list(goldens.values())


def _records_by_file(files: Sequence[Path]) -> dict[Path, list[LinedDict]]:
    """Without the files that a golden names as its manifest or its probes, or that describe a data set."""
    found: dict[Path, list[LinedDict]] = {}
    room = MAX_GOLDENS
    for path in dict.fromkeys(files):
        records = (each for record in _reader_for(path)(path) for each in translated_record(record, path))
        found[path] = list(islice(records, room + 1))
        room -= len(found[path])
        if room < 0:
            raise SetupError(
                f"there are more than {MAX_GOLDENS:,} goldens",
                "Split them over several runs, each with its own --chp-goldens=PATH.",
                path,
                found[path][-1].line,
            )
    named = {file for path in found for record in found[path] for file in files_named(record, path)}
    named |= {path.resolve() for path, records in found.items() if records and is_its_schema(records[0])}
    return {path: records for path, records in found.items() if path.resolve() not in named}


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        children = sorted(folder.iterdir(), key=lambda child: child.name)
    except OSError as error:
        raise SetupError(
            f"cannot list the folder: {error.strerror}", "Check its permissions.", folder
        ) from None
    for child in children:
        if child.name.startswith(_HIDDEN_OR_LOCK) or child.name in _CONFIG_FILES:
            continue
        if child.is_dir():
            yield from _walk(child, visited)
        elif _looks_like_data(child):
            yield child


def _looks_like_data(file: Path) -> bool:
    # Notepad saves goldens.csv as goldens.csv.txt.
    suffix = Path(file.name.lower().removesuffix(".txt")).suffix
    return suffix in READERS or suffix in _UNREADABLE_DATA


def _reader_for(path: Path) -> Reader:
    if reader := READERS.get(path.suffix.lower()):
        return reader
    raise SetupError(
        "goldens cannot be read from this kind of file",
        f"Save it as one of {_SUFFIXES}, or move it out of the goldens.",
        path,
    )
