"""The `chp` command."""
