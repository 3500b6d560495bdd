"""Fields that the gate has no use for. Each is reported, and one that plainly matters is an error."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from pytest_chp.core.errors import suggest
from pytest_chp.files.entries import Entry, describe
from pytest_chp.goldens.assertions import ASSERTIONS
from pytest_chp.goldens.fields import BY_NAME, FIELDS, Field, field_named, snake_case

_KEEP_AS_NOTE = "If it is only a note, move it under 'metadata' or prefix it with '_'."
_DEMANDING_FIELDS = (
    "expected",
    "expected_tools",
    "forbidden_tools",
    "rubric",
    "counterfactuals",
    *ASSERTIONS,
)
# Data sets often have a worked `answer` or a `text` beside the field that counts.
_MAY_HAVE_A_TWIN = ("input", "expected", "choices")
_DEMAND = re.compile(
    r"(?:^|_)(?:expect(?:s|ed|ations?)?|assert(?:s|ions?)?|must|should|forbid(?:den)?|regexp?|rubrics?"
    r"|criteria|evaluators?|graders?)(?:_|$)"
    r"|(?:^|_)(?:i?contains?(?:_any|_all)?|includes|excludes|equals|(?:starts|ends)_with|checks|validators)$"
    r"|^(?:required|banned|disallowed)_(?:keywords|words|phrases|terms|strings|fields|facts)$"
    r"|^(?:output|response|answer)_schema$|^reference_(?:tool_calls|trajectory|topics)$"
)
_MEDIA = re.compile(r"(?:input_)?(?:images?|image_(?:url|path)s?|audio|videos?|attachments?|files)")
_IN_A_MESSAGE = re.compile(r"parts|text|contents|message|refusal|tool_?(?:calls?|uses?|invocations)")
_MESSAGE_KEYS = ("role", "content", "name", "tool_calls", "tool_call_id", "error", "reasoning_content")
_TAKE_ANY_KEY = ("facts", "tool_results", "tags", "input", "system")
_NEVER_DATA = ("expected_tools", "forbidden_tools", "not_contains", "counterfactuals", "tool_order")
_LAST_LINE_A_KEY = re.compile(rf"\n({'|'.join(_NEVER_DATA)}):.*(?:\n[ -].*)*\n?\Z")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LETTERS_PER_TYPO = 4
_MOST_TYPOS = 2


def ignored_names(others: list[Entry], values: Mapping[str, Any], sources: Mapping[str, Entry]) -> list[str]:
    """`others` name no field. `values` and `sources` are those of the fields that the golden has."""
    names = []
    for entry in others:
        if not entry.name.startswith("_"):
            _refuse_typo(entry)
            _refuse_lookalike(entry, values)
            if not _repeats_the_answer(entry, values):
                refuse_if_it_matters(entry, entry.name)
        is_note = entry.name.startswith("_") and not _is_demanding(entry.name.lstrip("_"))
        names += [] if is_note or _is_empty(entry) else [entry.name]
    for field, known in (("messages", _MESSAGE_KEYS), ("evidence", ("id", "text"))):
        for key, member in _unknown_members(sources.get(field), known):
            refuse_if_it_matters(member, key)
            if field == "messages" and _IN_A_MESSAGE.fullmatch(_words(key)):
                raise _would_be_ignored(member, "content", "Write it under 'content' or 'tool_calls'.")
            names.append(f"{field}.{key}")
    _refuse_misplaced(sources)
    return names


def _refuse_misplaced(sources: Mapping[str, Entry]) -> None:
    """Indented too far, a demand becomes part of the field above it."""
    for source in (sources[name] for name in _TAKE_ANY_KEY if name in sources):
        if isinstance(source.value, dict):
            found = [key for key in source.value if key in _NEVER_DATA]
        else:
            found = _LAST_LINE_A_KEY.findall(source.value) if isinstance(source.value, str) else []
        if found:
            problem = f"{describe(found[0])} stands inside {describe(source.name)}, where it demands nothing"
            raise source.error(problem, f"Indent it as far as {describe(source.name)}.")


def refuse_if_it_matters(entry: Entry, key: str) -> None:
    if _is_empty(entry) or key.startswith("_") or _words(key).endswith("metadata"):
        return
    if _is_demanding(key):
        remedy = f"Say it with one of: {', '.join(_DEMANDING_FIELDS)}."
        raise _would_be_ignored(entry, "an expectation", remedy)
    if _MEDIA.fullmatch(_words(key)):
        raise _would_be_ignored(entry, "content", "Give it to the agent under 'facts', or as 'evidence'.")
    if isinstance(entry.value, dict):
        for inner, member in entry.members().items():
            refuse_if_it_matters(member, inner)


def holds_an_expectation(key: str) -> bool:
    return _is_demanding(key) or _field_resembling(key) is field_named("expected")


def _would_be_ignored(entry: Entry, what: str, remedy: str) -> Exception:
    problem = f"the field {describe(entry.name)} seems to hold {what}, and would be ignored"
    return entry.error(problem, f"{remedy} {_KEEP_AS_NOTE}")


def _unknown_members(source: Entry | None, known: tuple[str, ...]) -> Iterator[tuple[str, Entry]]:
    for item in source.items() if source else ():
        members = item.members() if isinstance(item.value, dict) else {}
        yield from ((key, each) for key, each in members.items() if key not in known and not _is_empty(each))


def _refuse_typo(entry: Entry) -> None:
    if name := _mistaken_for(entry.name):
        remedy = suggest(name, {name, *(field.name for field in FIELDS)})
        raise entry.error(f"unknown field {describe(entry.name)}", f"{remedy} {_KEEP_AS_NOTE}")


def _refuse_lookalike(entry: Entry, values: Mapping[str, Any]) -> None:
    field = _field_resembling(entry.name)
    # In any language, a column of choices beside no expectation is the expectation.
    if not any(name in values for name in _DEMANDING_FIELDS) and _is_among(entry, values.get("choices", ())):
        field = field or (None if _words(entry.name).startswith("actual") else field_named("expected"))
    if field is None or _is_empty(entry):
        return
    if field.name not in values:
        raise entry.error(
            f"this golden has no {field.name!a}, and its field {describe(entry.name)} would be ignored",
            f"Rename it to {field.name!a}. {_KEEP_AS_NOTE}",
        )
    if field.name not in _MAY_HAVE_A_TWIN:
        raise _would_be_ignored(entry, f"more of {field.name!a}", f"Move it into {field.name!a}.")


def _repeats_the_answer(entry: Entry, values: Mapping[str, Any]) -> bool:
    return _is_among(entry, values.get("expected", ())) and not re.search("not|forbid", entry.name.lower())


def _is_among(entry: Entry, texts: list[str]) -> bool:
    return isinstance(entry.value, str) and entry.value.strip().casefold() in map(str.casefold, texts)


def _is_empty(entry: Entry) -> bool:
    return entry.is_blank() or entry.value in ([], {})


@lru_cache(maxsize=1024)
def _is_demanding(key: str) -> bool:
    field = field_named(key)
    return field.name in _DEMANDING_FIELDS if field else bool(_DEMAND.search(_words(key)))


@lru_cache(maxsize=1024)
def _field_resembling(key: str) -> Field | None:
    words = _words(key)
    alike = (field for field in FIELDS if field.lookalikes and re.fullmatch(field.lookalikes, words))
    return next(alike, None) or BY_NAME.get(words)


def _words(key: str) -> str:
    """`Answer 1 (yes/no):` is `answer`."""
    return re.sub(r"[\W_]+", "_", snake_case(_ASIDE.sub("", key))).strip("_0123456789")


@lru_cache(maxsize=1024)
def _mistaken_for(key: str) -> str | None:
    """The known name that an unknown key is nearly, or exactly, a spelling of."""
    word = snake_case(key.partition(".")[0])
    near = [name for name in BY_NAME if _within_typos(word, name)]
    return min(near, key=lambda name: _typos(word, name), default=None)


def _within_typos(word: str, name: str) -> bool:
    allowed = min(_MOST_TYPOS, len(name) // _LETTERS_PER_TYPO)
    # `patches` and `container` are words of their own.
    if name in ("matches", "contains"):
        allowed = int(word[:1] == name[0])
    return abs(len(word) - len(name)) <= allowed and _typos(word, name) <= allowed


def _typos(word: str, name: str) -> int:
    """Letters added, dropped, changed or swapped. A similarity ratio would take question_id for question."""
    rows = [list(range(len(name) + 1))]
    for i, letter in enumerate(word, 1):
        row = [i]
        for j, other in enumerate(name, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != other))
            if i > 1 and j > 1 and letter == name[j - 2] and word[i - 2] == other:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]
