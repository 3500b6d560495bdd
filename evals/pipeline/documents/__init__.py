"""A locked decision, written as a workbook and a slide deck."""
