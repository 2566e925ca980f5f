"""The local logs are evalcore's own, so they always get the optional indexes."""

from evalcore.store.client import Store
from evalcore.store.indexes import build
from evalcore.store.postgres import PostgresTransport
from evalcore.store.status import Status


def index_local(store: Store, transport: PostgresTransport) -> None:
    status = Status.model_validate(store.call("status"))
    build(transport, status.missing_indexes, status.trigram_schema)
