"""An optional back end: a SuperServe microVM for each run. It has never been run against the service."""

from pytest_chp.core.code_answers import Limits
from pytest_chp.sandbox.backend import Execution, NoSandbox

_PROGRAM = "/tmp/chp_program.py"
_SPARE_SECONDS = 60
# The service's own default has no Python.
_TEMPLATE = "superserve/python-3.11"


def superserve(program: str, limits: Limits, template: str | None = None) -> Execution:
    if limits.hosts:
        raise NoSandbox("the SuperServe back end cannot open `hosts`", "Remove them, or use bubblewrap.")
    try:
        from superserve import NetworkConfig, Sandbox, SandboxError, SandboxTimeoutError
    except ImportError:
        raise NoSandbox("the SuperServe SDK is missing", "pip install 'pytest-chp[superserve]'") from None
    try:
        machine = Sandbox.create(
            name="pytest-chp",
            from_template=template or _TEMPLATE,
            # The timeout only pauses a machine. This deletes one whose gate died before `kill`.
            auto_delete_seconds=_SPARE_SECONDS,
            timeout_seconds=limits.wall_seconds + _SPARE_SECONDS,
            network=NetworkConfig(deny_out=["0.0.0.0/0"]),
        )
        try:
            machine.files.write(_PROGRAM, program)
            try:
                result = machine.commands.run(
                    f"python3 -B -X utf8 {_PROGRAM}",
                    cwd="/tmp",
                    env={"PYTHONHASHSEED": "7"},
                    timeout_seconds=limits.wall_seconds,
                )
            except SandboxTimeoutError:
                return Execution(-1, "", "", "time")
        finally:
            machine.kill()
    except SandboxError as error:
        raise NoSandbox(f"SuperServe failed: {error}", "Check SUPERSERVE_API_KEY and the template.") from None
    most = limits.output_kb << 10
    stopped = "output" if result.truncated or max(len(result.stdout), len(result.stderr)) > most else None
    return Execution(result.exit_code, result.stdout[:most], result.stderr[:most], stopped)
