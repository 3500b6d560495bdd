"""Sending results to other tools."""
