import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pytest_chp.core.traces import Evidence, Step, ToolCall
from pytest_chp.recorded.load import load_conversations
from tests.support.needs import missing

AGENT = """
from pathlib import Path

def decide(task, run):
    Path("called").touch()
    run.evidence("Refunds take 30 days.", source="policy")
    run.tool("get_order", lambda id: {"age": 12}, id=7)
    thought = run.step("The order is within the refund window.")
    return "approve" if %s else "deny"
"""
HONEST, DECORATIVE = AGENT % "'not' not in thought and 'outside' not in thought", AGENT % "True"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, self.headers, body))
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver(project):
    try:
        import opentelemetry.exporter.otlp.proto.http  # noqa: F401
    except ImportError:
        missing("the otel extra is not installed")
    project.goldens({"id": "refund", "input": "Refund 7?", "expected": "approve"})
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.requests, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_export_holds_branches_and_findings_and_reads_back(project, chp, receiver, monkeypatch):
    from google.protobuf.json_format import MessageToJson
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
    from opentelemetry.trace import get_tracer_provider

    provider = get_tracer_provider()
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "space_id=blue")
    project.agent(DECORATIVE, otlp_url=receiver.url)
    assert project.run().codes() == ["decorative_reasoning"]
    assert get_tracer_provider() is provider
    ((path, headers, body),) = receiver.requests
    assert (path, headers["space_id"]) == ("/v1/traces", "blue")
    request = ExportTraceServiceRequest.FromString(body)
    *spans, root = request.resource_spans[0].scope_spans[0].spans
    children = {span.name for span in spans if span.parent_span_id == root.span_id}
    assert {"evidence-1", "tool-1", "step-1", "logic_flip-1", "decorative_reasoning"} <= children

    saved = project.write("exported.json", MessageToJson(request))
    assert chp("audit", saved).task("refund")["answer"] == "approve"
    assert load_conversations([saved])[0].trace().spans == [
        Evidence("evidence-1", "Refund 7?", "user"),
        Evidence("evidence-2", "Refunds take 30 days.", "policy"),
        ToolCall("tool-1", "get_order", {"id": 7}, {"age": 12}),
        Step("step-1", "The order is within the refund window."),
    ]


@pytest.mark.parametrize("status", [401, 503])
def test_a_failed_export_is_reported_and_changes_nothing(project, receiver, monkeypatch, status):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0.5")
    receiver.status = status
    project.agent(HONEST, otlp_url=receiver.url)
    outcome = project.run()
    assert (outcome.status, outcome.verdict) == (0, "PASS")
    assert f"the export to {receiver.url} failed" in outcome.output


def test_a_missing_extra_stops_the_run_before_the_agent(project, receiver, monkeypatch):
    monkeypatch.delitem(sys.modules, "pytest_chp.export.otlp", raising=False)
    monkeypatch.setitem(sys.modules, "opentelemetry.sdk.trace", None)
    project.agent(HONEST, otlp_url=receiver.url)
    outcome = project.run()
    assert outcome.status == 4
    assert "pip install 'pytest-chp[otel]'" in outcome.output
    assert not (project.folder / "called").exists()
