"""What `chp init` writes into a project."""
