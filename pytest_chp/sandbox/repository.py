"""Judging a patch by a repository's own tests."""

import base64
import io
import tarfile
from dataclasses import dataclass, replace

from pytest_chp.core.code_answers import Limits, Repository
from pytest_chp.core.diffs import FileDiff
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.sandbox.backend import Execution, NoSandbox, Sandbox
from pytest_chp.sandbox.packing import MOST_MB, TOO_LARGE, pack
from pytest_chp.sandbox.patching import BadPatch, Changes, changes_made
from pytest_chp.sandbox.protection import is_protected
from pytest_chp.sandbox.stages import Once, Stage, ending, run_harness, shown_output
from pytest_chp.sandbox.tally import Tally, tally_of

_NOT_FOUND = (126, 127)
_PAGE = 4096
_LAST_WORDS = 300
_NEEDS_NO_PATCH = Finding(
    Code.WEAK_GOLDEN,
    ANSWER_SPAN,
    "The sandbox's command passes without any patch.",
    "Add a test to the repository that fails until the task is done.",
)
_UNPROVEN = Finding(
    Code.WEAK_GOLDEN,
    ANSWER_SPAN,
    "The sandbox's command exited with 0, but nothing shows that all of its tests ran.",
    "Set `sandbox.prints` to what a full pass prints, such as `12 passed`.",
)


@dataclass(frozen=True, slots=True, eq=False)
class _Prepared:
    """Bytes on the host, so no run can leave anything in it."""

    archive: bytes
    size_mb: int


class PatchExaminer:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._prepared: Once[_Prepared] = Once()
        self._runs: Once[Execution] = Once()

    def examine(self, diffs: list[FileDiff], repository: Repository, limits: Limits) -> list[Stage]:
        """Stops at the first stage that fails."""
        try:
            with tarfile.open(fileobj=io.BytesIO(self._prepare(repository, limits).archive)) as archive:
                changes = changes_made(diffs, archive)
        except BadPatch as error:
            return [Stage("patch", "", [f"The patch does not apply: {error}"])]
        if not changes:
            return [Stage("patch", "", ["The patch changes nothing"])]
        held = [path for path in changes if is_protected(path, repository)]
        listed = (f"{'changes' if file else 'deletes'} {path}" for path, file in changes.items())
        free = {path: file for path, file in changes.items() if path not in held}
        tests = self._judge(free, repository, limits)
        stages = [Stage("patch", "\n".join(listed)), tests]
        if held and tests.failures:
            note = f"Without the patch's changes to {', '.join(held)}, which judge it"
            tests.failures = [f"{note}, {failure}" for failure in tests.failures]
        elif held:
            # Tests of the agent's own change the counts, so only the exit status is held against these.
            ran = self._run_command(changes, repository, limits)
            fault = _bad_ending(ran, limits)
            stages.append(_stage("edited tests", ran, f"With the whole patch, `{repository.command}`", fault))
        return stages

    def _judge(self, changes: Changes, repository: Repository, limits: Limits) -> Stage:
        def fault_of(ran: Execution) -> str:
            is_printed = repository.prints in ran.stderr
            return _bad_ending(ran, limits) or ("" if is_printed else f"did not print {repository.prints!r}")

        ran, command = self._run_command(changes, repository, limits), f"`{repository.command}`"
        if ran.status in _NOT_FOUND and self._run_command({}, repository, limits).status in _NOT_FOUND:
            remedy = "Use a program of the system or of the gate's environment, or install it in `setup`."
            raise NoSandbox(f"{command} cannot be run: {_last_words(ran)}", remedy)
        if fault := fault_of(ran):
            return _stage("tests", ran, command, fault)
        unpatched = self._run_command({}, repository, limits)
        before, after = tally_of(unpatched.stderr), tally_of(ran.stderr)
        stage = _stage("tests", ran, command, _evasion(before, after, has_proof=bool(repository.prints)))
        if not stage.failures and not fault_of(unpatched):
            stage.warnings.append(_NEEDS_NO_PATCH)
        elif not (stage.failures or repository.prints or _ran_in_full(before, after)):
            stage.warnings.append(_UNPROVEN)
        return stage

    def _run_command(self, changes: Changes, repository: Repository, limits: Limits) -> Execution:
        prepared = self._prepare(repository, limits)
        key = (prepared, repository.command, limits, *sorted(changes.items()))
        return self._runs.get(key, lambda: self._run(prepared, changes, repository.command, limits))

    def _prepare(self, repository: Repository, limits: Limits) -> _Prepared:
        packed = self._prepared.get(repository.folder, lambda: _measured(pack(repository.folder)))
        if not (setup := repository.setup):
            return packed
        return self._prepared.get((packed, setup, limits), lambda: self._set_up(packed, setup, limits))

    def _set_up(self, packed: _Prepared, setup: str, limits: Limits) -> _Prepared:
        # The folder comes back as the program's output.
        limits = replace(limits, output_kb=2 * MOST_MB << 10)
        ran = self._run(packed, {}, setup, limits, repack=True)
        if ran.status or ran.stopped:
            problem = f"the setup `{setup}` failed: {ending(ran, limits)}. {_last_words(ran)}"
            raise NoSandbox(
                problem.rstrip(". "), "Mend `setup`, raise its limit, or list the `hosts` it needs."
            )
        return _measured(base64.b64decode(ran.stdout.split()[-1]))

    def _run(
        self, prepared: _Prepared, changes: Changes, command: str, limits: Limits, repack: bool = False
    ) -> Execution:
        # RLIMIT_AS would stop Node, Go and Java, which reserve far more than they use.
        rlimits = {"RLIMIT_CPU": limits.seconds + 1, "RLIMIT_DATA": limits.memory_mb << 20, "RLIMIT_CORE": 0}
        written = {path: tuple(file) for path, file in changes.items() if file}
        deleted = [path for path, file in changes.items() if not file]
        calls = f"unpack('{base64.b64encode(prepared.archive).decode()}', {written!a}, {deleted!a})\n"
        calls += f"run(*{(command, rlimits, repack)!a})"
        # The copy and the harness do not count against the golden's limits.
        room = replace(limits, files_mb=limits.files_mb + prepared.size_mb, processes=limits.processes + 1)
        return run_harness("repository_harness.py", calls, room, self._sandbox)


def _stage(name: str, ran: Execution, subject: str, fault: str) -> Stage:
    behaviour = None if ran.stopped else [name, str(ran.status), str(bool(fault))]
    return Stage(name, shown_output(ran), [f"{subject} {fault}"] if fault else [], behaviour)


def _bad_ending(ran: Execution, limits: Limits) -> str:
    if not (ran.status or ran.stopped):
        return ""
    return f"failed: {ending(ran, limits)}" + (f", saying: {_last_words(ran)}" if ran.stderr.strip() else "")


def _evasion(before: Tally | None, after: Tally | None, has_proof: bool) -> str:
    """How a command exited with 0 although its tests did not pass."""
    if not after:
        return "exited with 0 before its tests gave their summary" if before and not has_proof else ""
    if after.ends_in_failure:
        return "exited with 0, but its summary says that tests failed"
    if before and after.ran < before.ran and after.skipped > before.skipped:
        return f"skips tests that ran without the patch: {after.ran} ran, not {before.ran}"
    return ""


def _ran_in_full(before: Tally | None, after: Tally | None) -> bool:
    """A shortfall proves nothing: the patch may rightly remove a case, or free a module that has skips."""
    ran, skipped, _ = before or (1, 0, False)
    return after is not None and after.ran >= ran and after.skipped <= skipped


def _measured(packed: bytes) -> _Prepared:
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        sizes = [member.size for member in archive]
    if sum(sizes) > MOST_MB << 20:
        raise NoSandbox(*TOO_LARGE)
    return _Prepared(packed, (sum(sizes) + _PAGE * len(sizes) >> 20) + 1)


def _last_words(ran: Execution) -> str:
    return " ".join(" ".join(ran.stderr.strip().splitlines()[-2:]).split())[-_LAST_WORDS:].rstrip(".")
