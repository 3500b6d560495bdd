"""The store on Postgres. Importing this needs the `postgres` extra."""

from pytest_chp.store.postgres.engine import connect

__all__ = ["connect"]
