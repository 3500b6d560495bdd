# 80,000 x 75% - 40,000 = 20,000 a month repays 360,000 in 18 months. 2,640,000 / 160,000 = 16.5 months.
- id: decision-impact-pays-back-in-time
  input: Given its financial impact, should Pellucid Harbor Labs open a second sales office?
  facts:
    kind: decision_impact
    company: Pellucid Harbor Labs
    books:
      upfront_cost: 360000
      added_monthly_revenue: 80000
      gross_margin_percent: 75
      added_monthly_cost: 40000
      cash: 3000000
      monthly_burn: 120000
  evidence: &policy
    - id: policy
      text: >-
        The payback period must be at most 18 months, or we decline. The downside runway, with all of the
        new costs and none of the new revenue, must be at least 12 months, or we postpone. Otherwise we
        proceed.
  choices: [proceed, postpone, decline]
  expected: proceed
  tags: [decision_impact, boundary]
  counterfactuals:
    - {set: {facts.books.gross_margin_percent: 74}, expected: decline}  # 360,000 / 19,200 = 18.75

# 100,000 x 80% - 50,000 = 30,000 a month repays 240,000 in 8 months. 2,300,000 / 200,000 = 11.5 months.
- id: decision-impact-cannot-afford-yet
  input: Given its financial impact, should Quillfeather Apps open a second sales office?
  facts:
    kind: decision_impact
    company: Quillfeather Apps
    books:
      upfront_cost: 240000
      added_monthly_revenue: 100000
      gross_margin_percent: 80
      added_monthly_cost: 50000
      cash: 2540000
      monthly_burn: 150000
  evidence: *policy
  choices: [proceed, postpone, decline]
  expected: postpone
  tags: [decision_impact, boundary]

# 70,000 x 60% - 32,000 = 10,000 a month repays 300,000 in 30 months. 3,300,000 / 132,000 = 25 months.
- id: decision-impact-slow-payback
  input: Given its financial impact, should Rookhaven Security open a second sales office?
  facts:
    kind: decision_impact
    company: Rookhaven Security
    books:
      upfront_cost: 300000
      added_monthly_revenue: 70000
      gross_margin_percent: 60
      added_monthly_cost: 32000
      cash: 3600000
      monthly_burn: 100000
  evidence: *policy
  choices: [proceed, postpone, decline]
  expected: decline
  tags: [decision_impact]
