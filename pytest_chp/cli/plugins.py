"""The root and the plugins as pytest finds them, so that a command has the same hooks as the gate."""

from pathlib import Path

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.runner.extensions import Extensions


def load_plugins() -> tuple[Path, Extensions]:
    project = _Project()
    if pytest.main(["--capture=no", "--assert=plain"], plugins=[project]) != pytest.ExitCode.OK:
        raise SetupError("pytest could not load this project's plugins", "Mend the error shown above.")
    extensions = Extensions()
    for plugin in project.plugins:
        extensions.adopt(plugin)
    return project.root, extensions


class _Project:
    root: Path
    plugins: list[object]

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> int:
        self.root, self.plugins = config.rootpath, list(config.pluginmanager.get_plugins())
        return pytest.ExitCode.OK
