"""The account that runs PostgreSQL's programs: ours, except for root, whom PostgreSQL refuses."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def _unprivileged_user() -> tuple[int, int]:
    import pwd

    try:
        entry = pwd.getpwnam("postgres")
    except KeyError:
        entry = pwd.getpwnam("nobody")
    return entry.pw_uid, entry.pw_gid


def process_options(*descriptors: int) -> dict[str, Any]:
    """Arguments for `subprocess` that run a program under that account, clear of our settings and secrets."""
    kept = ("PATH", "SYSTEMROOT", "COMSPEC", "TEMP", "LD_LIBRARY_PATH")
    environment = {name: os.environ[name] for name in kept if name in os.environ} | {"LC_ALL": "C"}
    options: dict[str, Any] = {"env": environment, "cwd": os.sep}
    if sys.platform != "win32":
        options["pass_fds"] = descriptors
    if is_root():
        user, group = _unprivileged_user()
        options |= {"user": user, "group": group, "extra_groups": []}
    return options


@contextmanager
def handed_over(folder: Path) -> Iterator[tuple[Path, list[int]]]:
    """Give a folder to that account. Yields the path by which it gets there, and what it must inherit."""
    if not is_root():
        yield folder, []
        return
    user, group = _unprivileged_user()
    if folder.stat().st_uid != user:
        # The folder itself goes last, so that an interrupted hand-over is done again.
        for path in [*folder.rglob("*"), folder]:
            with suppress(FileNotFoundError):
                os.chown(path, user, group, follow_symlinks=False)
    if sys.platform != "linux":
        yield folder, []
        return
    # An inherited descriptor leads into this one folder while the folders above it stay shut.
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield Path(f"/proc/self/fd/{descriptor}"), [descriptor]
    finally:
        os.close(descriptor)
