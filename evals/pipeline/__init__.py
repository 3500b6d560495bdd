"""The reference pipeline: three agents, a shared context and four kinds of hand-off."""
