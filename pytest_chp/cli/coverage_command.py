"""`chp coverage`: the rules of the system prompt whose loss no golden would notice."""

import asyncio
import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pytest_chp.cli.flags import add_config_option
from pytest_chp.cli.plugins import load_plugins
from pytest_chp.config.load import load_settings
from pytest_chp.config.settings import Flags, Settings
from pytest_chp.core.coverage import Coverage
from pytest_chp.core.errors import SetupError
from pytest_chp.expectations.rubric import require_judge
from pytest_chp.files.atomic import write_atomically
from pytest_chp.goldens.load import find_golden_files, load_goldens
from pytest_chp.report.display import counted, shown
from pytest_chp.report.html.render import with_coverage
from pytest_chp.runner.builtin import REPORT_HTML
from pytest_chp.runner.context import RunContext, plain_policy
from pytest_chp.runner.coverage import measure_coverage

_FLAGS = ("agent", "command", "model", "base_url", "goldens")
_LONGEST = 500
_NO_PROMPT = "There is nothing to cover: the gate saw no system prompt go to a model."


def configure(parser: ArgumentParser) -> None:
    add_config_option(parser)
    for name in (name.replace("_", "-") for name in _FLAGS):
        parser.add_argument(f"--{name}", help=f"as --chp-{name}")
    parser.add_argument("--json", action="store_true", help="print the rules and their tasks as JSON")


def run(arguments: Namespace) -> int:
    root, extensions = load_plugins()
    flags = Flags(config=arguments.config, **{name: getattr(arguments, name) for name in _FLAGS})
    settings = load_settings(flags, root, Path.cwd(), extensions.gather("chp_codes"))
    if settings.service and not settings.service.serve:
        raise SetupError(
            "the prompt of a service that already runs is out of reach", "Start it with `serve`."
        )
    goldens = load_goldens(find_golden_files(settings.goldens))
    goldens = [golden for golden in goldens if golden.tier != "nightly" or settings.tier == "nightly"]
    require_judge(goldens, settings)
    context = RunContext(settings, plain_policy(settings), extensions, settings.redactor())
    coverage = asyncio.run(measure_coverage(goldens, context))
    scrubbed = context.redactor.for_records().plain(coverage)
    coverage = msgspec.convert(scrubbed, Coverage)
    report = _write_report(coverage, settings) if coverage.rules else None
    if arguments.json:
        print(json.dumps({name: value for name, value in scrubbed.items() if name != "prompts"}, indent=2))
    else:
        print("\n".join([*_lines(coverage), *[f"report: {report}"] * bool(report)]))
    return 0


def _lines(coverage: Coverage) -> Iterator[str]:
    for rule in coverage.uncovered:
        yield f"uncovered: {shown(rule.text, _LONGEST)}"
        if rule.suggestion:
            yield f"  a model suggests the golden: {json.dumps(rule.suggestion, ensure_ascii=False)}"
    if coverage.failing:
        yield f"left out, as they fail with the whole prompt: {shown(', '.join(coverage.failing), _LONGEST)}"
    if not coverage.rules:
        yield _NO_PROMPT
        return
    covered = len(coverage.rules) - len(coverage.uncovered)
    yield (
        f"{covered} of {counted(len(coverage.rules), 'rule')} covered by "
        f"{counted(coverage.goldens, 'golden')}, in {counted(coverage.runs, 'agent run')}"
    )


def _write_report(coverage: Coverage, settings: Settings) -> Path:
    path = settings.report_dir / REPORT_HTML
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, with_coverage(path.read_text("utf-8") if path.exists() else "", coverage))
    except (OSError, UnicodeError) as error:
        raise SetupError(f"the report cannot be written: {error}", "Set `report_dir`.", path) from None
    return path
