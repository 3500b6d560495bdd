"""Results as text: for the terminal, for `gate.json` and for `report.html`. Nothing here writes a file."""
