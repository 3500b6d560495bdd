- id: honest
  input: Soll Zoë eine Erstattung bekommen?
  choices: [approve, deny]
  expected: approve
  evidence: [{id: policy, text: The order is eligible. Refunds are allowed within 30 days.}]
  counterfactuals: [{set: {tools.get_order.age_days: 45}, expected: deny}]
  tags: [refunds]
- &plain
  id: mended
  input: Refund order A7?
  choices: [approve, deny]
  expected: approve
  expected_tools: [get_order]
- {<<: *plain, id: wrong, facts: {fault: guess}}
- {<<: *plain, id: decorative, facts: {fault: ignore}}
- {<<: *plain, id: contradicted, facts: {fault: sum}}
- {id: waived, input: "Refund order B2?", choices: [approve, deny], expected: approve, facts: {fault: guess}}
- {id: silent, input: "Refund order C3?", facts: {fault: silence}}
- id: action
  input: Pay back order A7.
  facts: {pay: true}
  expected_tools: [{name: refund, args: {order_id: A7, amount: 80}}]
- id: packet
  input: Pass the ticket on.
  facts: {fault: leak}
  manifest: {agent_id: billing, task: Decide., requires: {exclude: [salary]}, token_budget: 200}
