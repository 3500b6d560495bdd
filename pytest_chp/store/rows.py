"""A run taken apart into the rows of the tables, and put together again."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC
from typing import Any

import msgspec
from msgspec.structs import replace

from pytest_chp.privacy.records import RecordScrubber
from pytest_chp.store.database import Row
from pytest_chp.store.records import RunRecord, RunSummary
from pytest_chp.store.schema import BRANCHES, EVIDENCE, EVIDENCE_USES, FINDINGS, RUNS, TASKS, TRACES

_CLEAN = -1
"""In place of a branch's number."""
_THE_RUN = -1
"""In place of a task's number."""
_BANKED = {"evidence": "text", "tool": "result"}
"""By kind of span, the field that goes to the evidence bank and leaves its hash behind."""

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def rows_of(record: RunRecord, scrubber: RecordScrubber, tasks_are_scrubbed: bool) -> dict[str, list[Row]]:
    """By the name of their table."""
    info, gate, baseline = record.info, record.gate, record.policy.baseline
    rows: dict[str, list[Row]] = defaultdict(list)
    hashes: dict[str, str] = {}

    def banked(value: Any) -> str:
        content = _encode(value)
        return hashes.get(content) or hashes.setdefault(content, _hash(content))

    def add_findings(task: int, findings: list[Any]) -> None:
        rows[FINDINGS.name] += ((info.id, task, n, _encode(each)) for n, each in enumerate(findings))

    def add_trace(task: int, branch: int, trace: dict[str, Any]) -> None:
        for span in trace["spans"]:
            if field := _BANKED.get(span["type"]):
                span[field] = banked(span[field])
        rows[TRACES.name].append((info.id, task, branch, _encode(trace)))

    for number, result in enumerate(gate.tasks):
        task = (msgspec.to_builtins if tasks_are_scrubbed else scrubber.plain)(replace(result, personal=[]))
        add_findings(number, task.pop("findings"))
        if task["setup"]:
            task["setup"] = banked(task["setup"])
        if clean := task.pop("clean"):
            add_trace(number, _CLEAN, clean)
        for n, branch in enumerate(task.pop("branches")):
            add_trace(number, n, branch.pop("trace"))
            measured = _encode(branch["operator"]), branch["outcome"], branch["similarity"]
            rows[BRANCHES.name].append((info.id, number, n, *measured, _encode(branch)))
        rows[TASKS.name].append((info.id, number, _encode(task["id"]), result.verdict.value, _encode(task)))

    run = scrubber.plain(replace(record, gate=replace(gate, tasks=[])))
    add_findings(_THE_RUN, run["gate"].pop("findings"))
    run["rows"] = {table.name: len(rows[table.name]) for table in (TASKS, TRACES, BRANCHES, FINDINGS)}
    against = baseline.run_id if baseline else None
    summary = RunSummary(
        info, gate.agent, gate.verdict, gate.complete, gate.deselected, gate.metrics, against
    )
    started = info.started.astimezone(UTC).isoformat(timespec="microseconds")
    rows[RUNS.name] = [(info.id, started, info.commit, _encode(scrubber.plain(summary)), _encode(run))]
    # In one order for every writer, so that two of them cannot deadlock.
    rows[EVIDENCE.name] = sorted((digest, content) for content, digest in hashes.items())
    rows[EVIDENCE_USES.name] = [(info.id, digest) for digest, _ in rows[EVIDENCE.name]]
    return rows


def record_of(document: str, rows: Mapping[str, list[Row]]) -> RunRecord:
    """From the run's document, and the rows of its parts in the order of their keys."""
    run = json.loads(document)
    # A BLOCK that lost its finding would read as a PASS.
    for table, count in run.pop("rows").items():
        if len(rows[table]) != count:
            raise ValueError(f"it had {count} {table}, and has {len(rows[table])}")
    bank = dict[str, str](rows[EVIDENCE.name])
    for digest, content in bank.items():
        if _hash(content) != digest:
            raise ValueError(f"evidence {digest[:12]} does not match its hash")

    tasks = [json.loads(row[-1]) | {"branches": [], "findings": []} for row in rows[TASKS.name]]
    for each in tasks:
        if each.get("setup"):
            each["setup"] = _from_bank(each["setup"], bank)
    run["gate"] |= {"tasks": tasks, "findings": []}
    for _, task, *_, branch in rows[BRANCHES.name]:
        tasks[task]["branches"].append(json.loads(branch))
    for _, task, _, finding in rows[FINDINGS.name]:
        (run["gate"] if task == _THE_RUN else tasks[task])["findings"].append(json.loads(finding))
    for _, task, branch, text in rows[TRACES.name]:
        trace = json.loads(text)
        for span in trace["spans"]:
            if field := _BANKED.get(span["type"]):
                span[field] = _from_bank(span[field], bank)
        if branch == _CLEAN:
            tasks[task]["clean"] = trace
        else:
            tasks[task]["branches"][branch]["trace"] = trace
    return msgspec.convert(run, RunRecord)


def _from_bank(digest: str, bank: Mapping[str, str]) -> Any:
    if digest not in bank:
        raise ValueError(f"evidence {digest[:12]} is missing")
    return json.loads(bank[digest])


def _hash(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()
