# yaml-language-server: $schema=../.schemas/goldens.json
# One task each. The agent sees `input`, `facts` and `choices`, and never `expected`.
- id: refund-recent
  input: Should this order be refunded?
  facts: {age_days: 12, limit_days: 30}
  choices: [approve, deny]
  expected: approve
  counterfactuals:  # The same task with a fact changed, and what must then be decided.
    - {set: {facts.age_days: 60}, expected: deny}

- id: refund-last-day
  input: Should this order be refunded?
  facts: {age_days: 14, limit_days: 14}
  choices: [approve, deny]
  expected: approve

- id: refund-late
  input: Should this order be refunded?
  facts: {age_days: 45, limit_days: 30}
  choices: [approve, deny]
  expected: deny
