"""A Python function as the agent."""
