"""Ollama's own client, through the proxy, on a real Ollama server."""

import os
import shutil
import socket
import subprocess
import time

import pytest

from benchmarks.local_model.prepare import LocalModel
from tests.agents.command.test_sdks import WITH_PACKAGES, require
from tests.support.needs import missing

# Found now, since pytester moves the home folder.
WEIGHTS = LocalModel().weights
PROGRAM = """
    import ollama
    options = {"temperature": 0, "stop": [".", "\\n"], "num_predict": 40, "num_ctx": 256, "num_thread": 1}
    chunks = ollama.chat("smol", [user(task["input"])], options=options, stream=True)
    print("".join(chunk.message.content for chunk in chunks))
"""
TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


@pytest.fixture
def ollama_host(tmp_path):
    program = shutil.which("ollama") or shutil.which("ollama", path=WEIGHTS.parent / "ollama/bin")
    if not (program and WEIGHTS.is_file()):
        missing("Ollama or the local model is not installed: see install_ollama in .ci/run")
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    host = f"127.0.0.1:{port}"
    environment = {"PATH": os.defpath, "HOME": str(tmp_path), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    quietly = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    modelfile = tmp_path / "Modelfile"
    modelfile.write_text(f'FROM {WEIGHTS}\nTEMPLATE """{TEMPLATE}"""\n')
    with subprocess.Popen([program, "serve"], **quietly) as server:
        try:
            wait_for(port)
            subprocess.run([program, "create", "smol", "-f", modelfile], check=True, timeout=60, **quietly)
            yield host
        finally:
            server.terminate()
    shutil.rmtree(tmp_path / ".ollama")


def wait_for(port):
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("Ollama did not start")


def test_a_real_reply_reaches_the_program_and_the_record(gate, ollama_host, monkeypatch):
    require("ollama")
    monkeypatch.setenv("OLLAMA_HOST", ollama_host)
    golden = {"input": "What is the capital of France?", "contains": "Paris"}
    outcome = gate(PROGRAM, None, [golden], command=WITH_PACKAGES, judge="builtin")
    usage = outcome.gate["metrics"]["usage"]
    assert "Paris" in outcome.task()["answer"], outcome.output
    assert usage["calls"] == 1
    assert usage["output_tokens"] < usage["input_tokens"] < 40
