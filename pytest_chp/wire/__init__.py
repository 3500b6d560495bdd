"""What models' APIs send and receive: one message and reply type, and one module for each API. No I/O."""

from pytest_chp.wire.anthropic import ANTHROPIC
from pytest_chp.wire.api import Api
from pytest_chp.wire.openai_chat import OPENAI_CHAT
from pytest_chp.wire.openai_responses import OPENAI_RESPONSES

__all__ = ["ANTHROPIC", "APIS", "ESSENTIAL_PARAMS", "FORMAT_PARAMS", "OPENAI_CHAT", "OPENAI_RESPONSES", "Api"]

APIS = (OPENAI_CHAT, OPENAI_RESPONSES, ANTHROPIC)
# Of all the APIs together, since gateways take one API's parameters on another's path.
ESSENTIAL_PARAMS = frozenset(name for api in APIS for name in api.essential_params)
FORMAT_PARAMS = frozenset(name for api in APIS for name in api.format_params)
