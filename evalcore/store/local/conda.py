"""Fetching a program from conda-forge, once."""

import asyncio
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from evalcore.errors import StoreError, StoreUnavailableError

CHANNEL = "conda-forge"


def fetch(package: str, major: int, cache: Path) -> Path:
    """The folder in `cache` that holds this package and all that it needs."""
    prefix = cache / f"{package}-{major}"
    # Packages have their final path written into them, so a marker file replaces an atomic rename.
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{prefix.name}.lock"):
        if not complete.exists():
            print(f"Fetching {package} {major} from conda-forge, once, into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                # In a thread of its own, since a notebook's already has an event loop.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _install(package, major, prefix)).result()
            except BaseException:
                shutil.rmtree(prefix, ignore_errors=True)
                raise
            # Whatever the umask, the account that runs the server for root must be able to run these.
            for path in [cache, prefix, *prefix.rglob("*")]:
                if not path.is_symlink():
                    path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
            complete.touch()
    return prefix


async def _install(package: str, major: int, prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, exceptions, install, solve

    downloads = prefix / ".downloads"
    try:
        records = await solve(
            [CHANNEL],
            [f"{package} {major}.*"],
            gateway=Gateway(cache_dir=downloads),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=downloads, execute_link_scripts=False, show_progress=True)
    except exceptions.SolverError:
        raise StoreError(
            f"conda-forge has no {package} {major} for this machine.", "Install that version yourself."
        ) from None
    except (exceptions.GatewayError, exceptions.InstallerError, exceptions.IoError) as error:
        raise StoreUnavailableError(
            f"{package} {major} could not be fetched from conda-forge: {str(error).splitlines()[0]}.",
            f"Check the network and the free space in {prefix.parent}, or install that version yourself.",
        ) from None
    shutil.rmtree(downloads, ignore_errors=True)
