"""The data sets of other eval tools, in our fields. An expectation is kept, or refused by name."""
