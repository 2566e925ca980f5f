pytest_plugins = [
    f"tests.parts.{part}" for part in ("postgres", "browser", "fake_services", "team", "new_team")
]
