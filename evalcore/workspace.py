"""The one object behind the pages, the commands and the Python API."""

from typing import Any, Self

from evalcore.causes import Causes
from evalcore.diagnoses import Diagnoses
from evalcore.doctor import Doctor
from evalcore.erasure import Erasure
from evalcore.errors import InputError
from evalcore.exports import Exports
from evalcore.imports import Imports
from evalcore.review import Review
from evalcore.scope import Source
from evalcore.settings import Settings, load_settings
from evalcore.setup import Setup
from evalcore.sources import current_source, open_store
from evalcore.themes import Theming


class Workspace(Doctor, Exports, Imports, Review, Theming, Causes, Diagnoses, Erasure, Setup):
    """Every use case, on one source. Safe to share between threads."""

    def close(self) -> None:
        self.store.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(settings: Settings | None = None, *, source: Source | None = None, **overrides: Any) -> Workspace:
    """Open what the settings name; a keyword such as `org_id=` goes before the environment."""
    if settings and overrides:
        raise InputError(
            f"Both settings and {min(overrides)}= were given.",
            "Give `load_settings` the keywords, or leave the settings out.",
        )
    settings = settings or load_settings(**overrides)
    source = source or current_source(settings)
    return Workspace(settings, open_store(settings, source), source)
