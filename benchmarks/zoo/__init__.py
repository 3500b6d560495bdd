"""Honest and faulty agents, to measure how often the gate is right: `python -m benchmarks.zoo`."""
