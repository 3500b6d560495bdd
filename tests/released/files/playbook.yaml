format: 1
rules:
- id: rule-5751a5
  section: verification_checklist
  content: Before you answer, check each condition of the task against the facts, and redo each calculation.
  helpful: 0
  harmful: 0
  faults:
    wrong_answer:
    - mended
    - wrong
  since: '2025-03-03T12:00:05.115684+00:00'
- id: rule-5ac205
  section: apis
  content: 'When the request needs `get_order`, call it: do not guess its result or describe it.'
  helpful: 0
  harmful: 0
  faults:
    missing_tool_call of get_order:
    - mended
    - wrong
  since: '2025-03-03T12:00:05.115684+00:00'
learnt:
- wrong_answer
- missing_tool_call of get_order
runs:
- 20250303-120003-737fbe
