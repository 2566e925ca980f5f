"""The data that travels between layers, checked once at the edge."""
