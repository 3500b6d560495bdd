"""`chp import`: drafting goldens from logged conversations."""
