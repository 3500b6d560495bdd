"""What CI must install to get the pytest-chp that is installed here."""

import json
import re
from importlib.metadata import distributions
from urllib.parse import quote, urlsplit

# Not a valid requirement, so pip stops at it instead of fetching a stranger's package.
FILL_IN = "FILL-IN:git+https://HOST/OWNER/pytest-chp@COMMIT"
# Anything else could end a quotation in the workflow's YAML or shell.
_SAFE_IN_URL = "/:@%+=#[]"


def installed_requirement() -> str | None:
    records = (each.read_text("direct_url.json") for each in distributions(name="pytest-chp"))
    return git_requirement(next(filter(None, records), "{}"))


def git_requirement(direct_url: str) -> str | None:
    """From a PEP 610 record: the git URL at its commit, with no credentials. None for any other source."""
    try:
        record = json.loads(direct_url)
        url, source = urlsplit(record["url"]), record["vcs_info"]
        if source["vcs"] != "git":
            return None
        user, _, host = url.netloc.rpartition("@")
        # SSH needs its login name, which is no secret. Over HTTP a lone name is often a token.
        login = f"{user}@" if url.scheme == "ssh" and re.fullmatch(r"[\w.-]+", user) else ""
        folder = f"#subdirectory={record['subdirectory']}" if record.get("subdirectory") else ""
        return quote(
            f"git+{url.scheme}://{login}{host}{url.path}@{source['commit_id']}{folder}", _SAFE_IN_URL
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
