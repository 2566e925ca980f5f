pytest_plugins = ["tests.parts.postgres", "tests.parts.browser", "tests.parts.fake_services"]
