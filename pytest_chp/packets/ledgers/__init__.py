"""The log of delivered chunks, and the databases that can keep it."""
