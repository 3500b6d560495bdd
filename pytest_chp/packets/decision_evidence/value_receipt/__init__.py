"""Value receipts: what a mechanism measured in one operation, and how well each figure is backed."""
