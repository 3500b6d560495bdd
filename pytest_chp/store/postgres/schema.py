"""The store's tables, with a tenant in every key."""

from pytest_chp.files.postgres.tenancy import TENANT, Part
from pytest_chp.store.schema import FORMAT, MIGRATIONS, TABLES

# No login may update. This stops the owner too.
_APPEND_ONLY = (
    "CREATE FUNCTION refuse_update() RETURNS trigger LANGUAGE plpgsql "
    "AS $$ BEGIN RAISE 'evidence is append-only'; END $$",
    "CREATE TRIGGER append_only BEFORE UPDATE ON evidence FOR EACH ROW EXECUTE FUNCTION refuse_update()",
)

STORE = Part(
    "store",
    FORMAT,
    [table.name for table in TABLES],
    [*(statement for table in TABLES for statement in table.definition({"tenant": TENANT})), *_APPEND_ONLY],
    MIGRATIONS,
)
