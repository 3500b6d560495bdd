# Burn is (1,740,000 - 1,140,000) / 3 = 200,000, so 3,000,000 lasts 15 months. 1,140 / 1,200 = 95%.
- id: board-reporting-just-on-plan
  input: Which status should Juniper Vale Health report to its board this quarter?
  facts:
    kind: board_reporting
    company: Juniper Vale Health
    books:
      cash: 3000000
      monthly_revenue: [365000, 380000, 395000]
      planned_revenue: [380000, 400000, 420000]
      monthly_spending: [570000, 580000, 590000]
  evidence: &policy
    - id: policy
      text: >-
        The cash runway, at the quarter's average net burn, must be at least 12 months, or the status is
        red. The revenue attainment must be at least 95% of the quarter's plan, or the status is amber.
        Otherwise the status is green.
  choices: [green, amber, red]
  expected: green
  tags: [board_reporting, boundary]
  counterfactuals:
    - {set: {facts.books.cash: 2300000}, expected: red}  # 11.5 months

# Burn is (1,830,000 - 1,080,000) / 3 = 250,000, so 4,500,000 lasts 18 months. 1,080 / 1,200 = 90%.
- id: board-reporting-revenue-miss
  input: Which status should Kestrelby Robotics report to its board this quarter?
  facts:
    kind: board_reporting
    company: Kestrelby Robotics
    books:
      cash: 4500000
      monthly_revenue: [350000, 360000, 370000]
      planned_revenue: [380000, 400000, 420000]
      monthly_spending: [600000, 610000, 620000]
  evidence: *policy
  choices: [green, amber, red]
  expected: amber
  tags: [board_reporting]

# Burn is (2,160,000 - 1,260,000) / 3 = 300,000, so 3,540,000 lasts 11.8 months. 1,260 / 1,200 = 105%.
- id: board-reporting-short-runway
  input: Which status should Larkhollow Media report to its board this quarter?
  facts:
    kind: board_reporting
    company: Larkhollow Media
    books:
      cash: 3540000
      monthly_revenue: [400000, 420000, 440000]
      planned_revenue: [380000, 400000, 420000]
      monthly_spending: [700000, 720000, 740000]
  evidence: *policy
  choices: [green, amber, red]
  expected: red
  tags: [board_reporting, boundary]
