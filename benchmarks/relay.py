"""A loopback relay that makes a database as distant as a hosted one."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

ROUND_TRIP = 0.05


@contextmanager
def delayed(url: str) -> Iterator[str]:
    """The URL of the same local database, with every byte held back for half a round trip each way."""
    port, loop = urlsplit(url).port, asyncio.new_event_loop()

    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            while chunk := await reader.read(1 << 20):
                loop.call_later(ROUND_TRIP / 2, writer.write, chunk)
        loop.call_later(ROUND_TRIP, writer.close)

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(forward(reader, far_writer), forward(far_reader, writer))

    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield url.replace(f":{port}/", f":{server.sockets[0].getsockname()[1]}/")
    finally:
        loop.call_soon_threadsafe(server.close)
