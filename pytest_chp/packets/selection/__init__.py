"""Selecting the chunks that a context manifest asks for."""
