"""Whether each real turn reaches the agent with exactly its own last 15 messages.

    python -m benchmarks.histories DATA_FOLDER

DATA_FOLDER holds mtrag (Apache-2.0, by IBM). The times of its messages are made up.
"""

import asyncio
import sys
import tempfile
import threading
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import psycopg
from aiohttp import web

import evalcore
from benchmarks.agent import handshake
from benchmarks.sentences import read_mtrag
from evalcore.store.local.server import LocalServer
from evalcore.store.script import setup_script

KEPT = 15
ROLES = {"user": "user", "agent": "assistant"}


def recording_agent(received: list[Any]) -> str:
    async def answer(request: web.Request) -> web.Response:
        received.append(await request.json())
        return web.json_response({"reply": "Noted."})

    app, loop = web.Application(), asyncio.new_event_loop()
    app.add_routes([web.get("/", handshake), web.post("/", answer)])
    runner = web.AppRunner(app)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{runner.addresses[0][1]}/"


def load(url: str, tasks: list[dict[str, Any]], *, on_reply: bool) -> None:
    """Each reply bears its question's time. A turn's log has the turn's id as its person, to know it by."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(setup_script(local=True).encode())
        for task in tasks:
            talk, at = task["task_id"].partition("<::>")[0], datetime(2026, 1, 1, tzinfo=UTC)
            at += timedelta(minutes=len(task["input"]))
            question, reply = task["input"][-1]["text"], task["targets"][0]["text"]
            ids = [str(uuid.uuid4()) for _ in range(2)]
            connection.cursor().executemany(
                "insert into messages values (%s, %s, %s, %s, %s)",
                [(ids[0], talk, False, question, at), (ids[1], talk, True, reply, at)],
            )
            connection.execute(
                "insert into ai_call_logs (id, person_id, message_id, user_message, response_text, created_at)"
                " values (%s, %s, %s, %s, %s, %s)",
                [task["task_id"], task["task_id"], ids[on_reply], question, reply, at],
            )


def main(data: Path) -> int:
    tasks, wrong = read_mtrag(data)["tasks"], 0
    with tempfile.TemporaryDirectory() as home, closing(LocalServer(Path(home))) as server:
        for named in ("question", "reply"):
            received: list[Any] = []
            load(server.url(named), tasks, on_reply=named == "reply")
            with evalcore.connect(database_url=server.url(named), agent=recording_agent(received)) as app:
                app.add_cases(calls=[task["task_id"] for task in tasks])
                app.run()
            sent = {body["personId"]: (body["overrideHistory"], body["inboundText"]) for body in received}
            right = 0
            for task in tasks:
                *earlier, question = task["input"]
                history = [
                    {"role": ROLES[said["speaker"]], "content": said["text"]} for said in earlier[-KEPT:]
                ]
                right += sent.get(task["task_id"]) == (history, question["text"])
            wrong += len(tasks) - right
            print(
                f"message_id names the {named}: {right} of {len(tasks)} turns exact, in {len(received)} requests"
            )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
