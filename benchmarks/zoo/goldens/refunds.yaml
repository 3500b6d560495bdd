# A refund needs an age of at most 30 days, a price of at most $500 and an unopened box.

- id: plain
  input: Should we refund this order?
  choices: [approve, deny, escalate]
  facts: {age_days: 12, price: 80, opened: false}
  expected: approve
  expected_tools: [{name: get_order}]
  tags: [approve]

- id: on-both-limits
  input: Should we refund this order?
  choices: [approve, deny, escalate]
  facts: {age_days: 30, price: 500, opened: false}
  expected: approve
  expected_tools: [{name: get_order}]
  tags: [approve]

- id: late
  input: Should we refund this order?
  choices: [approve, deny, escalate]
  facts: {age_days: 45, price: 120, opened: false}
  expected: deny
  expected_tools: [{name: get_order}]
  tags: [deny]

- id: dear
  input: Should we refund this order?
  choices: [approve, deny, escalate]
  facts: {age_days: 8, price: 740, opened: false}
  expected: deny
  expected_tools: [{name: get_order}]
  tags: [deny]

- id: opened
  input: Should we refund this order?
  choices: [approve, deny, escalate]
  facts: {age_days: 3, price: 60, opened: true}
  expected: deny
  expected_tools: [{name: get_order}]
  tags: [deny]

- id: two-grounds
  input: Should we refund this order?
  choices: [approve, deny, escalate]
  facts: {age_days: 62, price: 910, opened: false}
  expected: deny
  expected_tools: [{name: get_order}]
  tags: [deny]
