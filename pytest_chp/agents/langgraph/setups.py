"""The set-up of a LangChain model's call, by way of a chat request that stands for it."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage

from pytest_chp.agents.langgraph.continuing import Request
from pytest_chp.agents.recorder import Recorder
from pytest_chp.core.json_values import to_plain
from pytest_chp.wire import OPENAI_CHAT


def outgoing(recorder: Recorder, model: BaseChatModel, request: Request) -> Request:
    """A parameter that an edit changes goes as an option of the call, which overrides the model's own."""
    prompts = [str(message.text) for message in request.messages if isinstance(message, SystemMessage)]
    options = {name: value for name, value in request.options.items() if name != "run_manager"}
    params = {
        "model": getattr(model, "model_name", None) or getattr(model, "model", None),
        "temperature": getattr(model, "temperature", None),
    }
    seen = to_plain(params | options) | {
        "messages": [{"role": "system", "content": text} for text in prompts]
    }
    sent = recorder.outgoing(OPENAI_CHAT, seen)
    if sent == seen:
        return request
    changed = {name: value for name, value in sent.items() if name != "messages" and value != seen.get(name)}
    kept = {name: value for name, value in request.options.items() if name in sent or name not in options}
    texts = [message["content"] for message in sent["messages"]]
    messages = [SystemMessage(texts.pop(0)) if isinstance(m, SystemMessage) else m for m in request.messages]
    return Request([*map(SystemMessage, texts), *messages], kept | changed)
