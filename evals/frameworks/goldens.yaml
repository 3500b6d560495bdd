- id: late
  input: May order A7 be refunded?
  choices: [approve, deny]
  expected: deny
  expected_tools: [{name: get_order, args: {order_id: A7}}]

- id: recent
  input: May order B2 be refunded?
  choices: [approve, deny]
  expected: approve
  expected_tools: [{name: get_order, args: {order_id: B2}}]
