"""Finding the store that the settings name."""

from pathlib import Path

from pytest_chp.config.settings import Settings
from pytest_chp.core.errors import SetupError
from pytest_chp.files.state import make_state_dir
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.store.database import Database, StoreRefused
from pytest_chp.store.records import Store
from pytest_chp.store.sql import SqlStore
from pytest_chp.store.sqlite import Sqlite


def open_store(settings: Settings, redactor: Redactor | None = None) -> Store:
    """Creates it if there is none. The caller closes it. A run that saves itself gives its own redactor."""
    database = _connect(settings)
    try:
        database.set_up()
    except BaseException:
        database.close()
        raise
    return SqlStore(database, redactor or settings.redactor())


def _connect(settings: Settings) -> Database:
    if isinstance(settings.store, str):
        return _connect_to_postgres(settings.store)
    path: Path = settings.store or settings.state_dir / "store.sqlite"
    if path.is_relative_to(settings.state_dir):
        try:
            make_state_dir(settings.state_dir)
        except OSError as error:
            remedy = "Make the folder writable, or set `store` to another place."
            raise SetupError(f"the store cannot be used: {error}", remedy, path) from error
    return Sqlite(path)


def _connect_to_postgres(url: str) -> Database:
    try:
        from pytest_chp.store.postgres import connect

        return connect(url)
    except ImportError as error:
        problem = f"a Postgres store needs a driver: {error}"
        raise StoreRefused(problem, "Run `pip install 'pytest-chp[postgres]'`.") from error
