"""An example agent and its goldens: what `pytest --chp-eval` runs in this checkout."""
