"""Edits to reasoning, and the probe that reruns an agent on them."""
