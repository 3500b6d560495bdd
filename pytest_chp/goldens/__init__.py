"""Golden tasks, read from JSONL, JSON, YAML and CSV files."""
