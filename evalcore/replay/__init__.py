"""Sending cases to the agent, and saving each result."""
