"""The demo: the HR assistant of a made-up company, and its made-up traffic."""
