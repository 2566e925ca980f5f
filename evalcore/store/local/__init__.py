"""The PostgreSQL that starts by itself where no database is connected."""

from evalcore.store.local.server import LocalServer

__all__ = ["LocalServer"]
