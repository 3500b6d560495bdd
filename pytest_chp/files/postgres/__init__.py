"""What the store and the ledger share on Postgres: the connection, the tenants and their logins."""

from pytest_chp.core.errors import SetupError

URL_SCHEMES = ("postgresql://", "postgres://")


class Unusable(SetupError):
    """A fault that trying again will not mend."""


def require_driver() -> None:
    """Comes before importing the modules beside this one."""
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise Unusable("Postgres needs a driver", "Run: pip install 'pytest-chp[postgres]'") from None
