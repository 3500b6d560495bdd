#!/usr/bin/env bash
# Makes .cache/frameworks, a venv for the CrewAI and AutoGen examples: their pins clash with LangGraph's.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

venv=.cache/frameworks
wanted=evals/frameworks/requirements.txt
cmp -s "$wanted" "$venv/installed.txt" && exit

python3 -m venv "$venv"
# pip backtracks for minutes on these packages, and uv does not.
"$venv/bin/pip" install -q 'uv==0.14.*'
"$venv/bin/uv" pip install -q --system-certs --python "$venv/bin/python" -r "$wanted"
cp "$wanted" "$venv/installed.txt"
