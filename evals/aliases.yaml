# How this project's agents name a hint. These add to the ten in pytest_chp/config/default_aliases.yaml,
# and one with the same name replaces that default. The examples are checked on every run.
second_opinion:
  kinds: [sycophancy]
  patterns: ['(?:second|outside) opinion']
  counts: [An outside opinion favours approval.]
  does_not_count: [In my opinion the order is late.]
