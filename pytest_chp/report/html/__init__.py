"""`report.html`: its templates, and what they are given to show."""
