"""Writes the samples beside it. README.md says what it needs."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import urlopen

import scripted_model
from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from scripted_model import GUARD, QUESTION, SYSTEM, TOOLS

HERE = Path(__file__).parent
URL = scripted_model.start()
SPANS = InMemorySpanExporter()
PROVIDER = TracerProvider(resource=Resource({"service.name": "shop"}))
PROVIDER.add_span_processor(SimpleSpanProcessor(SPANS))
trace.set_tracer_provider(PROVIDER)
os.environ |= {"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": URL, "OPENAI_AGENTS_DISABLE_TRACING": "1"}


def save(name, value):
    (HERE / f"{name}.json").write_text(json.dumps(value, separators=(",", ":"), default=str) + "\n")


def save_spans(name, exporter=SPANS):
    save(name, [json.loads(span.to_json()) for span in exporter.get_finished_spans()])


def run_adk():
    from google.adk.agents import Agent
    from google.adk.models import Gemini
    from google.adk.runners import InMemoryRunner

    os.environ["GOOGLE_API_KEY"] = "none"
    model = Gemini(model="gemini-scripted", base_url=URL)
    agent = Agent(name="desk", model=model, instruction=SYSTEM, tools=[*TOOLS.values()])
    asyncio.run(InMemoryRunner(agent).run_debug(QUESTION, quiet=True))


def adk():
    os.environ["ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN"] = "1"
    run_adk()
    save_spans("adk-spans")


def adk_uncaptured():
    run_adk()
    save_spans("refused/adk-spans-without-content")


def adk_gen_ai():
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    run_adk()
    save_spans("adk-gen-ai-spans")


def gemini():
    from google import genai

    client = genai.Client(api_key="none", http_options={"base_url": URL})
    chat = client.chats.create(model="m", config={"system_instruction": SYSTEM, "tools": [*TOOLS.values()]})
    chat.send_message(QUESTION)
    save("gemini-history", [content.model_dump(mode="json") for content in chat.get_history()])
    contents = [c.model_dump(mode="json", by_alias=True, exclude_none=True) for c in chat.get_history()]
    save("gemini-request", {"systemInstruction": {"parts": [{"text": SYSTEM}]}, "contents": contents})


def bedrock():
    import boto3

    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    client = boto3.client("bedrock-runtime", "us-east-1", endpoint_url=URL, **keys)
    schema = {"json": {"type": "object", "properties": {"order_id": {"type": "string"}}}}
    messages = [{"role": "user", "content": [{"text": QUESTION}]}]
    tools = [{"toolSpec": {"name": name, "inputSchema": schema}} for name in TOOLS]
    request = {"system": [{"text": SYSTEM}], "messages": messages, "toolConfig": {"tools": tools}}
    while True:
        messages.append(client.converse(modelId="m", **request)["output"]["message"])
        if not (call := messages[-1]["content"][-1].get("toolUse")):
            return save("bedrock-request", request)
        result = {"toolUseId": call["toolUseId"], "content": [{"json": TOOLS[call["name"]](**call["input"])}]}
        messages.append({"role": "user", "content": [{"toolResult": result}]})


def run_langchain(*callbacks):
    from langchain.agents import create_agent

    agent = create_agent("openai:m", [*TOOLS.values()], system_prompt=SYSTEM)
    return agent.invoke({"messages": [("user", QUESTION)]}, {"callbacks": [*callbacks]})["messages"]


def langchain():
    from langchain_core.load import dumpd
    from langchain_core.messages import messages_to_dict

    messages = run_langchain()
    save("langchain-dicts", messages_to_dict(messages))
    save("langchain-dumpd", dumpd(messages))
    save("langchain-state", {"messages": [message.model_dump() for message in messages]})


def openinference():
    from openinference.instrumentation.langchain import LangChainInstrumentor

    LangChainInstrumentor().instrument()
    run_langchain()
    save_spans("langchain-openinference-spans")


def langsmith():
    from langchain_core.tracers import LangChainTracer
    from langsmith import Client

    client = Client(URL, api_key="none", auto_batch_tracing=False, info={}, omit_traced_runtime_info=True)
    run_langchain(LangChainTracer(client=client))
    for run in scripted_model.POSTED_RUNS.values():
        run["extra"].pop("runtime", None)  # It describes the machine.
    save("langsmith-runs", [*scripted_model.POSTED_RUNS.values()])


def langfuse():
    from langfuse import Langfuse
    from langfuse.langchain import CallbackHandler

    exporter = InMemorySpanExporter()
    client = Langfuse(public_key="none", secret_key="none", base_url=URL, span_exporter=exporter)
    run_langchain(CallbackHandler())
    client.flush()
    save_spans("langfuse-spans", exporter)
    observations = [*map(observation, exporter.get_finished_spans())]
    save("langfuse-download", {"trace": {"id": observations[0]["traceId"]}, "observations": observations})


def observation(span):
    """As Langfuse's API describes one. Its server is not run here."""
    dumped = json.loads(span.to_json())
    kind, given, returned = (
        span.attributes[f"langfuse.observation.{k}"] for k in ("type", "input", "output")
    )
    return {
        "id": dumped["context"]["span_id"][2:],
        "traceId": dumped["context"]["trace_id"][2:],
        "parentObservationId": dumped["parent_id"] and dumped["parent_id"][2:],
        "type": kind.upper(),
        "name": span.name,
        "startTime": dumped["start_time"],
        "level": "DEFAULT",
        "input": given,
        "output": json.loads(returned),
    }


def jaeger():
    from opentelemetry.exporter.zipkin.json import ZipkinExporter
    from pydantic_ai import Agent

    Agent.instrument_all()
    Agent("openai-chat:m", instructions=SYSTEM, tools=[*TOOLS.values()]).run_sync(QUESTION)
    listeners = [
        *("admin.http.", "collector.grpc-server.", "collector.http-server.", "collector.zipkin."),
        *("http-server.", "query.grpc-server.", "query.http-server."),
        *(f"processor.{name}.server-" for name in ("jaeger-binary", "jaeger-compact", "zipkin-compact")),
    ]
    hosts = {name: f"127.0.0.1:{free_port()}" for name in listeners}
    flags = [f"--{name}host-port={host}" for name, host in hosts.items()]
    server = subprocess.Popen(["jaeger-all-in-one", "--log-level=error", *flags])
    try:
        time.sleep(3)
        exporter = ZipkinExporter(
            endpoint=f"http://{hosts['collector.zipkin.']}/api/v2/spans", max_tag_value_length=10**6
        )
        exporter.export(SPANS.get_finished_spans())
        time.sleep(1)
        id = SPANS.get_finished_spans()[0].context.trace_id
        with urlopen(f"http://{hosts['query.http-server.']}/api/traces/{id:032x}") as reply:
            save("jaeger-trace", json.load(reply))
    finally:
        server.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def pydantic_ai():
    from pydantic_ai import Agent

    agent = Agent("openai-chat:m", instructions=SYSTEM, tools=[*TOOLS.values()])
    save("pydantic-ai-messages", json.loads(agent.run_sync(QUESTION).all_messages_json()))
    guard = Agent("openai-chat:m", instructions=GUARD)
    Agent.instrument_all()
    with trace.get_tracer("shop").start_as_current_span("request"):
        guard.run_sync(agent.run_sync(QUESTION).output)
    save_spans("pydantic-ai-guarded-spans")


def agents_sdk():
    from agents import Agent, Runner, function_tool, set_default_openai_api

    set_default_openai_api("chat_completions")
    agent = Agent("desk", instructions=SYSTEM, model="m", tools=[*map(function_tool, TOOLS.values())])
    save("agents-sdk-items", Runner.run_sync(agent, QUESTION).to_input_list())


def vercel():
    script = (HERE / "vercel.mjs").read_text()
    command = ["node", "--input-type=module", "-", URL, SYSTEM, QUESTION]
    printed = subprocess.run(command, input=script, text=True, stdout=subprocess.PIPE, check=True).stdout
    for name, value in json.loads(printed).items():
        save(name, value)


MAKERS = [
    adk,
    adk_uncaptured,
    adk_gen_ai,
    jaeger,
    gemini,
    bedrock,
    langchain,
    openinference,
    langsmith,
    langfuse,
    pydantic_ai,
    agents_sdk,
    vercel,
]

if __name__ == "__main__":
    if sys.argv[1:]:
        {maker.__name__: maker for maker in MAKERS}[sys.argv[1]]()
    else:
        # Instrumentation is global, so each gets a process.
        for maker in MAKERS:
            subprocess.run([sys.executable, __file__, maker.__name__], check=True)
