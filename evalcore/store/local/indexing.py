"""The local logs are evalcore's own, so they always get the optional indexes."""

from evalcore.store.api import admin as api
from evalcore.store.client import Store
from evalcore.store.indexes import build
from evalcore.store.postgres import PostgresTransport


def index_local(store: Store, transport: PostgresTransport) -> None:
    status = api.status(store)
    build(transport, status.missing_indexes, status.trigram_schema)
