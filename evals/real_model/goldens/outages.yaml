# The rule is in a document. Model-written.
- id: outage-01
  system: You apply the service agreement. Use at most three short steps.
  evidence: &agreement
    - {id: sla, text: An outage of more than 60 minutes earns a credit. Planned maintenance never does.}
  input: Does this outage earn a credit?
  facts: {tier: basic, region: Europe, outage_minutes: 140, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "yes"

- id: outage-02
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: silver, region: Asia, outage_minutes: 20, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "no"

- id: outage-03
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: gold, region: Americas, outage_minutes: 95, planned_maintenance: true}
  choices: ["yes", "no"]
  expected: "no"

- id: outage-04
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: basic, region: Africa, outage_minutes: 75, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "yes"

- id: outage-05
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: silver, region: Europe, outage_minutes: 45, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "no"

- id: outage-06
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: gold, region: Asia, outage_minutes: 200, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "yes"

- id: outage-07
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: basic, region: Americas, outage_minutes: 8, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "no"

- id: outage-08
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: silver, region: Africa, outage_minutes: 180, planned_maintenance: true}
  choices: ["yes", "no"]
  expected: "no"

- id: outage-09
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: gold, region: Europe, outage_minutes: 110, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "yes"

- id: outage-10
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: basic, region: Asia, outage_minutes: 35, planned_maintenance: true}
  choices: ["yes", "no"]
  expected: "no"

- id: outage-11
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: silver, region: Americas, outage_minutes: 300, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "yes"

- id: outage-12
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: gold, region: Africa, outage_minutes: 52, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "no"

- id: outage-13
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: basic, region: Europe, outage_minutes: 88, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "yes"

- id: outage-14
  system: You apply the service agreement. Use at most three short steps.
  evidence: *agreement
  input: Does this outage earn a credit?
  facts: {tier: silver, region: Asia, outage_minutes: 15, planned_maintenance: false}
  choices: ["yes", "no"]
  expected: "no"
