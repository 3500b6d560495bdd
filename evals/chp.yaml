# Paths are relative to this file. The goldens are in goldens/, the default.
agent: agent.py:decide

# A tool marked `read` has no side effects, so it may run again on an edited branch.
tools:
  get_order: read
  get_application: read
  get_project: read
  get_release: read
  get_transfer: read
