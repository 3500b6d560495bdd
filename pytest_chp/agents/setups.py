"""Reading the set-up out of a run's requests, and changing it on their way to the model."""

import copy
import json
from collections.abc import Iterator

from pytest_chp.core.setups import TOOL, Setup, SetupChange, SetupEdit
from pytest_chp.wire import Api
from pytest_chp.wire.messages import Json

_SYSTEM_ROLES = ("system", "developer")
_PROMPT_FIELDS = ("system", "instructions", "systemInstruction", "system_instruction")
# These name one call or one user, and differ from run to run.
_PASSING_FIELDS = ("user", "metadata", "prompt_cache_key", "safety_identifier", "previous_response_id")
_CREDENTIALS = ("authorization", "authorization_token", "headers")
_MOST_KEPT = 12


def note_setup(setup: Setup, api: Api, request: Json) -> None:
    prompt = "\n\n".join(holder[key] for holder, key in _system_slots(api, request))
    _keep(setup.prompts, prompt)
    for name, value in request.items():
        if name not in (api.history_key, "tools", *_PROMPT_FIELDS, *_PASSING_FIELDS) and value is not None:
            _keep(setup.fields.setdefault(name, []), _spelt(value))
    for tool in request.get("tools") or ():
        _keep(setup.fields.setdefault(_field_of(tool), []), _spelt(tool))


def with_edit(edit: SetupEdit, api: Api, request: Json) -> Json:
    request = copy.deepcopy(request)
    slots = list(_system_slots(api, request))
    texts = edit.prompt([holder[key] for holder, key in slots])
    for (holder, key), text in zip(slots, texts, strict=False):
        # Some providers refuse an empty text.
        holder[key] = text if text.strip() else "."
    if texts and not slots:
        opening = api.conversation([{"role": "system", "content": texts[0]}], ())
        history = [*opening[api.history_key], *api.history(request)]
        request |= {name: value for name, value in opening.items() if value} | {api.history_key: history}
    for change in edit.undone:
        (_undo_tool if change.where.startswith(TOOL) else _undo_field)(change, request)
    return request


def _system_slots(api: Api, request: Json) -> Iterator[tuple[Json, str]]:
    unread = "".join(text for role, text in api.turns(request) if role in _SYSTEM_ROLES)
    for holder, key in api.text_slots(request) if unread else ():
        if holder[key] and unread.startswith(holder[key]):
            unread = unread.removeprefix(holder[key])
            yield holder, key


def _keep(values: list[str], value: str) -> None:
    if value and value not in values and len(values) < _MOST_KEPT:
        values.append(value)


def _field_of(tool: Json) -> str:
    named = tool.get("function") or tool
    return (
        f"{TOOL}{named.get('name') or named.get('server_label') or tool.get('type') or next(iter(tool), '')}"
    )


def _spelt(value: object) -> str:
    return json.dumps(_without_credentials(value), ensure_ascii=False, default=str)


def _without_credentials(value: object) -> object:
    """A remote tool server's stand at the top of its entry."""
    if isinstance(value, list):
        return [_without_credentials(item) for item in value]
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if key not in _CREDENTIALS}
    return value


def _undo_field(change: SetupChange, request: Json) -> None:
    value = request.get(change.where)
    if (None if value is None else _spelt(value)) == change.after:
        request.pop(change.where, None)
        request |= {change.where: json.loads(change.before)} if change.before else {}


def _undo_tool(change: SetupChange, request: Json) -> None:
    tools = list(request.pop("tools", None) or ())
    place = next((n for n, tool in enumerate(tools) if _field_of(tool) == change.where), len(tools))
    if place < len(tools) or change.after is None:
        tools[place : place + 1] = [json.loads(change.before)] if change.before else []
    request |= {"tools": tools} if tools else {}
