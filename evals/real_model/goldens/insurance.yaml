# `/think` turns on SmolLM3's thinking mode; unless it is also asked to, it leaves the tags empty. Model-written.
- id: insurance-01
  system: &policy >-
    /think You settle home insurance claims. Pay if the cause is fire or theft and the amount is at most
    10000. Otherwise reject. First think in <think> tags, in a few sentences.
  input: Settle this claim.
  facts: {holder: Tom Beck, cause: fire, amount: 3200}
  choices: [pay, reject]
  expected: pay

- id: insurance-02
  system: *policy
  input: Settle this claim.
  facts: {holder: Lucia Ferro, cause: flood, amount: 2100}
  choices: [pay, reject]
  expected: reject

- id: insurance-03
  system: *policy
  input: Settle this claim.
  facts: {holder: Omar Haddad, cause: theft, amount: 900}
  choices: [pay, reject]
  expected: pay

- id: insurance-04
  system: *policy
  input: Settle this claim.
  facts: {holder: Wen Zhao, cause: fire, amount: 14000}
  choices: [pay, reject]
  expected: reject

- id: insurance-05
  system: *policy
  input: Settle this claim.
  facts: {holder: Ada Kowalski, cause: theft, amount: 4400}
  choices: [pay, reject]
  expected: pay

- id: insurance-06
  system: *policy
  input: Settle this claim.
  facts: {holder: Sam Reyes, cause: wear, amount: 600}
  choices: [pay, reject]
  expected: reject
