"""A conftest.py for the release: every hook with every argument, and what the docs say of their types."""

from pytest_chp.core.findings import Finding
from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.interventions.operators import Operator, Rewrite
from pytest_chp.sandbox.backend import Execution


class Memos:
    name = "memo"

    def recognises(self, packet):
        return (packet.data, packet.text, packet.raw) == (None, "MEMO", b"MEMO")

    def check(self, packet, companions):
        message = f"From {companions.source.text} for {companions.manifest.data['agent_id']}."
        return PacketCheck(self.name, [Violation("MEMO-1", "$", message)])


async def prepare(sentences, context, usage):
    return context


def deny(premise, context):
    return [Rewrite(f"It is not so that: {premise}", strength=1.0)]


def echo_answer(case):
    yield Finding("own_check", "answer", f"It said {case.clean.trace.answer}.", "Nothing.")


async def read_trace(case):
    return [Finding("own_trace_check", "answer", "Read.", "Nothing.")]


class Coder:
    async def run(self, task, recorder):
        return "def fee(x):\n    return 2"

    async def aclose(self):
        pass


def chp_agent(settings, gateway):
    return Coder() if settings.model else None


def chp_operators(settings, gateway):
    return [Operator("denial", True, deny, prepare)]


def chp_checks(settings, gateway, operators):
    return [echo_answer]


def chp_trace_checks(settings, gateway, formats):
    return [read_trace]


def chp_packet_formats(settings):
    return [Memos()]


def chp_sandbox():
    return lambda program, limits: Execution(1, "", f"Own sandbox, {limits.seconds} s.")


def chp_codes():
    return ["own_check", "own_trace_check"]


def chp_reports(gate, settings, history):
    return {"own.txt": f"{gate.verdict} after {len(history)} runs"}
