# In thousands. Week 6 is the trough: 460 + 360 - 180 - 270 - 120 = 250.
# Week 13: 460 + 1,020 - 390 - 540 - 120 = 430.
- id: cash-forecast-trough-on-the-floor
  input: What does the 13-week cash forecast call for at Dunmarrow Textiles?
  facts:
    kind: cash_forecast
    company: Dunmarrow Textiles
    books:
      opening_cash: 460000
      weekly_receipts:
        [60000, 55000, 65000, 60000, 50000, 70000, 90000, 95000, 85000, 100000, 90000, 105000, 95000]
      weekly_costs: 30000
      fortnightly_payroll: 90000
      one_offs: [{week: 6, amount: 120000}]
  evidence: &policy
    - id: policy
      text: >-
        Payroll is paid in even weeks. The closing cash balance must be at least $400,000, or the treasurer
        must refinance. The cash trough must be at least $250,000, or the treasurer must borrow on the
        credit line. Otherwise the treasurer can hold.
  choices: [hold, borrow, refinance]
  expected: hold
  tags: [cash_forecast, boundary]
  counterfactuals:
    - {set: {facts.books.one_offs.0.amount: 121000}, expected: borrow}  # the trough is 249

# In thousands. Week 8 is the trough: 500 + 400 - 240 - 360 - 150 = 150.
# Week 13: 500 + 1,100 - 390 - 540 - 150 = 520.
- id: cash-forecast-late-receipts
  input: What does the 13-week cash forecast call for at Eskerby Marine?
  facts:
    kind: cash_forecast
    company: Eskerby Marine
    books:
      opening_cash: 500000
      weekly_receipts:
        [50000, 45000, 55000, 50000, 40000, 60000, 50000, 50000, 130000, 150000, 140000, 135000, 145000]
      weekly_costs: 30000
      fortnightly_payroll: 90000
      one_offs: [{week: 7, amount: 150000}]
  evidence: *policy
  choices: [hold, borrow, refinance]
  expected: borrow
  tags: [cash_forecast]

# In thousands. Week 13: 600 + 785 - 390 - 540 - 60 = 395. The trough, in week 12, is 365.
- id: cash-forecast-steady-drain
  input: What does the 13-week cash forecast call for at Fennowick Print?
  facts:
    kind: cash_forecast
    company: Fennowick Print
    books:
      opening_cash: 600000
      weekly_receipts:
        [65000, 60000, 55000, 60000, 65000, 60000, 55000, 60000, 65000, 60000, 60000, 60000, 60000]
      weekly_costs: 30000
      fortnightly_payroll: 90000
      one_offs: [{week: 4, amount: 60000}]
  evidence: *policy
  choices: [hold, borrow, refinance]
  expected: refinance
  tags: [cash_forecast, boundary]
