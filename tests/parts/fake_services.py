"""An HTTP agent and an OpenAI-compatible service, as real servers on loopback."""

import json
import random
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.headers.append(self.headers)
        answer = self.server.answer(self, json.loads(sent) if sent else None)
        if answer is None:
            self.close_connection = True
            return
        status, body, headers = (*answer, {})[:3] if isinstance(answer, tuple) else (200, answer, {})
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in (
            {"Content-Type": "application/json", "Content-Length": len(body)} | headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class _Service(ThreadingHTTPServer):
    """Behaviours return a dict (the body), (status, body[, headers]), or None to hang up. They may sleep."""

    request_queue_size = 1024

    def __init__(self, path):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}{path}"
        self.requests = []
        self.headers = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class FakeAgent(_Service):
    """`respond(body)` may also return just the reply. `token = None` lets everyone in.

    `handshake` is the answer to a GET, or a function giving it. `requests` holds the POST bodies.
    """

    def __init__(self):
        super().__init__("/agent")
        self.token = "agent-token-4f9c2e71"
        self.handshake = {"dryRun": True, "version": "fake-1"}
        self.respond = lambda request: f"You asked: {request['inboundText']}"

    def answer(self, request, body):
        if request.command == "POST":
            self.requests.append(body)
        if self.token and request.headers.get("Authorization") != f"Bearer {self.token}":
            return 401, {"error": "Wrong token."}
        if request.command == "GET":
            return self.handshake() if callable(self.handshake) else self.handshake
        answer = self.respond(body)
        if isinstance(answer, str):
            return {"reply": answer, "logParams": {"total_tokens": 42, "latency_ms": 7}}
        return answer


class FakeOpenAI(_Service):
    """`respond(body)` may also return just the completion's text; `embed(text)` gives one vector.

    `respond_to_embeddings(body)` can be replaced for a whole answer. `requests` holds every body.
    """

    def __init__(self):
        super().__init__("/v1")
        self.respond = lambda request: "A made-up answer."
        self.embed = lambda text: [random.Random(f"{axis}{text}").uniform(-1, 1) for axis in range(8)]

    @staticmethod
    def completion(content, finish_reason="stop", refusal=None):
        message = {"role": "assistant", "content": content, "refusal": refusal}
        return {
            "model": "fake-model-1",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42},
        }

    def respond_to_embeddings(self, request):
        data = [
            {"index": index, "embedding": self.embed(text)} for index, text in enumerate(request["input"])
        ]
        # The API promises no order.
        return {"model": request["model"], "data": data[::-1]}

    def answer(self, request, body):
        self.requests.append(body)
        if request.path == "/v1/embeddings":
            return self.respond_to_embeddings(body)
        if request.path != "/v1/chat/completions":
            return 404, {"error": {"message": "No such path."}}
        answer = self.respond(body)
        return self.completion(answer) if isinstance(answer, str) else answer


@pytest.fixture
def http_agent():
    with FakeAgent() as agent:
        yield agent


@pytest.fixture
def openai_server():
    with FakeOpenAI() as server:
        yield server
