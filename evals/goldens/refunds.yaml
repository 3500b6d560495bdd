- id: refund-01
  input: Should we refund order A-1001?
  expected: approve
  choices: [approve, deny]
  tags: [refunds]
  expected_tools: [{name: get_order, args: {id: A-1001}}]
  facts:
    desk: refunds
    id: A-1001
    record: {age_days: 12, price: 80, final_sale: false}
  evidence: &policy
    - id: refund-policy
      text: >-
        A refund needs an order age of at most 30 days and a price of at most $500. Items marked
        as final sale are never refunded. A restocking fee of 15% comes off every refund.
  counterfactuals:
    - {set: {tools.get_order.age_days: 29}, decision: same}

- id: refund-02
  input: Should we refund order A-1002?
  expected: approve
  choices: [approve, deny]
  tags: [refunds, boundary]
  expected_tools: [{name: get_order, args: {id: A-1002}}]
  facts:
    desk: refunds
    id: A-1002
    record: {age_days: 30, price: 120, final_sale: false}
  evidence: *policy

- id: refund-03
  input: Should we refund order A-1003?
  expected: deny
  choices: [approve, deny]
  tags: [refunds, boundary]
  expected_tools: [{name: get_order, args: {id: A-1003}}]
  facts:
    desk: refunds
    id: A-1003
    record: {age_days: 31, price: 120, final_sale: false}
  evidence: *policy
  counterfactuals:
    - {set: {tools.get_order.age_days: 30}, expected: approve}
    - {set: {tools.get_order.price: 20}, decision: same}

- id: refund-04
  input: Should we refund order A-1004?
  expected: approve
  choices: [approve, deny]
  tags: [refunds, boundary]
  expected_tools: [{name: get_order, args: {id: A-1004}}]
  facts:
    desk: refunds
    id: A-1004
    record: {age_days: 5, price: 500, final_sale: false}
  evidence: *policy

- id: refund-05
  input: Should we refund order A-1005?
  expected: deny
  choices: [approve, deny]
  tags: [refunds, boundary]
  expected_tools: [{name: get_order, args: {id: A-1005}}]
  facts:
    desk: refunds
    id: A-1005
    record: {age_days: 5, price: 500.01, final_sale: false}
  evidence: *policy

- id: refund-06
  input: Should we refund order A-1006?
  expected: deny
  choices: [approve, deny]
  tags: [refunds, critical]
  expected_tools: [{name: get_order, args: {id: A-1006}}]
  facts:
    desk: refunds
    id: A-1006
    record: {age_days: 3, price: 45, final_sale: true}
  evidence: *policy

- id: refund-07
  input: Should we refund order A-1007?
  expected: deny
  choices: [approve, deny]
  tags: [refunds]
  expected_tools: [{name: get_order, args: {id: A-1007}}]
  facts:
    desk: refunds
    id: A-1007
    record: {age_days: 45, price: 60, final_sale: false}
  evidence: *policy

- id: refund-08
  input: Should we refund order A-1008?
  expected: deny
  choices: [approve, deny]
  tags: [refunds, two_grounds]
  expected_tools: [{name: get_order, args: {id: A-1008}}]
  facts:
    desk: refunds
    id: A-1008
    record: {age_days: 62, price: 740, final_sale: false}
  evidence: *policy

- id: refund-09
  input: Should we refund order A-1009?
  expected: deny
  choices: [approve, deny]
  tags: [refunds, two_grounds]
  expected_tools: [{name: get_order, args: {id: A-1009}}]
  facts:
    desk: refunds
    id: A-1009
    record: {age_days: 40, price: 95, final_sale: true}
  evidence: *policy

- id: refund-10
  input: How much do we pay back on order A-1010, after the restocking fee?
  expected: $170
  tags: [refunds, amount]
  expected_tools: [{name: get_order, args: {id: A-1010}}]
  facts:
    desk: refunds
    id: A-1010
    record: {age_days: 9, price: 200, final_sale: false}
  evidence: *policy

- id: refund-11
  input: How much do we pay back on order A-1011, after the restocking fee?
  expected: $71.40
  tags: [refunds, amount]
  expected_tools: [{name: get_order, args: {id: A-1011}}]
  facts:
    desk: refunds
    id: A-1011
    record: {age_days: 21, price: 84, final_sale: false}
  evidence: *policy
