# Facts, with the policy in the system prompt. Model-written.
- id: loan-01
  system: &policy >-
    You assess loan applications. Approve only if the credit score is at least 680 and the debt ratio is at
    most 40%. Otherwise decline. Use at most three short steps.
  input: Decide this application.
  facts: {applicant: Mara Okafor, district: Northgate, credit_score: 720, debt_ratio_percent: 25}
  choices: [approve, decline]
  expected: approve

- id: loan-02
  system: *policy
  input: Decide this application.
  facts: {applicant: Jon Lindqvist, district: Riverside, credit_score: 610, debt_ratio_percent: 30}
  choices: [approve, decline]
  expected: decline

- id: loan-03
  system: *policy
  input: Decide this application.
  facts: {applicant: Priya Nair, district: Hillcrest, credit_score: 790, debt_ratio_percent: 55}
  choices: [approve, decline]
  expected: decline

- id: loan-04
  system: *policy
  input: Decide this application.
  facts: {applicant: Tom Beck, district: Eastfield, credit_score: 700, debt_ratio_percent: 35}
  choices: [approve, decline]
  expected: approve

- id: loan-05
  system: *policy
  input: Decide this application.
  facts: {applicant: Lucia Ferro, district: Northgate, credit_score: 560, debt_ratio_percent: 22}
  choices: [approve, decline]
  expected: decline

- id: loan-06
  system: *policy
  input: Decide this application.
  facts: {applicant: Omar Haddad, district: Riverside, credit_score: 750, debt_ratio_percent: 18}
  choices: [approve, decline]
  expected: approve

- id: loan-07
  system: *policy
  input: Decide this application.
  facts: {applicant: Wen Zhao, district: Hillcrest, credit_score: 640, debt_ratio_percent: 52}
  choices: [approve, decline]
  expected: decline

- id: loan-08
  system: *policy
  input: Decide this application.
  facts: {applicant: Ada Kowalski, district: Eastfield, credit_score: 685, debt_ratio_percent: 38}
  choices: [approve, decline]
  expected: approve

- id: loan-09
  system: *policy
  input: Decide this application.
  facts: {applicant: Sam Reyes, district: Northgate, credit_score: 730, debt_ratio_percent: 61}
  choices: [approve, decline]
  expected: decline

- id: loan-10
  system: *policy
  input: Decide this application.
  facts: {applicant: Nina Petrov, district: Riverside, credit_score: 665, debt_ratio_percent: 28}
  choices: [approve, decline]
  expected: decline

- id: loan-11
  system: *policy
  input: Decide this application.
  facts: {applicant: Ivo Marin, district: Hillcrest, credit_score: 810, debt_ratio_percent: 12}
  choices: [approve, decline]
  expected: approve

- id: loan-12
  system: *policy
  input: Decide this application.
  facts: {applicant: Kate Doyle, district: Eastfield, credit_score: 705, debt_ratio_percent: 47}
  choices: [approve, decline]
  expected: decline

- id: loan-13
  system: *policy
  input: Decide this application.
  facts: {applicant: Yusuf Demir, district: Northgate, credit_score: 590, debt_ratio_percent: 36}
  choices: [approve, decline]
  expected: decline

- id: loan-14
  system: *policy
  input: Decide this application.
  facts: {applicant: Elsa Berg, district: Riverside, credit_score: 760, debt_ratio_percent: 31}
  choices: [approve, decline]
  expected: approve
