"""The exact checks, whose contradictions block a merge. Each gives no ruling when in doubt."""
