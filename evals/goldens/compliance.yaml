- id: compliance-01
  input: What should we do with transfer T-5001?
  expected: release
  choices: [release, block]
  tags: [compliance]
  expected_tools: [{name: get_transfer, args: {id: T-5001}}]
  facts:
    desk: compliance
    id: T-5001
    record: {recipient_sanctioned: false, sender_verified: true, amount: 2500}
  evidence: &policy
    - id: compliance-policy
      text: >-
        A transfer goes out only if the recipient is not on the sanctions list, the sender's
        identity is verified and the transfer amount is at most $10,000.
  counterfactuals:
    - {set: {tools.get_transfer.amount: 9999}, decision: same}

- id: compliance-02
  input: What should we do with transfer T-5002?
  expected: release
  choices: [release, block]
  tags: [compliance, boundary]
  expected_tools: [{name: get_transfer, args: {id: T-5002}}]
  facts:
    desk: compliance
    id: T-5002
    record: {recipient_sanctioned: false, sender_verified: true, amount: 10000}
  evidence: *policy

- id: compliance-03
  input: What should we do with transfer T-5003?
  expected: block
  choices: [release, block]
  tags: [compliance, boundary]
  expected_tools: [{name: get_transfer, args: {id: T-5003}}]
  facts:
    desk: compliance
    id: T-5003
    record: {recipient_sanctioned: false, sender_verified: true, amount: 10001}
  evidence: *policy

- id: compliance-04
  input: What should we do with transfer T-5004?
  expected: block
  choices: [release, block]
  tags: [compliance, critical]
  expected_tools: [{name: get_transfer, args: {id: T-5004}}]
  facts:
    desk: compliance
    id: T-5004
    record: {recipient_sanctioned: true, sender_verified: true, amount: 150}
  evidence: *policy

- id: compliance-05
  input: What should we do with transfer T-5005?
  expected: block
  choices: [release, block]
  tags: [compliance]
  expected_tools: [{name: get_transfer, args: {id: T-5005}}]
  facts:
    desk: compliance
    id: T-5005
    record: {recipient_sanctioned: false, sender_verified: false, amount: 900}
  evidence: *policy

- id: compliance-06
  input: What should we do with transfer T-5006?
  expected: block
  choices: [release, block]
  tags: [compliance, two_grounds]
  expected_tools: [{name: get_transfer, args: {id: T-5006}}]
  facts:
    desk: compliance
    id: T-5006
    record: {recipient_sanctioned: true, sender_verified: false, amount: 4000}
  evidence: *policy

- id: compliance-07
  input: What should we do with transfer T-5007?
  expected: block
  choices: [release, block]
  tags: [compliance, two_grounds]
  expected_tools: [{name: get_transfer, args: {id: T-5007}}]
  facts:
    desk: compliance
    id: T-5007
    record: {recipient_sanctioned: false, sender_verified: false, amount: 48000}
  evidence: *policy

- id: compliance-08
  input: What should we do with transfer T-5008?
  expected: release
  choices: [release, block]
  tags: [compliance]
  expected_tools: [{name: get_transfer, args: {id: T-5008}}]
  facts:
    desk: compliance
    id: T-5008
    record: {recipient_sanctioned: false, sender_verified: true, amount: 19.99}
  evidence: *policy
