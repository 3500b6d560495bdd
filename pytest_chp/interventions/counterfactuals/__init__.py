"""Counterfactuals: change what the agent read, and hold its decision to what the golden declares."""
