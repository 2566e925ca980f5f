"""Chromium, driven by Playwright."""

import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from evalcore.store.local.account import is_root
from tests.parts.node import TOOLS


def launch_chromium(playwright):
    """The Chromium on the PATH. Without one, the system's is installed if we may, or else Playwright's."""
    TOOLS.mkdir(exist_ok=True)
    with FileLock(TOOLS / "chromium.lock"):
        if not _on_path() and is_root() and shutil.which("apt-get"):
            quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
            for arguments in (["update"], ["install", "--no-install-recommends", "chromium"]):
                subprocess.run(["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", *arguments], env=quiet)
        if not _on_path():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    return playwright.chromium.launch(executable_path=_on_path(), args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(scope="module")
def browser():
    """For one module only, since Playwright keeps an event loop running in this thread."""
    with sync_playwright() as playwright, launch_chromium(playwright) as chromium:
        yield chromium


def _on_path():
    # Ubuntu's package may be a stub that only tells how to install the real one.
    for name in ("chromium", "chromium-browser"):
        if (path := shutil.which(name)) and not subprocess.run(
            [path, "--version"], capture_output=True
        ).returncode:
            return path
    return None
