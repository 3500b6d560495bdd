# pytest --chp-eval --chp-config=evals/pipeline/chp.yaml
agent: pipeline.py:decide

# The answer also holds a problem statement and a workflow. Only this field is compared.
decision: decision

tools:
  get_figures: read
