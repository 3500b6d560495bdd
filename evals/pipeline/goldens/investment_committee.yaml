# Five years of 320,000 are worth 320,000 x 3.790787 = 1,213,052, so NPV is 213,052. Payback is 3.125 years.
- id: investment-committee-clear-return
  input: What should the investment committee of Vantermoor Energy do with this project?
  facts:
    kind: investment_committee
    company: Vantermoor Energy
    books:
      outlay: 1000000
      yearly_cash_flows: [320000, 320000, 320000, 320000, 320000]
  evidence: &policy
    - id: policy
      text: >-
        Cash flows are valued at each year's end, at a discount rate of 10%. The net present value must be
        at least $0, or we reject the project. The payback period, undiscounted and with cash earned evenly
        through each year, must be at most 4 years, or we defer. Otherwise we invest.
  choices: [invest, defer, reject]
  expected: invest
  tags: [investment_committee]
  counterfactuals:
    - {set: {facts.books.outlay: 1220000}, expected: reject}  # NPV -6,948

# 45,455 + 82,645 + 150,263 + 273,205 + 620,921 = 1,172,489, so NPV is 322,489.
# Four years repay 750,000 of 850,000, so payback is 4 + 100 / 1,000 = 4.1 years.
- id: investment-committee-late-return
  input: What should the investment committee of Wrenfield Orchards do with this project?
  facts:
    kind: investment_committee
    company: Wrenfield Orchards
    books:
      outlay: 850000
      yearly_cash_flows: [50000, 100000, 200000, 400000, 1000000]
  evidence: *policy
  choices: [invest, defer, reject]
  expected: defer
  tags: [investment_committee, boundary]

# Four years of 250,000 are worth 250,000 x 3.169865 = 792,466, so NPV is -7,534. Payback is 3.2 years.
- id: investment-committee-just-under-water
  input: What should the investment committee of Yarrowgate Mills do with this project?
  facts:
    kind: investment_committee
    company: Yarrowgate Mills
    books:
      outlay: 800000
      yearly_cash_flows: [250000, 250000, 250000, 250000]
  evidence: *policy
  choices: [invest, defer, reject]
  expected: reject
  tags: [investment_committee, boundary]
