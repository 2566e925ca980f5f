"""The agents that a case can be replayed through."""
