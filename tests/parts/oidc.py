"""A real OpenID Connect provider on loopback."""

import os
import subprocess
import sys
from contextlib import contextmanager

import httpx
from filelock import FileLock

from tests.parts.node import TOOLS

# oidc-provider-mock 0.3.4 fails on the app's Authlib 1.10, so it runs apart, on an older one.
_AUTHLIB = "authlib==1.6.5"
_SERVE = """
import sys
from oidc_provider_mock import run_server_in_thread

with run_server_in_thread() as server:
    print(server.server_port, flush=True)
    sys.stdin.read()
"""


@contextmanager
def oidc_provider(users):
    """Yield the issuer's URL. `users` gives each subject's claims."""
    with subprocess.Popen(
        [sys.executable, "-c", _SERVE],
        env=os.environ | {"PYTHONPATH": str(_older_authlib())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        issuer = f"http://127.0.0.1:{int(process.stdout.readline())}"
        for subject, claims in users.items():
            httpx.put(f"{issuer}/users/{subject}", json=claims, trust_env=False).raise_for_status()
        yield issuer


def _older_authlib():
    folder = TOOLS / _AUTHLIB.replace("==", "-")
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / "authlib.lock"):
        if not (folder / ".installed").exists():
            options = ["--quiet", "--upgrade", "--no-deps", "--target", folder]
            subprocess.run([sys.executable, "-m", "pip", "install", *options, _AUTHLIB], check=True)
            (folder / ".installed").touch()
    return folder
