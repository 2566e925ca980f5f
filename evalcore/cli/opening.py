"""How a command begins: it reads the settings, names its source and opens it."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from evalcore.cli.dialogue import if_slow
from evalcore.cli.output import Output

if TYPE_CHECKING:
    from evalcore.scope import Source
    from evalcore.settings import Settings
    from evalcore.workspace import Workspace


def read_settings() -> tuple["Settings", "Source"]:
    from evalcore.admin.sources import current_source
    from evalcore.settings import load_settings

    settings = load_settings()
    return settings, current_source(settings)


@contextmanager
def opened(as_json: bool) -> Iterator[tuple["Workspace", Output]]:
    settings, source = read_settings()
    out = Output(settings, source, as_json=as_json)
    with open_workspace(settings, source) as workspace:
        yield workspace, out


def open_workspace(settings: "Settings", source: "Source") -> "Workspace":
    from evalcore.workspace import connect

    with if_slow("Opening the database…"):
        return connect(settings, source=source).acting(_login())


def _login() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return None
