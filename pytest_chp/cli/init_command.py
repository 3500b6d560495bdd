"""`chp init`: a working evals/ and a CI workflow in the current folder."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pytest_chp.scaffold.project import EVALS, WORKFLOW, own_suite, starter_files, support_files, write_new
from pytest_chp.scaffold.requirement import FILL_IN, installed_requirement


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Run it in the root of your repository. It overwrites nothing."


def run(arguments: Namespace) -> int:
    folder, requirement = Path.cwd(), installed_requirement()
    own = own_suite(folder)
    for path in own:
        print(f"kept   {path.as_posix()}")
    files = ({} if own else starter_files()) | support_files(folder, requirement or FILL_IN)
    written = set()
    for path, text in files.items():
        if write_new(folder / path, text):
            written.add(path)
        print(f"{'wrote' if path in written else 'kept ':6} {path.as_posix()}")
    if own:
        print(f"\n{EVALS}/ has files of its own, so the example was left out.")
    if WORKFLOW in written:
        print(f"\n{_about_source(requirement)}")
    if (folder / EVALS / "chp.yaml").exists():
        print("\nNext: pytest --chp-eval")
    else:
        print("\nNext, with your agent and goldens: pytest --chp-eval --chp-agent=FILE.py:NAME")
    return 0


def _about_source(requirement: str | None) -> str:
    if requirement is None:
        return (
            "This pytest-chp was not installed from a git URL, so CI cannot fetch the same one.\n"
            f"In {WORKFLOW.as_posix()}, replace {FILL_IN}\n"
            "with the git URL of your copy, or the path of a wheel in your repository."
        )
    if requirement.startswith("git+file:"):
        return (
            f"The workflow installs {requirement}\n"
            f"That is on this machine only: in {WORKFLOW.as_posix()}, change it to a URL that CI can reach."
        )
    return f"The workflow installs {requirement}"
