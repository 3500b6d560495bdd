"""The kinds of agent. Each turns a task and a script into a trace."""
