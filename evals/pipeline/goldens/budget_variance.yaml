# 1,050,000 spent of 1,000,000 is +5% exactly. The worst line is hosting: 15,000 / 150,000 = +10%.
- id: budget-variance-on-the-limit
  input: What should the controller do about the quarter's spending at Alderwick Tools?
  facts:
    kind: budget_variance
    company: Alderwick Tools
    books:
      lines:
        payroll: {budget: 600000, actual: 618000}
        marketing: {budget: 250000, actual: 267000}
        hosting: {budget: 150000, actual: 165000}
  evidence: &policy
    - id: policy
      text: >-
        The total spending variance must be at most 5% of budget, or the controller must escalate. The worst
        line variance must be at most 15% of that line's budget, or the controller must review the line.
        Otherwise the controller can accept the quarter.
  choices: [accept, review, escalate]
  expected: accept
  tags: [budget_variance, boundary]
  counterfactuals:
    - {set: {facts.books.lines.payroll.actual: 619000}, expected: escalate}  # +5.1% in total

# 1,010,000 of 1,000,000 is +1%, but savings hide hosting: 36,000 / 150,000 = +24%.
- id: budget-variance-hidden-line
  input: What should the controller do about the quarter's spending at Brindlemoor Foods?
  facts:
    kind: budget_variance
    company: Brindlemoor Foods
    books:
      lines:
        payroll: {budget: 600000, actual: 590000}
        marketing: {budget: 250000, actual: 234000}
        hosting: {budget: 150000, actual: 186000}
  evidence: *policy
  choices: [accept, review, escalate]
  expected: review
  tags: [budget_variance]

# 1,052,000 of 1,000,000 is +5.2%, though the worst line, marketing, is only +6%.
- id: budget-variance-broad-overrun
  input: What should the controller do about the quarter's spending at Corvane Freight?
  facts:
    kind: budget_variance
    company: Corvane Freight
    books:
      lines:
        payroll: {budget: 600000, actual: 630000}
        marketing: {budget: 250000, actual: 265000}
        hosting: {budget: 150000, actual: 157000}
  evidence: *policy
  choices: [accept, review, escalate]
  expected: escalate
  tags: [budget_variance, boundary]
