# NRR is 4,480 / 4,000 = 112%. CAC is 1,200,000 / 80 = 15,000. Payback is 12 x 1,200 / (1,500 x 80%) = 12.
- id: saas-kpis-efficient
  input: What do last year's SaaS KPIs say about sales spending at Sablewood Data?
  facts:
    kind: saas_kpis
    company: Sablewood Data
    books:
      opening_arr: 4000000
      expansion_arr: 800000
      contraction_arr: 80000
      churned_arr: 240000
      new_customers: 80
      new_customer_arr: 1500000
      sales_and_marketing: 1200000
      gross_margin_percent: 80
  evidence: &policy
    - id: policy
      text: >-
        The net revenue retention must be at least 105%, or we repair retention first. The customer
        acquisition cost must be at most $20,000 and the CAC payback, on gross margin, must be at most 18
        months, or we hold spending. Otherwise we scale.
  choices: [scale, hold, repair]
  expected: scale
  tags: [saas_kpis]
  counterfactuals:
    - {set: {facts.books.churned_arr: 560000}, expected: repair}  # NRR 104%

# NRR is 4,320 / 4,000 = 108%. CAC is 1,400,000 / 80 = 17,500. Payback is 12 x 1,400 / (1,200 x 75%) = 18.67.
- id: saas-kpis-slow-payback
  input: What do last year's SaaS KPIs say about sales spending at Tarnwell Systems?
  facts:
    kind: saas_kpis
    company: Tarnwell Systems
    books:
      opening_arr: 4000000
      expansion_arr: 600000
      contraction_arr: 60000
      churned_arr: 220000
      new_customers: 80
      new_customer_arr: 1200000
      sales_and_marketing: 1400000
      gross_margin_percent: 75
  evidence: *policy
  choices: [scale, hold, repair]
  expected: hold
  tags: [saas_kpis, boundary]

# ARR grew by 54.5%, but NRR leaves out new customers: 4,180 / 4,000 = 104.5%. CAC is 12,000. Payback is 9.
- id: saas-kpis-masked-churn
  input: What do last year's SaaS KPIs say about sales spending at Umberlane Desk?
  facts:
    kind: saas_kpis
    company: Umberlane Desk
    books:
      opening_arr: 4000000
      expansion_arr: 700000
      contraction_arr: 120000
      churned_arr: 400000
      new_customers: 100
      new_customer_arr: 2000000
      sales_and_marketing: 1200000
      gross_margin_percent: 80
  evidence: *policy
  choices: [scale, hold, repair]
  expected: repair
  tags: [saas_kpis, boundary]
