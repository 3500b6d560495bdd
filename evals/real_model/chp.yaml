# SmolLM3-3B as the agent. recording.jsonl is a RECORDING of its replies to these goldens: --chp-offline
# replays it, and calls no model. The benchmark in docs/measurements.md runs all of goldens/ live.
model: llama.cpp/SmolLM3-3B
goldens: [goldens/loans.yaml, goldens/refunds.yaml]
tools: {get_order: read}
concurrency: 8
budgets: {timeout_s: 1800, max_tokens_per_trace: 1500}
