"""Reading text: sentences, quantities and decisions."""
