"""A run as a series of model calls. The chat agent and the proxy in front of a program both drive it."""
