"""Telling which tool wrote a document or a record."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.fields import snake_case
from pytest_chp.goldens.other_tools import adk, promptfoo, pydantic_evals, ragas
from pytest_chp.goldens.other_tools.deepeval import CONVERSATION_KEYS, from_deepeval
from pytest_chp.goldens.other_tools.inspect_ai import from_inspect
from pytest_chp.goldens.other_tools.translation import Translation


def translated_document(document: Any, path: Path) -> Iterable[LinedDict] | None:
    """None unless the document as a whole is another tool's."""
    if promptfoo.is_config(document):
        return promptfoo.from_config(document, path)
    if pydantic_evals.is_dataset(document):
        return pydantic_evals.from_dataset(document, path)
    if cases := adk.cases_in(document, path):
        return (golden for case in cases for golden in adk.from_case(case, path))
    return None


def translated_record(record: LinedDict, path: Path) -> Iterable[LinedDict]:
    """One of ours comes back as it is."""
    if isinstance(record, Translation):
        return [record]
    if promptfoo.is_test(record):
        return promptfoo.from_test(record, path)
    if any(map(promptfoo.is_expected_column, record)):
        return promptfoo.from_row(record, path)
    if ragas.is_sample(record):
        return ragas.from_sample(record, path)
    return [from_deepeval(from_inspect(record, path), path)]


def is_header(cells: list[str]) -> bool:
    """Of a table that has its tasks in columns which are not ours."""
    return (
        CONVERSATION_KEYS.issubset(cells)
        or "user_input" in map(snake_case, cells)
        or any(map(promptfoo.is_expected_column, cells))
    )
