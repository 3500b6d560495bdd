"""Reading the traces that an agent left elsewhere."""
