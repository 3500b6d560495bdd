"""Rules for the agent's prompt, learnt from stored findings."""
