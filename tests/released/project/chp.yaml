agent: agent.py:decide
tools: {get_order: read, refund: action}
