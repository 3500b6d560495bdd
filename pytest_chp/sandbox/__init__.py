"""Running code that an agent proposed, away from the host."""
