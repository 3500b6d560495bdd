"""Reading the answer that a reply gives, and comparing two answers."""
