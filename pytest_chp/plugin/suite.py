"""The goldens of this run, and the names that pytest knows them by."""

import dataclasses
import os
import re
import shlex
from pathlib import Path

import pytest

from pytest_chp.config.settings import Flags, Settings
from pytest_chp.core.tasks import Golden
from pytest_chp.goldens.load import READERS, find_golden_files, load_goldens

_UNSAFE_IN_NODE_ID = re.compile(r"::|^:|:$|[%\[\]\x00-\x1f\x7f\ud800-\udfff]")


class Suite:
    def __init__(
        self, config: pytest.Config, settings: Settings, flags: Flags, test_files: list[Path]
    ) -> None:
        self.test_files = test_files
        """Those whose tests use the `chp` fixture."""
        self._root, self._cwd = config.rootpath, config.invocation_params.dir
        named = self._named_paths(config)
        self.sources = self._sources(
            settings, flags, [path for path in named.values() if path.suffix != ".py"]
        )
        files = list(dict.fromkeys(_absolute(file) for file in find_golden_files(self.sources)))
        self.files: dict[Path, list[Golden]] = {file: [] for file in files}
        self.nightly_only: list[str] = []
        goldens = self.goldens = load_goldens(files)
        self.ids = tuple(golden.task.id for golden in goldens)
        """Those of the other tier too."""
        for golden in goldens:
            if golden.tier == "nightly" and settings.tier != "nightly":
                self.nightly_only.append(golden.task.id)
            else:
                self.files[_absolute(golden.path)].append(golden)
        self._file_ids = {file: Path(os.path.relpath(file, self._root)).as_posix() for file in files}
        self.by_node_id = {
            f"{self.file_id(file)}::{item_name(golden)}": golden
            for file, goldens in self.files.items()
            for golden in goldens
        }
        self.arguments = self._arguments(named) if named else [str(file) for file in files]
        """What pytest should collect, in place of its own arguments."""
        others = {name: path for name, path in named.items() if self._may_hold_tests(path)}
        self.test_paths = list(others)
        apart = [name for name, path in others.items() if not any(f.is_relative_to(path) for f in files)]
        self.test_arguments = apart if apart == self.test_paths else []
        """Collected only to be counted. Not where goldens lie among them, which pytest would find twice."""
        self.checked_arguments = self._checked_arguments(named)
        self.names_some_tests = bool(named and test_files)
        self._command = shlex.join(["pytest", "--chp-eval", *_repeat(flags), *_same_project(config, files)])

    def file_id(self, file: Path) -> str:
        return self._file_ids[file]

    def rerun_command(self, golden: Golden) -> str:
        inside = golden.path.is_relative_to(self._cwd)
        path = golden.path.relative_to(self._cwd) if inside else golden.path
        return f"{self._command} {shlex.quote(f'{path.as_posix()}::{item_name(golden)}')}"

    def _checked_arguments(self, named: dict[str, Path]) -> list[str]:
        if not named:
            return [str(file) for file in self.test_files]
        left = {name: path for name, path in named.items() if name not in self.test_arguments}
        return [
            name if file == path else str(file)
            for name, path in left.items()
            for file in self.test_files
            if file.is_relative_to(path)
        ]

    def _may_hold_tests(self, path: Path) -> bool:
        if path.suffix == ".py":
            return path.name != "conftest.py" and path.is_file()
        return path.is_dir() and not any(path.is_relative_to(source) for source in self.sources)

    def _named_paths(self, config: pytest.Config) -> dict[str, Path]:
        """By argument, as it was typed."""
        typed = config.args if config.args_source is pytest.Config.ArgsSource.ARGS else []
        return {argument: _absolute(self._cwd / argument.partition("::")[0]) for argument in typed}

    def _sources(self, settings: Settings, flags: Flags, named: list[Path]) -> list[Path]:
        """A data file named on the command line is taken as goldens, wherever it lies."""
        files = [path for path in named if path.suffix.lower() in READERS and path.is_file()]
        configured = [_absolute(path) for path in settings.goldens]
        is_default = [path.name for path in configured] == ["goldens"]
        if (files or (self.test_files and is_default)) and not flags.goldens:
            configured = [path for path in configured if path.exists()]
        others = [file for file in files if not any(file.is_relative_to(path) for path in configured)]
        return others if others and len(others) == len(named) else configured + others

    def _arguments(self, named: dict[str, Path]) -> list[str]:
        arguments = []
        for argument, path in named.items():
            if path in self.files or not path.exists():
                arguments.append(argument)
            else:
                arguments += [str(file) for file in self.files if file.is_relative_to(path)]
        return arguments


def item_name(golden: Golden) -> str:
    """The task's id, escaped where pytest could not take it back as an argument."""
    return _UNSAFE_IN_NODE_ID.sub(lambda m: "".join(f"%{ord(c):02X}" for c in m[0]), golden.task.id)


def _absolute(path: Path) -> Path:
    # Not resolve(): pytest keeps symbolic links as they were typed.
    return Path(os.path.abspath(path))


def _same_project(config: pytest.Config, files: list[Path]) -> list[str]:
    """A rerun names a path, from which pytest could work out another rootdir, config file and conftest."""
    options = []
    outside = not all(file.is_relative_to(config.rootpath) for file in files)
    if config.inipath and (outside or config.option.inifilename):
        options.append(f"--config-file={os.path.relpath(config.inipath, config.invocation_params.dir)}")
    if outside or config.option.rootdir:
        options.append(f"--rootdir={os.path.relpath(config.rootpath, config.invocation_params.dir)}")
    if outside and (conftest := config.rootpath / "conftest.py").is_file():
        # It selects no task, but pytest loads only the conftests above the paths that it is given.
        options.append(os.path.relpath(conftest, config.invocation_params.dir))
    return options


def _repeat(flags: Flags) -> list[str]:
    whole = dataclasses.replace(flags, limit=None, shard=None)
    given = {name: value for name, value in dataclasses.asdict(whole).items() if value}
    return [
        f"--chp-{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in given.items()
    ]
