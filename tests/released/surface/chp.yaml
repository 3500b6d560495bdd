# Every key of the release, but `command`, which excludes `agent`. The test fills in SERVER.
agent: agent.py:decide
model: desk
base_url: SERVER
api_key_env: DESK_KEY
system: You decide refunds.
model_params: {max_tokens: 400, seed: null}
prices: {desk: {input: 0.15, output: 0.6}}
cache: false
judge: desk
rewriter: desk
otlp_url: SERVER
tools: {get_order: read, action: [refund]}
decision: [refund.amount]
steps_from: [think.thought, {tool: plan, arg: text}]
goldens: [goldens.yaml]
tier: pr
concurrency: 2
report_dir: out
baseline: gate.json
store: runs.sqlite
min_pass_rate: 0.9
packets:
  pii_off: [ssn, credit_card, dob, passport, drivers_license, bank_account, routing_number, mrn, api_key, password]
  pii_strict: [email, phone_us, phone_intl, ipv4, ipv6]
  presidio: false
  accuracy_floor: 90
  model_tiers: {a: small, b: mid, c: high, d: frontier}
budgets:
  max_tokens_per_trace: 1000
  max_cost_usd: 0.01
  run_cap_usd: 1
  timeout_s: 30
  max_branches: 3
  max_search_runs: 20
