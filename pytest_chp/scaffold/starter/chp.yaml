# yaml-language-server: $schema=.schemas/config.json
# Paths are relative to this file. The goldens are in goldens/.

# Name your own function here. Or replace this line with `command: node agent.js`, or with `model: NAME`.
agent: agent.py:decide
