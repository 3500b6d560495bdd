"""Taking a suite through the agent, the checks and the reporters."""
