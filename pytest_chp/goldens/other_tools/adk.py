"""Google ADK's eval sets. Each turn is a golden, with the turns before it as its conversation."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pytest_chp.files.entries import Entry
from pytest_chp.goldens.other_tools.translation import Translation, items_of, members_of, unenforceable

_TOOL = "ADK"
_UNENFORCEABLE = ("conversation_scenario", "final_session_state")
_OF_A_CASE = ("eval_id", "name", "conversation", "data", "session_input", "initial_session", "rubrics")
_OF_A_TURN = ("user_content", "query", "final_response", "reference", "intermediate_data", "rubrics")
_BOOKKEEPING = ("invocation_id", "creation_timestamp")

Members = Mapping[str, Entry]


def cases_in(document: Any, path: Path) -> list[Members]:
    """Empty for any other document. Older files are a list of turns, or of named lists of turns."""
    whole = Entry("", document, path, 1)
    if isinstance(document, dict):
        is_set = "eval_cases" in document or "evalCases" in document
        return [*map(members_of, items_of(members_of(whole).get("eval_cases")))] if is_set else []
    if _is_old_turns(document):
        return [{"data": whole}]
    is_named = isinstance(document, list) and any(
        isinstance(case, dict) and _is_old_turns(case.get("data")) for case in document
    )
    return [*map(members_of, whole.items())] if is_named else []


def _is_old_turns(value: Any) -> bool:
    turns = [turn for turn in value if isinstance(turn, dict)] if isinstance(value, list) else []
    return any("query" in turn and "expected_tool_use" in turn for turn in turns)


def from_case(case: Members, path: Path) -> Iterator[Translation]:
    session = members_of(case.get("session_input") or case.get("initial_session"))
    for key, holder in [*((key, case) for key in _UNENFORCEABLE), ("events", session)]:
        if key in holder:
            raise unenforceable(_TOOL, key, holder[key])
    name = case.get("eval_id") or case.get("name")
    turns = items_of(case.get("conversation") or case.get("data"))
    if name and not turns:
        raise name.error("this eval case has no conversation", "Give it one, or remove it.")
    history: list[dict[str, Any]] = []
    for number, entry in enumerate(turns, 1):
        turn, golden = members_of(entry), Translation(path, entry.line or 1)
        if name:
            golden.put("id", name.trimmed() + (f"-turn-{number}" if len(turns) > 1 else ""))
        golden.put("facts", session["state"].value if "state" in session else None)
        history = _add_turn(golden, turn, history)
        for rubric in [*items_of(turn.get("rubrics")), *items_of(case.get("rubrics")) * (entry is turns[-1])]:
            content = members_of(members_of(rubric).get("rubric_content"))
            if "text_property" not in content:
                raise rubric.error(f"{rubric.name} has no text", "Give it rubric_content.text_property.")
            golden.demand("rubric", content["text_property"].text(), rubric)
        golden.ignore(case, (*_OF_A_CASE, *_BOOKKEEPING))
        golden.ignore(turn, (*_OF_A_TURN, *_BOOKKEEPING, "expected_tool_use"))
        yield golden


def _add_turn(golden: Translation, turn: Members, history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Returns the conversation with this turn in it, as the eval set expects it to go."""
    asked = _text(turn.get("user_content") or turn.get("query"))
    answer = _text(turn.get("final_response") or turn.get("reference"))
    history = [*history, {"role": "user", "content": asked}]
    golden.put(*(("messages", history) if len(history) > 1 else ("input", asked)))
    golden.put("expected", answer)
    calls, results = _tool_use(turn)
    golden.put("expected_tools", calls)
    golden.put("tool_order", len(calls) > 1)
    exchanged: list[dict[str, Any]] = []
    canned = []
    for call in calls:
        if (result := next((each for each in results if each["name"] == call["name"]), None)) is not None:
            results.remove(result)
            canned.append({**call, "result": result["response"]})
            exchanged += [
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "content": result["response"]},
            ]
    golden.put("tool_results", canned)
    return [*history, *exchanged, *([{"role": "assistant", "content": answer}] if answer else [])]


def _tool_use(turn: Members) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    data = members_of(turn.get("intermediate_data"))
    contents = [
        members_of(members_of(event).get("content")) for event in items_of(data.get("invocation_events"))
    ]
    parts = [members_of(part) for content in contents for part in items_of(content.get("parts"))]
    calls = items_of(turn.get("expected_tool_use") or data.get("tool_uses"))
    calls += [part["function_call"] for part in parts if "function_call" in part]
    results = items_of(data.get("tool_responses"))
    results += [part["function_response"] for part in parts if "function_response" in part]
    return (
        [
            {"name": _value(call, "name", "tool_name"), "args": _value(call, "args", "tool_input")}
            for call in calls
        ],
        [{"name": _value(result, "name"), "response": _value(result, "response")} for result in results],
    )


def _value(entry: Entry, *keys: str) -> Any:
    members = members_of(entry)
    return next((members[key].value for key in keys if key in members), None)


def _text(content: Entry | None) -> str:
    if content is None or not isinstance(content.value, dict):
        return content.text() if content else ""
    texts = []
    for part in map(members_of, items_of(members_of(content).get("parts"))):
        if others := [key for key in part if key not in ("text", "thought", "thought_signature")]:
            raise unenforceable(_TOOL, others[0], part[others[0]])
        if "text" in part and not ("thought" in part and part["thought"].switch()):
            texts.append(part["text"].value)
    return "\n".join(texts).strip()
