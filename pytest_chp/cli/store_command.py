"""`chp store`: the logins of a shared Postgres store."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from pytest_chp.core.errors import SetupError
from pytest_chp.files.postgres import URL_SCHEMES, require_driver

# Not an argument, which others on the machine could read, nor the config's `store`, which is a tenant's.
_OWNER_URL = "CHP_OWNER_URL"


def configure(parser: ArgumentParser) -> None:
    parser.epilog = f"Set {_OWNER_URL} to the postgresql:// URL of the database's owner."
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    add = verbs.add_parser("add-login", help="make a login, and print its password once")
    add.add_argument("login", metavar="NAME")
    add.add_argument("--tenant", required=True, help="whose rows it sees; the owner's are those of `default`")
    add.add_argument("--role", required=True, choices=["reader", "writer", "admin"])
    remove = verbs.add_parser("remove-login", help="drop a login, and keep its tenant's rows")
    remove.add_argument("login", metavar="NAME")
    verbs.add_parser("logins", help="list each login with its tenant and role")


def run(arguments: Namespace) -> int:
    url = os.environ.get(_OWNER_URL, "").strip()
    if not url.startswith(URL_SCHEMES):
        remedy = "Set it to the postgresql:// URL of the database's owner."
        raise SetupError(f"{_OWNER_URL} does not hold a Postgres URL", remedy)

    require_driver()
    from pytest_chp.files.postgres.logins import add_login, list_logins, remove_login
    from pytest_chp.files.postgres.session import Session
    from pytest_chp.files.postgres.tenancy import set_up
    from pytest_chp.packets.ledgers.postgres import LEDGER
    from pytest_chp.store.postgres import STORE

    with closing(Session(url)) as session:
        # Both now, as a tenant's login can make neither.
        set_up(session, STORE, LEDGER)
        if arguments.verb == "add-login":
            password = add_login(session, arguments.login, arguments.tenant, arguments.role)
            print(f"Added {arguments.login}. Its password is shown only now:", file=sys.stderr)
            print(password)
        elif arguments.verb == "remove-login":
            remove_login(session, arguments.login)
            print(f"Removed {arguments.login}.")
        else:
            for row in list_logins(session):
                print(*row, sep="\t")
    return 0
