"""The plugin manager for the `chp_*` hooks."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FunctionType, MethodType
from typing import Any

import pluggy

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.runner import builtin, hookspecs

PREFIX = "chp_"


class Extensions(pluggy.PluginManager):
    """Like pytest, it knows a hook by its name and needs no decorator."""

    def __init__(self) -> None:
        super().__init__("chp")
        self.add_hookspecs(hookspecs)
        for plugin in (builtin, *builtin.REPORTERS):
            self.register(plugin)

    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        # Not isroutine(), which would take a fixture named chp_something for a hook.
        if not name.startswith(PREFIX) or not isinstance(getattr(plugin, name), FunctionType | MethodType):
            return None
        options: Any = {}
        return super().parse_hookimpl_opts(plugin, name) or options

    def adopt(self, plugin: object) -> None:
        """Registers a conftest or another plugin, if it has hooks of ours."""
        names = [name for name in dir(plugin) if self.parse_hookimpl_opts(plugin, name) is not None]
        if not names or self.is_registered(plugin):
            return
        file = getattr(plugin, "__file__", None)
        known = [name for name in vars(hookspecs) if name.startswith(PREFIX)]
        for name in sorted(set(names) - set(known)):
            raise SetupError(f"{name} is not a hook", suggest(name, known), file)
        try:
            self.register(plugin, f"plugin-{id(plugin)}")
        except pluggy.PluginValidationError as error:
            raise SetupError(str(error), "Give the hook only arguments that it has.", file) from None

    def gather(self, hook: str, **arguments: object) -> list[Any]:
        """Everything that the plugins offer, the built-in things first."""
        with _blaming(hook):
            offers = getattr(self.hook, hook)(**arguments)
            if any(isinstance(offer, str) or not isinstance(offer, Iterable) for offer in offers):
                raise SetupError(f"{hook} did not return a list", "Return a list, even of one thing.")
            return [item for offer in reversed(offers) for item in offer]

    def first(self, hook: str, **arguments: object) -> Any:
        with _blaming(hook):
            return getattr(self.hook, hook)(**arguments)


@contextmanager
def _blaming(hook: str) -> Iterator[None]:
    try:
        yield
    except SetupError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        problem = f"{hook} raised {type(error).__name__}: {error}"
        raise SetupError(problem, "Mend the hook.", frame.filename, frame.lineno) from None
