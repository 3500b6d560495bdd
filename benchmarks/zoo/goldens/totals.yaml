# The total is quantity * unit_price - coupon + shipping.

- id: small
  input: What is the total of this order, in dollars?
  facts: {quantity: 3, unit_price: 14, coupon: 5, shipping: 8}
  expected: 45
  expected_tools: [{name: get_order}]

- id: large
  input: What is the total of this order, in dollars?
  facts: {quantity: 40, unit_price: 125, coupon: 250, shipping: 60}
  expected: 4810
  expected_tools: [{name: get_order}]

- id: cents
  input: What is the total of this order, in dollars?
  facts: {quantity: 6, unit_price: 2.25, coupon: 1.5, shipping: 4.75}
  expected: 16.75
  expected_tools: [{name: get_order}]
