model: llama.cpp/SmolLM3-3B
tools: {get_order: read}
concurrency: 8
budgets: {timeout_s: 1800, max_tokens_per_trace: 1500}
