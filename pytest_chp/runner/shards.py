"""One suite over several machines: each shard's share, the file that it leaves, and putting them together."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.core.results import GateResult
from pytest_chp.gate.decision import Shard
from pytest_chp.gate.policy import Policy
from pytest_chp.models.cache import cache_key
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner.replay import replay
from pytest_chp.store.bundles import read_bundle, write_bundle
from pytest_chp.store.records import RunRecord

_FILES = "shard-*-of-*.zip"
_MOST_NAMED = 10
_FIX = "Run each shard to its end, on one commit and with the same options, and give `chp merge` each once."


def share(selected: Iterable[str], index: int, count: int) -> set[str]:
    """Dealt in the order of the ids' hashes, so neither the goldens' order nor a pattern in it matters."""
    return set(sorted(selected, key=cache_key)[index - 1 :: count])


def describe_shard(settings: Settings, selected: Sequence[str], files: Iterable[Path]) -> Shard | None:
    """No digest holds a folder or a server's address, which differ from machine to machine."""
    if settings.shard is None:
        return None
    source = _content(settings.agent.base / settings.agent.target) if settings.agent else None
    agent = [settings.agent_name, source, settings.model, settings.system, settings.model_params]
    checks: list[object] = [settings.judge, settings.rewriter, settings.tools, settings.decision]
    checks += [settings.steps_from, settings.packets, settings.budgets, settings.aliases]
    checks += [settings.irrelevant, settings.skip, settings.repeat, settings.min_passes]
    goldens = sorted(_content(file) or "" for file in files)
    digests = {"goldens": goldens, "agent": agent, "config": checks}
    plain = msgspec.to_builtins(digests, str_keys=True, enc_hook=str)
    return Shard(*settings.shard, tuple(selected), {name: cache_key(each) for name, each in plain.items()})


def remove_stale_shards(folder: Path, typed: str | None) -> None:
    """`typed` is the flag's value. The other shards of the same N stay, so that they can share a folder."""
    index, _, count = (part.strip().lstrip("0") for part in (typed or "").partition("/"))
    with suppress(OSError):
        for path in folder.glob(_FILES):
            if path.name == _file_name(index, count) or not path.match(_file_name("*", count)):
                path.unlink(missing_ok=True)


def write_shard(record: RunRecord, folder: Path, redactor: Redactor) -> list[str]:
    """Scrubbed as the store would, since the file travels. Returns what went wrong."""
    attempt, shard = record.attempt, _shard(record)
    secrets, scrubber = redactor.secrets(), redactor.for_records()
    plain = scrubber.plain(msgspec.structs.replace(record.gate, tasks=[]))
    plain["tasks"] = [scrubber.plain(task) for task in record.gate.tasks]
    stopped = attempt.stopped and (secrets.text(attempt.stopped[0]), secrets.text(attempt.stopped[1]))
    scrubbed = RunRecord(
        record.info,
        replace(attempt, agent=secrets.text(attempt.agent), stopped=stopped),
        msgspec.convert(scrubber.plain(record.policy), Policy),
        msgspec.convert(plain, GateResult),
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_bundle(scrubbed, folder / _file_name(shard.index, shard.count))
    except (OSError, SetupError) as error:
        return [f"the shard's file could not be written: {error}"]
    return []


def merge(paths: Sequence[Path]) -> RunRecord:
    """The whole run, judged. Whatever is wrong with a shard makes it an incomplete one."""
    found, problems = _read_shards(paths)
    # The shards that most agree with are taken to be right.
    votes = Counter(tuple(_identity(record).values()) for record in found)
    first = max(found, key=lambda record: votes[tuple(_identity(record).values())])
    whole, wanted = _shard(first), _identity(first)
    kept: dict[int, RunRecord] = {}
    for record in found:
        shard = _shard(record)
        if other := [name for name, value in _identity(record).items() if value != wanted[name]]:
            problems.append(f"Shard {shard} differs from shard {whole} in: {', '.join(other)}.")
        elif kept.setdefault(shard.index, record) is not record:
            problems.append(f"Shard {shard} is repeated.")
        elif not record.gate.complete:
            reason = record.attempt.stopped[0] if record.attempt.stopped else "It stopped early."
            problems.append(f"Shard {shard} is incomplete. {reason}")
    given = {_shard(record).index for record in found if _shard(record).count == whole.count}
    problems += [f"Shard {n}/{whole.count} is missing." for n in range(1, whole.count + 1) if n not in given]
    return _joined(list(kept.values()), list(dict.fromkeys(problems)))


def _joined(records: list[RunRecord], problems: list[str]) -> RunRecord:
    first, selected = records[0], _shard(records[0]).selected
    results = {task.id: task for record in records for task in record.gate.tasks}
    tasks = [results.pop(id) for id in selected if id in results]
    # What is left comes of the tests that use the fixture, which the first shard runs.
    tasks += results.values()
    if len(problems) > _MOST_NAMED:
        problems = [*problems[:_MOST_NAMED], f"And {len(problems) - _MOST_NAMED:,} more."]
    stopped = (" ".join(problems), _FIX) if problems else None
    if not stopped and not any(task.clean for task in tasks):
        stopped = "Every task was skipped, or has no result.", "See the shards' own reports."
    attempt = replace(
        first.attempt,
        planned=len(selected) + len(results),
        seconds=max(record.attempt.seconds for record in records),
        stopped=stopped,
        shard=None,
    )
    # Shards may run either side of midnight, when a waiver can lapse.
    policy = max((record.policy for record in records), key=lambda policy: policy.today)
    info = msgspec.structs.replace(first.info, dirty=any(record.info.dirty for record in records))
    merged = RunRecord(info, attempt, policy, GateResult(tasks, [], {}, attempt.agent))
    merged.gate = replay(merged)
    return merged


def _read_shards(paths: Sequence[Path]) -> tuple[list[RunRecord], list[str]]:
    records, problems = [], []
    for file in (
        file for path in paths for file in (sorted(path.rglob(_FILES)) if path.is_dir() else [path])
    ):
        try:
            record = read_bundle(file)
        except SetupError as error:
            problems.append(f"{str(error).splitlines()[0]}.")
            continue
        if record.attempt.shard:
            records.append(record)
        else:
            problems.append(f"{file} is a whole run, not a shard.")
    if not records:
        raise SetupError(
            " ".join([f"there is no shard in {', '.join(map(str, paths))}.", *problems]),
            f"Name the {_FILES} files that --chp-shard=I/N writes in the report folder, or folders of them.",
        )
    return sorted(records, key=lambda record: _shard(record).index), problems


def _identity(record: RunRecord) -> dict[str, str]:
    """All that the shards of one run have in common, by the name that a mismatch is reported under."""
    shard, policy = _shard(record), record.policy
    parts = {
        "number of shards": shard.count,
        **{name: shard.digests.get(name) for name in ("goldens", "agent", "config")},
        "selection": sorted(shard.selected),
        "tier": record.info.tier,
        "thresholds": policy.thresholds,
        "baseline": policy.baseline and policy.baseline.tasks,
        "waivers": policy.waivers,
        "--chp-strict": policy.strict,
        "--chp-report-only": policy.report_only,
        "commit": record.info.commit,
    }
    return {name: json.dumps(msgspec.to_builtins(part), sort_keys=True) for name, part in parts.items()}


def _shard(record: RunRecord) -> Shard:
    assert record.attempt.shard
    return record.attempt.shard


def _file_name(index: object, count: object) -> str:
    return f"shard-{index}-of-{count}.zip"


def _content(file: Path) -> str | None:
    """Whatever line ends the checkout gave it. None for an agent that is named as a module."""
    try:
        return cache_key(file.read_text(encoding="latin-1"))
    except OSError:
        return None
