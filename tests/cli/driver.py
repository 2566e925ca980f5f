"""Two ways to give a command line: to the installed program, or, far quicker, within this process."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import platformdirs

from evalcore.cli import execute

PROGRAM = Path(sys.executable).with_name("evalcore")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self, status=0):
        assert self.status == status, self.err
        return json.loads(self.out)

    def refusal(self):
        """The cause and the remedy of a command that could not run."""
        assert self.status == 2, self.out + self.err
        assert "Traceback" not in self.err and "did not expect" not in self.err
        cause, remedy = self.err[self.err.index("Error: ") :].split("\n", 1)
        assert remedy.strip()
        return f"{cause} {remedy}"


def in_process(environment, args, *, stdin="", encoding="utf-8"):
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding=encoding, write_through=True) for _ in range(2))
    with (
        mock.patch.dict(os.environ, {name: str(value) for name, value in environment.items()}),
        mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        status = execute(list(map(str, args)))
    return Outcome(status, *(stream.buffer.getvalue().decode(encoding) for stream in (out, err)))


def start(environment, args, *, program=(PROGRAM,), **streams):
    # The developer's own ~/.streamlit/secrets.toml may name a production database.
    user = {"HOME": Path.cwd(), "XDG_CACHE_HOME": platformdirs.user_cache_path()}
    return subprocess.Popen(
        [*program, *map(str, args)],
        env=os.environ | {name: str(value) for name, value in (user | environment).items()},
        encoding=environment.get("PYTHONIOENCODING", "utf-8"),
        **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


def finish(process):
    with process:
        try:
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    return Outcome(process.returncode, out, err)
