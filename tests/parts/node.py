"""Node.js, and the npm packages pinned beside this file, installed once into .tools/."""

import hashlib
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock

from evalcore.store.local.conda import fetch

HERE = Path(__file__).parent
TOOLS = HERE.parents[1] / ".tools"


@cache
def node():
    """The machine's Node.js 20+ if it comes with npm, or else conda-forge's."""
    if (found := shutil.which("node")) and shutil.which("npm"):
        version = subprocess.check_output([found, "--version"], text=True)
        if int(version.lstrip("v").split(".")[0]) >= 20:
            return Path(found)
    return fetch("nodejs", 22, TOOLS) / ("node.exe" if sys.platform == "win32" else "bin/node")


@cache
def node_modules():
    folder = TOOLS / "npm"
    folder.mkdir(parents=True, exist_ok=True)
    mark = folder / "node_modules" / hashlib.sha256((HERE / "package-lock.json").read_bytes()).hexdigest()
    with FileLock(TOOLS / "npm.lock"):
        if not mark.exists():
            for name in ("package.json", "package-lock.json"):
                shutil.copy(HERE / name, folder)
            path = f"{node().parent}{os.pathsep}{os.environ['PATH']}"
            command = [shutil.which("npm", path=path), "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, check=True)
            mark.touch()
    return folder / "node_modules"
