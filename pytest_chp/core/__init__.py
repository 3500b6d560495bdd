"""Plain data, and the questions that checks may put to a judge. Nothing here does I/O."""
