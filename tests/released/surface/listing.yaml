names: [ContextSelector, Decisions, PiiRules, Run, Task, TokenSavings, audit_claim, check_packet, compare_answers,
  compress_context, draft_manifest, expand_context, from_langgraph, open_ledger, probe_context, reduce_test_run]
signatures:
  ContextSelector: (manifest, *, ledger=..., pii=..., embed=..., weights=..., on_select=..., pipeline=...)
  ContextSelector.aselect: async (self, pool, *, session_id=..., sender=...)
  ContextSelector.autogen_agent: (self, agent, *, session_id=...)
  ContextSelector.crewai_task: (self, *, pool=..., session_id=..., **fields)
  ContextSelector.langgraph_node: (self, node, *, key=...)
  ContextSelector.select: (self, pool, *, session_id=..., sender=...)
  Decisions: (path=..., *, models=..., base_url=...)
  Decisions.__iter__: (self)
  Decisions.answer: (self, decision_id, text)
  Decisions.receive: (self, decision_id, reply=..., *, devils_advocate=...)
  Decisions.show: (self, decision_id)
  Decisions.start: (self, proposal)
  Decisions.triangulate: (self, decision_id, claim, review=...)
  Decisions.validate: (self, decision_id, validation)
  PiiRules: (*, off=..., strict=..., presidio=...)
  PiiRules.find: (self, text)
  Run.achat: async (self, messages)
  Run.chat: (self, messages)
  Run.evidence: (self, text, source=...)
  Run.packet: (self, packet, *, source=..., manifest=..., agent=...)
  Run.step: (self, text, agent=...)
  Run.tool: (self, name, fn, /, **args)
  Task: (id, input, system=..., messages=..., facts=..., evidence=..., choices=...)
  TokenSavings: ()
  TokenSavings.__call__: (self, selection)
  audit_claim: (claim, evidence)
  check_packet: (packet, source=..., manifest=...)
  compare_answers: (a, b, question=...)
  compress_context: (source, *, chat=..., source_model=..., target_model=..., model_used=..., session_id=..., max_tokens=...)
  draft_manifest: (agent_id, description, *, token_budget=...)
  expand_context: (packet, *, max_tokens=...)
  from_langgraph: (graph, *, input=..., answer=..., steps=..., asynchronous=...)
  open_ledger: (path=...)
  probe_context: (packet, source, probes, *, chat=...)
  reduce_test_run: (source, *, max_output_bytes=...)
  core.findings.Finding: (code, span_id, message, fix, branch=..., excused=..., tolerated=..., severity=..., share=...,
    agent=...)
  core.packets.PacketCheck: (format, violations=..., warnings=..., details=...)
  core.packets.Violation: (rule, path, message, is_pii=...)
  interventions.operators.Operator: (name, reverses, rewrite, prepare=...)
  interventions.operators.Rewrite: (text, strength=...)
  sandbox.backend.Execution: (status, stdout, stderr, stopped=...)
  sandbox.superserve.superserve: (program, limits, template=...)
  open_ledger().record: (session_id, from_agent, to_agent, envelopes)
  open_ledger().rows: (session_id)
attributes:
  ContextSelector.select(): [blocked, check, delivered, delivered_tokens, pipeline, pool_tokens, record]
  Execution: [status, stderr, stdout, stopped]
  Finding: [agent, branch, code, excused, fix, message, severity, share, span_id, tolerated]
  Operator: [name, prepare, reverses, rewrite]
  Rewrite: [strength, text]
  Task: [choices, evidence, facts, id, input, messages, system]
  TokenSavings: [saved]
  audit_claim(): [citations, confidence, end, exact, grounding, label, reason, span_id, start, text]
  audit_claim().citations[0]: [end, span_id, start, text]
  check_packet(): [details, format, valid, violations, warnings]
  check_packet().violations[0]: [is_pii, message, path, rule]
  compare_answers(): [label, similarity]
labels:
  audit_claim().label: [SUPPORTED, CONTRADICTED, UNSUPPORTED]
  audit_claim().grounding: [verified, inferred, pattern-match]
  compare_answers().label: [SAME, DIFFERENT, UNCERTAIN]
entry_points:
  scripts: {chp: 'pytest_chp.cli.main:main'}
  pytest11: {pytest_chp.plugin: pytest_chp.plugin}
flags: [--chp-eval, --chp-strict, --chp-report-only, --chp-no-cache, --chp-plan, --chp-config=, --chp-agent=, --chp-command=,
  --chp-model=, --chp-base-url=, --chp-goldens=, --chp-tier=, --chp-concurrency=, --chp-report-dir=, --chp-baseline=,
  --chp-limit=, --chp-shard=]
commands:
  chp:
    options: [-h, --help]
    required: []
    arguments: COMMAND ...
  chp audit:
    options: [-h, --help, --report-dir=, --config=]
    required: []
    arguments: PATH [PATH ...]
  chp calibrate:
    options: [-h, --help, --dry-run, --config=]
    required: []
    arguments: ''
  chp decision:
    options: [-h, --help]
    required: []
    arguments: STEP ...
  chp decision start:
    options: [-h, --help, --registry=, --model=, --base-url=]
    required: []
    arguments: PROPOSAL
  chp decision receive:
    options: [-h, --help, --registry=, --model=, --base-url=, --answer=, --devils-advocate=]
    required: []
    arguments: ID [REPLY]
  chp decision validate:
    options: [-h, --help, --registry=]
    required: []
    arguments: ID VALIDATION
  chp decision triangulate:
    options: [-h, --help, --registry=, --model=, --base-url=]
    required: []
    arguments: ID CLAIM [REVIEW]
  chp decision show:
    options: [-h, --help, --registry=]
    required: []
    arguments: '[ID]'
  chp diff:
    options: [-h, --help, --config=]
    required: []
    arguments: '[OLD] [NEW]'
  chp doctor:
    options: [-h, --help, --config=, --agent=, --command=, --model=, --base-url=, --goldens=]
    required: []
    arguments: '[TASK]'
  chp explore:
    options: [-h, --help, --config=, --agent=, --goldens=, --runs=]
    required: []
    arguments: '[TASK ...]'
  chp export:
    options: [-h, --help, -o=, --output=, --config=]
    required: []
    arguments: '[RUN]'
  chp import:
    options: [-h, --help, --out=, --action=, --turn=, --config=]
    required: []
    arguments: PATH [PATH ...]
  chp init:
    options: [-h, --help]
    required: []
    arguments: ''
  chp merge:
    options: [-h, --help, --report-dir=, --config=]
    required: []
    arguments: PATH [PATH ...]
  chp packet:
    options: [-h, --help]
    required: []
    arguments: VERB ...
  chp packet check:
    options: [-h, --help, --source=, --manifest=, --json]
    required: []
    arguments: FILE
  chp playbook:
    options: [-h, --help, --prompt, --config=]
    required: []
    arguments: ''
  chp prune:
    options: [-h, --help, --days=, --dry-run, --config=]
    required: []
    arguments: ''
  chp replay:
    options: [-h, --help, --thresholds=, --digest=, --report-dir=]
    required: []
    arguments: BUNDLE
  chp report:
    options: [-h, --help, -o=, --output=, --config=]
    required: []
    arguments: '[RUN]'
  chp runs:
    options: [-h, --help, --limit=, --config=]
    required: []
    arguments: ''
  chp sandbox:
    options: [-h, --help]
    required: []
    arguments: VERB ...
  chp sandbox check:
    options: [-h, --help, --check=, --no-stress]
    required: []
    arguments: FILE [FILE ...]
  chp show:
    options: [-h, --help, --config=]
    required: []
    arguments: '[RUN] [TASK]'
  chp store:
    options: [-h, --help]
    required: []
    arguments: VERB ...
  chp store add-login:
    options: [-h, --help, --tenant=, --role=]
    required: [--tenant, --role]
    arguments: NAME
  chp store remove-login:
    options: [-h, --help]
    required: []
    arguments: NAME
  chp store logins:
    options: [-h, --help]
    required: []
    arguments: ''
  chp waive:
    options: [-h, --help, --reason=, --approver=, --author=, --expires=, --config=]
    required: [--reason, --approver]
    arguments: TASK CODE
