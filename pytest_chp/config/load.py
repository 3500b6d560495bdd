"""Merging flags, config files and defaults into the settings of a run."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from pytest_chp.config.aliases import DEFAULT_ALIASES_FILE, Alias, read_aliases
from pytest_chp.config.keys import (
    CONCURRENCY_BY_TIER,
    RUN_CAP_BY_TIER,
    config_keys,
    flag_keys,
    read_path,
    refuse_api_key,
)
from pytest_chp.config.root import find_root
from pytest_chp.config.settings import PORT, Budgets, Flags, ServiceSpec, Settings, Thresholds
from pytest_chp.config.thresholds import read_thresholds
from pytest_chp.core.errors import SetupError
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry, describe

_SERVICE_KEYS = [field.name for field in fields(ServiceSpec)]


def load_settings(flags: Flags, root: Path, cwd: Path, extra_codes: Iterable[str] = ()) -> Settings:
    """`root` is pytest's rootdir. `extra_codes` are the finding codes that plugins add."""
    settings = merge_settings(flags, root, cwd, extra_codes)
    require_agent(settings, cwd)
    return settings


def require_agent(settings: Settings, cwd: Path) -> None:
    if not settings.agent_kind:
        raise _no_agent(settings.config_path, [cwd / "evals", settings.root / "evals"])


def load_project(cwd: Path, config: str | Path | None = None) -> Settings:
    """The settings for a `chp` command, which needs no agent and loads no plugin."""
    return merge_settings(Flags(config=None if config is None else str(config)), find_root(cwd), cwd, None)


def merge_settings(flags: Flags, root: Path, cwd: Path, extra_codes: Iterable[str] | None) -> Settings:
    evals_folders = [cwd / "evals", root / "evals"]
    config_path = _find_config(flags, cwd, evals_folders)
    beside_config = [config_path.parent] if config_path else []
    folders = beside_config or evals_folders

    values = _under_flags(config_path, flags, cwd)
    values.setdefault("recording", _home(folders) / "recording.jsonl")
    values.setdefault("goldens", (_default_goldens(beside_config + evals_folders),))
    values.setdefault("report_dir", root / "reports")
    tier = values.get("tier", "pr")
    values.setdefault("concurrency", CONCURRENCY_BY_TIER[tier])
    values["budgets"] = Budgets(**{"run_cap_usd": RUN_CAP_BY_TIER[tier], **values.get("budgets", {})})
    thresholds_path = _find_yaml("thresholds", folders)
    values["thresholds"] = _thresholds(thresholds_path, values.pop("min_pass_rate", None), extra_codes)
    values["waivers_path"] = _waivers_path(folders)
    if aliases_path := _find_yaml("aliases", folders):
        values["aliases"] = read_aliases(read_document(aliases_path))
    settings = Settings(
        root=root, config_path=config_path, strict=flags.strict, report_only=flags.report_only, **values
    )
    _require_repeatable(settings)
    return settings


def _require_repeatable(settings: Settings) -> None:
    if (settings.min_passes or 0) > settings.repeat:
        problem = f"min_passes is {settings.min_passes}, and each task is evaluated {settings.repeat} time(s)"
        raise _refusal(settings.config_path, "min_passes", problem, "Lower it, or raise `repeat`.")
    if settings.repeat > 1 and settings.is_called_once:
        problem = "repeat would post each golden again to a service that already runs"
        raise _refusal(settings.config_path, "repeat", problem, "Set `safe_to_rerun: true`, if it is.")


def _refusal(config_path: Path | None, key: str, problem: str, remedy: str) -> SetupError:
    entry = read_document(config_path).members().get(key) if config_path else None
    return entry.error(problem, remedy) if entry else SetupError(problem, remedy)


def _under_flags(config_path: Path | None, flags: Flags, cwd: Path) -> dict[str, Any]:
    values = _read_config(config_path) if config_path else {}
    if (flags.agent, flags.command, flags.url, flags.model) != (None, None, None, None):
        named = ("agent", "command", "serve", *(_SERVICE_KEYS if flags.url is None else ()))
        values = {key: value for key, value in values.items() if key not in named}
    values = values | _read_flags(flags, cwd) | {"record": flags.record, "offline": flags.offline}
    if "agent" in values and (command := values.get("command")):
        raise SetupError("both an agent and a command are named", "Keep one.", command.path, command.line)
    keys = [key for key in _SERVICE_KEYS if key != "safe_to_rerun" or "command" not in values]
    if service := {key: values.pop(key) for key in keys if key in values}:
        values["service"] = _service(service, values, config_path)
    if flags.record and flags.offline:
        raise SetupError("--chp-record needs the model, and --chp-offline calls none", "Keep one.")
    if flags.no_cache:
        values["cache"] = False
    if flags.offline:
        values["otlp_url"] = None
    return values


def _service(keys: dict[str, Any], others: Mapping[str, Any], config_path: Path | None) -> ServiceSpec:
    refusal = partial(_refusal, config_path)
    if "url" not in keys:
        first = next(iter(keys))
        raise refusal(first, f"{first} needs a url", f"Add one, as in 'url: http://127.0.0.1:{PORT}/ask'.")
    if rival := next((key for key in ("agent", "command") if key in others), None):
        raise refusal(rival, f"both a url and {rival} are named", "Keep one. `serve` starts a service.")
    service = ServiceSpec(**keys)
    if PORT in service.url and not service.serve:
        raise refusal("url", f"url holds {PORT}, and no service is started", "Add `serve`, or give the port.")
    if service.serve and PORT not in service.url and any(PORT in word for word in service.serve.arguments):
        raise refusal("url", f"serve holds {PORT}, and url does not", f"Write {PORT} for the port in both.")
    return service


def load_aliases(own: Mapping[str, Alias]) -> dict[str, Alias]:
    """The default aliases, which only the nightly tier pays to read, under a project's own."""
    return {**read_aliases(read_document(DEFAULT_ALIASES_FILE)), **own}


def find_report_dir(flags: Flags, root: Path, cwd: Path) -> Path:
    """Works on a broken config too, since an earlier run's reports must go even then."""
    return find_path("report_dir", flags, root, cwd) or root / "reports"


def find_path(key: str, flags: Flags, root: Path, cwd: Path) -> Path | None:
    """One setting as a path, whatever is wrong with the others."""
    with suppress(SetupError):
        if typed := getattr(flags, key):
            return read_path(Entry(key, typed), cwd)
        config_path = _find_config(flags, cwd, [cwd / "evals", root / "evals"])
        if config_path and (entry := _salvage(key, config_path)):
            return read_path(entry, config_path.parent)
    return None


def _salvage(key: str, path: Path) -> Entry | None:
    try:
        return read_document(path).members().get(key)
    except SetupError:
        setting = re.search(rf"^{key} *: *([^#\n]+)", read_text(path), re.MULTILINE)
        return Entry(key, setting[1].strip().strip("'\"")) if setting else None


def _find_config(flags: Flags, cwd: Path, evals_folders: Sequence[Path]) -> Path | None:
    if flags.config is None:
        return _find_yaml("chp", evals_folders)
    path = read_path(Entry("--chp-config", flags.config), cwd)
    if path.is_dir() or not path.exists():
        raise SetupError(
            "there is no config file here", "Give --chp-config=PATH the path of a YAML file.", path
        )
    return path


def _find_yaml(stem: str, folders: Sequence[Path]) -> Path | None:
    for folder in folders:
        path, misspelt = folder / f"{stem}.yaml", folder / f"{stem}.yml"
        if path.exists() or path.is_symlink():
            return path
        if misspelt.exists():
            raise SetupError("this file would not be read", f"Rename it to {path.name}.", misspelt)
    return None


def _thresholds(path: Path | None, pass_rate: float | None, extra_codes: Iterable[str] | None) -> Thresholds:
    """`pass_rate` is the config's, which may hold that key too."""
    if path is None:
        return Thresholds(min_pass_rate=pass_rate)
    document = read_document(path)
    thresholds = read_thresholds(document, extra_codes)
    if pass_rate is None:
        return thresholds
    if thresholds.min_pass_rate not in (None, pass_rate):
        raise document.members()["min_pass_rate"].error(
            f"min_pass_rate is {thresholds.min_pass_rate:g} here and {pass_rate:g} in the config", "Keep one."
        )
    return replace(thresholds, min_pass_rate=pass_rate)


def _waivers_path(folders: Sequence[Path]) -> Path:
    return _find_yaml("waivers", folders) or _home(folders) / "waivers.yaml"


def _home(folders: Sequence[Path]) -> Path:
    return next((folder for folder in folders if folder.is_dir()), folders[-1])


def _default_goldens(folders: Sequence[Path]) -> Path:
    candidates = [folder / "goldens" for folder in folders]
    return next((path for path in candidates if path.exists()), candidates[0])


def read_document(path: Path) -> Entry:
    from pytest_chp.files.yaml_parser import parse_yaml

    document, *others = parse_yaml(read_text(path), path) or [None]
    if others:
        line = getattr(others[0], "line", None)
        raise SetupError(
            "the file holds several YAML documents", "Remove the '---' between them.", path, line
        )
    if not isinstance(document, dict | None):
        # Text is not shown: it may be a key, from a file that was named by mistake.
        found = "plain text" if isinstance(document, str) else describe(document)
        raise SetupError(
            f"the file must be a mapping, found {found}", "Write 'key: value', with the space.", path, 1
        )
    return Entry("", document, path, 1)


def _read_config(path: Path) -> dict[str, Any]:
    document = read_document(path)
    refuse_api_key(document)
    return document.read_members(config_keys(path.parent))


def _read_flags(flags: Flags, cwd: Path) -> dict[str, Any]:
    return {
        key: read(Entry(f"--chp-{key.replace('_', '-')}", typed))
        for key, read in flag_keys(cwd).items()
        if (typed := getattr(flags, key, None)) is not None
    }


def _no_agent(config_path: Path | None, evals_folders: Sequence[Path]) -> SetupError:
    problem = "no agent or model is named"
    if config_path is None:
        problem += f", and there is no chp.yaml in {' or '.join(dict.fromkeys(map(str, evals_folders)))}"
    return SetupError(
        problem,
        "Pass --chp-agent=FILE.py:NAME or --chp-agent=MODULE:NAME, --chp-command=CMD, --chp-url=URL, or "
        "--chp-model=NAME with --chp-base-url=URL, or set 'agent', 'command', 'serve' or 'model' in "
        f"{config_path or 'evals/chp.yaml'}.",
        config_path,
    )
