"""Keeping runs: in SQLite or Postgres, and as bundles."""
