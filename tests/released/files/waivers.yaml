- task: waived
  code: wrong_answer
  reason: A fix is in review
  author: Ann
  approver: Bo
  created: 2025-03-03
  expires: 2025-03-10
