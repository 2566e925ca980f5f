"""The one workspace that all visitors share, opened before the first of them asks."""

import threading
from contextlib import suppress
from datetime import datetime
from importlib import import_module

from evalcore.admin.sources import current_source
from evalcore.errors import EvalcoreError
from evalcore.settings import Settings, load_settings
from evalcore.workspace import Workspace, connect

_lock = threading.Lock()
_open: dict[object, Workspace] = {}


def shared_workspace(settings: Settings) -> Workspace:
    """Opened again when the settings or the source change, and each day, so that the demo's logs move on."""
    key = (
        current_source(settings),
        datetime.now(settings.timezone).date(),
        *settings.as_environment().items(),
    )
    with _lock:
        if key not in _open:
            # Not closed: an open dialog may still be using it. Its connections end with its last user.
            _open.clear()
            _open[key] = connect(settings)
        return _open[key]


def reopen() -> None:
    with _lock:
        _open.clear()


def warm_up() -> None:
    # The first page shows what went wrong, with its remedy.
    with suppress(EvalcoreError):
        shared_workspace(load_settings())
    for module in ("scipy.special", "evalcore.ui.overview", "evalcore.analysis.themes"):
        import_module(module)
