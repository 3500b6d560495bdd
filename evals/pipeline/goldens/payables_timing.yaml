# 2/98 x 365/20 = 37.24%. 450,000 - 78,400 leaves 371,600.
- id: payables-timing-rich-discount
  input: Should Mossgate Joinery prepay this invoice for the discount, or wait until it is due?
  facts:
    kind: payables_timing
    company: Mossgate Joinery
    books:
      invoice: 80000
      discount_percent: 2
      discount_days: 10
      net_days: 30
      cash: 450000
  evidence: &policy
    - id: policy
      text: >-
        We prepay only if both conditions hold, and otherwise wait. The discount APR must be at least 12%,
        as simple interest on the discounted price. The cash after payment must be at least $200,000.
  choices: [prepay, wait]
  expected: prepay
  tags: [payables_timing]
  counterfactuals:
    - {set: {facts.books.net_days: 90}, expected: wait}  # 2/98 x 365/80 = 9.31%

# 1/99 x 365/31 = 11.89%. 600,000 - 49,500 leaves 550,500.
- id: payables-timing-thin-discount
  input: Should Nettlecombe Glass prepay this invoice for the discount, or wait until it is due?
  facts:
    kind: payables_timing
    company: Nettlecombe Glass
    books:
      invoice: 50000
      discount_percent: 1
      discount_days: 14
      net_days: 45
      cash: 600000
  evidence: *policy
  choices: [prepay, wait]
  expected: wait
  tags: [payables_timing, boundary]
  counterfactuals:
    - {set: {facts.books.discount_days: 15}, expected: prepay}  # 1/99 x 365/30 = 12.29%

# 2/98 x 365/35 = 21.28%, but 345,000 - 147,000 leaves 198,000.
- id: payables-timing-tight-cash
  input: Should Orrinvale Ceramics prepay this invoice for the discount, or wait until it is due?
  facts:
    kind: payables_timing
    company: Orrinvale Ceramics
    books:
      invoice: 150000
      discount_percent: 2
      discount_days: 10
      net_days: 45
      cash: 345000
  evidence: *policy
  choices: [prepay, wait]
  expected: wait
  tags: [payables_timing, boundary]
