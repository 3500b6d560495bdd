"""Open a page in the system's Chromium."""

import shutil
from contextlib import contextmanager

from tests.support.needs import missing

_NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    """Playwright runs an event loop on this thread while it is open, so hold it for one module at most."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        missing("chromium is not on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_NO_BACKGROUND_TRAFFIC)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def quiet_page(browser, path, **options):
    """The file as a page. On leaving, fail if it logged, raised, opened a dialog or requested anything."""
    noise = []
    page = browser.new_page(offline=True, **options)
    page.on("console", lambda message: noise.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: noise.append(f"error: {error}"))
    page.on("dialog", lambda dialog: (noise.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    page.on(
        "request", lambda request: request.url == path.as_uri() or noise.append(f"request: {request.url}")
    )
    try:
        page.goto(path.as_uri())
        yield page
    finally:
        page.close()
    assert not noise, noise
