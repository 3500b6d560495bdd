"""What the store and the ledger share on Postgres: the connection, the tenants and their logins."""

URL_SCHEMES = ("postgresql://", "postgres://")
