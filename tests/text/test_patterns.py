import gc
import pkgutil
from importlib import import_module

from pytest_chp.text.patterns import lazy_pattern

RULES = ("claims", "core", "expectations", "interventions", "packets")
NEED_AN_EXTRA = ("nli_model", "postgres", "dynamodb", "lancedb", "mongodb", "redis_lock")


def test_every_lazy_pattern_compiles():
    for name in RULES:
        package = import_module(f"pytest_chp.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith(NEED_AN_EXTRA):
                import_module(module.name)
    kind = type(lazy_pattern(""))
    patterns = [each for each in gc.get_objects() if type(each) is kind]
    assert len(patterns) > 400
    assert all(isinstance(each.pattern, str) for each in patterns)
