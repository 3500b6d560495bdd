"""`chp sandbox`: code and patches, outside the gate."""

import json
import os
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pytest_chp.cli.plugins import load_plugins
from pytest_chp.core.code_answers import SandboxSpec
from pytest_chp.core.errors import SetupError
from pytest_chp.core.traces import Trace
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry
from pytest_chp.goldens.documents import read_jsonl
from pytest_chp.goldens.proposals import read_check, read_sandbox
from pytest_chp.report.display import shown
from pytest_chp.sandbox.backend import Sandbox
from pytest_chp.sandbox.examination import examine
from pytest_chp.sandbox.examiner import Examiner

_LINE_LIMIT = 2000


def configure(parser: ArgumentParser) -> None:
    summary = "scan and run Python files in the sandbox; the exit status is 1 if one fails"
    verbs = parser.add_subparsers(metavar="VERB", required=True)
    check = verbs.add_parser("check", help=summary, description=summary)
    check.add_argument("files", nargs="+", metavar="FILE", type=Path)
    check.add_argument("--check", action="append", default=[], help="such as 'add(1, 2) == 3'; repeatable")
    check.add_argument("--no-stress", action="store_true", help="skip the empty, large and odd inputs")
    check.set_defaults(examine=_check)
    summary = "judge many answers, code or patches, and print a line of JSON for each"
    batch = verbs.add_parser("batch", help=summary, description=summary)
    batch.add_argument("file", metavar="FILE", type=Path, help="JSON lines of {id, answer, sandbox}")
    batch.set_defaults(examine=_batch)


def run(arguments: Namespace) -> int:
    return int(arguments.examine(arguments))


def _check(arguments: Namespace) -> bool:
    checks = tuple(read_check(Entry("--check", text)) for text in arguments.check)
    sources = {path: read_text(path) for path in arguments.files}
    sandbox = _back_end()
    failed = False
    for path, code in sources.items():
        stages = examine(code, SandboxSpec(checks, not arguments.no_stress), sandbox)
        failed |= bool(stages[-1].failures)
        passed = "passed" if checks else "loaded; no --check was given"
        print(f"{path}: {'FAILED' if stages[-1].failures else passed}")
        for stage in stages:
            for line in [*stage.output.splitlines(), *stage.failures]:
                print(f"  {stage.name}: {shown(line, _LINE_LIMIT)}")
    return failed


def _batch(arguments: Namespace) -> bool:
    path = arguments.file
    jobs = [_job(Entry("the line", record, path, record.line)) for record in read_jsonl(path)]
    if not jobs:
        raise SetupError("the batch is empty", "Give each answer a line: {id, answer, sandbox}.", path)
    examiner = Examiner(_back_end())

    def judge(job: tuple[str, Trace, SandboxSpec]) -> dict[str, object]:
        id, trace, spec = job
        stages = examiner.examine(trace, spec)
        failures = stages[-1].failures if stages else [f"The answer holds no {spec.wants}"]
        output = {stage.name: stage.output for stage in stages}
        warnings = [f"{each.message} {each.fix}" for stage in stages for each in stage.warnings]
        return {
            "id": id,
            "passed": not failures,
            "failures": failures,
            "warnings": warnings,
            "output": output,
        }

    # All are judged before any is printed, so that an error leaves no half of a result.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(judge, jobs))
    print(*map(json.dumps, results), sep="\n")
    return not all(result["passed"] for result in results)


def _job(entry: Entry) -> tuple[str, Trace, SandboxSpec]:
    entry.require("answer", "sandbox")
    members = Entry("", entry.value, entry.path, entry.line).members(("id", "answer", "sandbox"))
    id = members["id"].trimmed() if "id" in members else str(entry.line)
    answer = "" if members["answer"].is_blank() else members["answer"].text()
    return id, Trace(answer=answer), read_sandbox(members["sandbox"])


def _back_end() -> Sandbox:
    _, extensions = load_plugins()
    sandbox: Sandbox = extensions.first("chp_sandbox")
    return sandbox
