"""An HTTP service as the agent: one that the gate starts behind its proxy, or one that runs already."""
