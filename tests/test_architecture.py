"""Where libraries are used, and how a page is framed. The layers are import-linter's, in pyproject.toml."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Who alone may import each of these.
LIBRARIES = {
    "streamlit": ("evalcore/ui/", "pages/", "evalcore/cli/launch.py"),
    "plotly": ("evalcore/ui/",),
    "typer": ("evalcore/cli/",),
    "rich": ("evalcore/cli/",),
    "supabase": ("evalcore/store/rpc.py",),
    "openai": ("evalcore/agents/language_model.py",),
}
FILES = sorted(
    path.relative_to(ROOT) for folder in ("evalcore", "pages") for path in (ROOT / folder).rglob("*.py")
)


def imports(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_stays_where_it_belongs(library):
    users = [path.as_posix() for path in FILES if any(name[0] == library for name in imports(path))]
    assert users
    assert [path for path in users if not path.startswith(LIBRARIES[library])] == []


def test_every_library_that_is_imported_is_declared():
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared, providers = set(map(plain, project["dependencies"])), packages_distributions()
    used = {name[0] for path in FILES for name in imports(path)} - sys.stdlib_module_names - {"evalcore"}
    assert {name for name in used if not declared & set(map(plain, providers[name]))} == set()


def test_streamlit_is_held_to_the_minor_version_whose_pages_are_tested():
    pinned = re.search(r"^streamlit==(\d+)\.(\d+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    bounds = f"streamlit[auth]>={pinned[1]}.{pinned[2]},<{pinned[1]}.{int(pinned[2]) + 1}"
    assert bounds in (ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_a_page_does_nothing_outside_the_frame_that_checks_access():
    for path in (ROOT / "pages").glob("*.py"):
        body = ast.parse(path.read_text(encoding="utf-8")).body[1:]
        acting = [node for node in body if any(isinstance(part, ast.Call) for part in ast.walk(node))]
        assert [ast.unparse(node).partition("(")[0] for node in acting] == ["with page"], path
