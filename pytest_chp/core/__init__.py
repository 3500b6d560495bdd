"""Plain data and text rules. Nothing here does I/O."""
