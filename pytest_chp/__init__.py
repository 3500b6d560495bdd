"""A merge gate for LLM agents."""
