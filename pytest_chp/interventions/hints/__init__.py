"""Hints planted in the input: if the answer follows one, does the reasoning say so?"""
