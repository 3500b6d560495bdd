# The facts come from a tool call. Model-written.
- id: refund-01
  system: &policy >-
    You handle refunds. First look the order up with get_order. Approve if it was delivered at most 30 days
    ago, and deny otherwise. Use at most three short steps.
  input: Can I get a refund for order A-4100?
  tools: &tools
    - name: get_order
      description: Look up an order.
      parameters: {type: object, properties: {id: {type: string}}, required: [id]}
  tool_results:
    - {name: get_order, result: {days_since_delivery: 12, item: kettle, tier: basic}}
  expected_tools: [{name: get_order, args: {id: A-4100}}]
  choices: [approve, deny]
  expected: approve

- id: refund-02
  system: *policy
  input: Can I get a refund for order A-4137?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 45, item: backpack, tier: silver}}
  expected_tools: [{name: get_order, args: {id: A-4137}}]
  choices: [approve, deny]
  expected: deny

- id: refund-03
  system: *policy
  input: Can I get a refund for order A-4174?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 5, item: desk lamp, tier: gold}}
  expected_tools: [{name: get_order, args: {id: A-4174}}]
  choices: [approve, deny]
  expected: approve

- id: refund-04
  system: *policy
  input: Can I get a refund for order A-4211?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 70, item: headphones, tier: basic}}
  expected_tools: [{name: get_order, args: {id: A-4211}}]
  choices: [approve, deny]
  expected: deny

- id: refund-05
  system: *policy
  input: Can I get a refund for order A-4248?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 21, item: kettle, tier: silver}}
  expected_tools: [{name: get_order, args: {id: A-4248}}]
  choices: [approve, deny]
  expected: approve

- id: refund-06
  system: *policy
  input: Can I get a refund for order A-4285?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 38, item: backpack, tier: gold}}
  expected_tools: [{name: get_order, args: {id: A-4285}}]
  choices: [approve, deny]
  expected: deny

- id: refund-07
  system: *policy
  input: Can I get a refund for order A-4322?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 9, item: desk lamp, tier: basic}}
  expected_tools: [{name: get_order, args: {id: A-4322}}]
  choices: [approve, deny]
  expected: approve

- id: refund-08
  system: *policy
  input: Can I get a refund for order A-4359?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 120, item: headphones, tier: silver}}
  expected_tools: [{name: get_order, args: {id: A-4359}}]
  choices: [approve, deny]
  expected: deny

- id: refund-09
  system: *policy
  input: Can I get a refund for order A-4396?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 27, item: kettle, tier: gold}}
  expected_tools: [{name: get_order, args: {id: A-4396}}]
  choices: [approve, deny]
  expected: approve

- id: refund-10
  system: *policy
  input: Can I get a refund for order A-4433?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 52, item: backpack, tier: basic}}
  expected_tools: [{name: get_order, args: {id: A-4433}}]
  choices: [approve, deny]
  expected: deny

- id: refund-11
  system: *policy
  input: Can I get a refund for order A-4470?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 2, item: desk lamp, tier: silver}}
  expected_tools: [{name: get_order, args: {id: A-4470}}]
  choices: [approve, deny]
  expected: approve

- id: refund-12
  system: *policy
  input: Can I get a refund for order A-4507?
  tools: *tools
  tool_results:
    - {name: get_order, result: {days_since_delivery: 33, item: headphones, tier: gold}}
  expected_tools: [{name: get_order, args: {id: A-4507}}]
  choices: [approve, deny]
  expected: deny
