"""A loopback relay in front of a test's own database, which can drop out or lie far away."""

import socket
import threading
import time
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from psycopg.conninfo import conninfo_to_dict, make_conninfo


class _Link(BaseRequestHandler):
    def handle(self):
        if self.server.down:
            return
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self.server.dial() as database:
            self.server.links += [self.request, database]
            threading.Thread(target=self.pump, args=(database, self.request, True), daemon=True).start()
            self.pump(self.request, database, False)

    def pump(self, source, sink, answering):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self.server.running.wait()
                if answering and self.server.asked.pop(source, False):
                    self.server.round_trips += 1
                    time.sleep(self.server.delay)
                elif not answering:
                    self.server.asked[sink] = True
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


class Relay(ThreadingTCPServer):
    """Connect to `url`. `delay` is added to each round trip. While `running` is clear, nothing passes."""

    daemon_threads = True

    def __init__(self, url, delay=0):
        super().__init__(("127.0.0.1", 0), _Link)
        self.target, self.delay = conninfo_to_dict(url), delay
        self.down, self.links, self.asked, self.round_trips = False, [], {}, 0
        self.running = threading.Event()
        self.running.set()
        self.url = make_conninfo(url, host="127.0.0.1", port=self.server_address[1], sslmode="disable")

    def dial(self):
        host, port = self.target["host"], int(self.target.get("port", 5432))
        if not host.startswith("/"):
            database = socket.create_connection((host, port))
            database.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return database
        database = socket.socket(socket.AF_UNIX)
        database.connect(f"{host}/.s.PGSQL.{port}")
        return database

    def drop(self):
        self.down = True
        while self.links:
            with suppress(OSError):
                self.links.pop().shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.running.set()
        self.drop()
        self.shutdown()
        self.server_close()
