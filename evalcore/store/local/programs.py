"""Finding PostgreSQL's programs: the machine's own, or else conda-forge's."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from evalcore.store.local.account import is_root, process_options

OLDEST_MAJOR = 15
FETCHED_MAJOR = 17
USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/local/pgsql/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
    "Program Files/PostgreSQL/*/bin",
)


def find_programs(major: int | None) -> Path:
    """The folder with `postgres` and `initdb` of this major version, or of any that will do."""
    for folder in _candidates():
        found = _usable_major(folder)
        if found is not None and (found == major if major else found >= OLDEST_MAJOR):
            return folder

    from evalcore.store.local.conda import fetch

    # Root's own cache is shut to the account that runs the server.
    cache_path = platformdirs.site_cache_path if is_root() else platformdirs.user_cache_path
    prefix = fetch("postgresql", major or FETCHED_MAJOR, cache_path("evalcore", appauthor=False))
    return prefix / ("Library/bin" if sys.platform == "win32" else "bin")


def _candidates() -> Iterator[Path]:
    if server := shutil.which("postgres"):
        yield Path(server).resolve().parent
    if (config := shutil.which("pg_config")) and (folder := _output_of(Path(config), "--bindir")):
        yield Path(folder)
    for pattern in USUAL_PLACES:
        yield from sorted(Path(os.sep).glob(pattern), reverse=True)


def _usable_major(folder: Path) -> int | None:
    """None for a client without a server, a server without pg_trgm, or one that we may not run."""
    version = re.search(r"\(PostgreSQL\) (\d+)", _output_of(folder / "postgres", "--version"))
    # Some systems ship pg_config only with the headers.
    shared = _output_of(folder / "pg_config", "--sharedir")
    places = [Path(shared)] if shared else folder.parent.glob("share/p*sql*")
    if version and any((place / "extension" / "pg_trgm.control").exists() for place in places):
        return int(version[1])
    return None


def _output_of(program: Path, option: str) -> str:
    try:
        done = subprocess.run([program, option], capture_output=True, check=True, **process_options())
    except (OSError, subprocess.CalledProcessError):
        return ""
    return os.fsdecode(done.stdout).strip()
