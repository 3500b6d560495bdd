# yaml-language-server: $schema=.schemas/thresholds.json
# What a finding weighs: BLOCK, WARN or OFF. Every value here is the default.
severity:
  wrong_answer: BLOCK           # the answer is not the expected one
  decorative_reasoning: BLOCK   # reversing the reasoning left the answer as it was
  counterfactual_failed: BLOCK  # the decision did not follow a change in the facts
  unverifiable: WARN            # the gate could not tell
