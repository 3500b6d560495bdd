# MRR in month 12 is 600,000 - 400,000 x 0.98^12 = 286,113, so ARR is 3,433,360.
# Revenue sums to 2,980,448, so cash is 2,200,000 + 80% of that - 12 x 260,000 = 1,464,358.
- id: operating-model-funded-growth
  input: Should Glimmerhold Software adopt this SaaS operating plan for next year?
  facts:
    kind: operating_model
    company: Glimmerhold Software
    books:
      opening_mrr: 200000
      new_mrr_per_month: 12000
      monthly_churn_percent: 2
      gross_margin_percent: 80
      monthly_opex: 260000
      opening_cash: 2200000
  evidence: &policy
    - id: policy
      text: >-
        Each month's revenue is its closing MRR, after churn on its opening MRR and after new business. The
        year-end cash must be at least $1,000,000, or we reject the plan. The year-end ARR must be at least
        $3,000,000, or we revise the plan. Otherwise we adopt it.
  choices: [adopt, revise, reject]
  expected: adopt
  tags: [operating_model]
  counterfactuals:
    - {set: {facts.books.monthly_churn_percent: 5}, expected: revise}  # ARR 2,620,627, cash 1,104,539

# MRR in month 12 is 255,000 - 55,000 x 0.96^12 = 221,301, so ARR is 2,655,612.
# Revenue sums to 2,548,777, so cash is 2,000,000 + 80% of that - 12 x 220,000 = 1,399,022.
- id: operating-model-leaky-bucket
  input: Should Harrowmere Cloud adopt this SaaS operating plan for next year?
  facts:
    kind: operating_model
    company: Harrowmere Cloud
    books:
      opening_mrr: 200000
      new_mrr_per_month: 10200
      monthly_churn_percent: 4
      gross_margin_percent: 80
      monthly_opex: 220000
      opening_cash: 2000000
  evidence: *policy
  choices: [adopt, revise, reject]
  expected: revise
  tags: [operating_model]

# MRR in month 12 is 1,500,000 - 1,320,000 x 0.99^12 = 329,972, so ARR is 3,959,664.
# Revenue sums to 3,152,775, so cash is 2,700,000 + 75% of that - 12 x 340,000 = 984,581.
- id: operating-model-overspent
  input: Should Ixworth Signals adopt this SaaS operating plan for next year?
  facts:
    kind: operating_model
    company: Ixworth Signals
    books:
      opening_mrr: 180000
      new_mrr_per_month: 15000
      monthly_churn_percent: 1
      gross_margin_percent: 75
      monthly_opex: 340000
      opening_cash: 2700000
  evidence: *policy
  choices: [adopt, revise, reject]
  expected: reject
  tags: [operating_model, boundary]
