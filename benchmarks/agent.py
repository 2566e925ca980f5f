"""An HTTP agent that only waits: at POST /N for N milliseconds. It prints its port."""

import asyncio
import itertools
import socket

from aiohttp import web

_numbers = itertools.count()


async def handshake(_: web.Request) -> web.Response:
    return web.json_response({"dryRun": True, "version": "bench"})


async def answer(request: web.Request) -> web.Response:
    question = (await request.json())["inboundText"]
    await asyncio.sleep(int(request.match_info["wait"]) / 1000)
    # The wording varies between repeats, so that a comparison has to read every reply.
    opening = ("Certainly.", "Of course.", "Thanks for asking.", "Sure.", "Happy to help.")[
        next(_numbers) % 5
    ]
    reply = (
        f"{opening} You asked: {question}. You have {len(question)} days of leave left, which expire on 1 July. "
        "Request them in the portal at least two weeks ahead, and your manager will answer within three working days."
    )
    return web.json_response({"reply": reply, "logParams": {"total_tokens": 300, "latency_ms": 1}})


if __name__ == "__main__":
    app = web.Application()
    app.add_routes([web.get("/{wait}", handshake), web.post("/{wait}", answer)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, print=None)
