"""Swaps: change what the agent read, with no help from the golden, and see what the decision rests on."""
