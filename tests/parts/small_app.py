"""A copy of the package that carries a test's own pages, to try the launcher and sign-in on."""

import shutil
import sys
from pathlib import Path

import evalcore

PACKAGE = Path(evalcore.__file__).parent

_COMMAND = """
import argparse
from evalcore.cli.launch import launch
from evalcore.settings import load_settings

parser = argparse.ArgumentParser()
parser.add_argument("--port", type=int)
parser.add_argument("--host")
launch(load_settings(), **vars(parser.parse_args()), open_browser=False)
"""


def install_small_app(folder, files, *, app_folder="evalcore/_app", warm_up="def warm_up(): ..."):
    """Lay `files` out as the wheel does, beside the real config, and return the command that serves them."""
    shutil.copytree(PACKAGE, folder / "evalcore")
    config = (PACKAGE.parent / ".streamlit/config.toml").read_text(encoding="utf-8")
    texts = {
        f"{app_folder}/{name}": text for name, text in (files | {".streamlit/config.toml": config}).items()
    }
    texts |= {"evalcore/ui/__init__.py": "", "evalcore/ui/warm.py": warm_up, "serve.py": _COMMAND}
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return sys.executable, folder / "serve.py"
