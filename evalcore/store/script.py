"""The SQL that sets evalcore up or removes it, as one script that can be run any number of times."""

import hashlib
import json
from functools import cache
from pathlib import Path

from evalcore.models import folding
from evalcore.models.log_fields import FIELDS

_FOLDER = Path(__file__).with_name("sql")
_MIGRATIONS = sorted(_FOLDER.glob("migrations/*.sql"))
_FUNCTIONS = sorted(_FOLDER.glob("functions/*.sql"))
_FOLDING = json.dumps(
    {"typographic": folding.TYPOGRAPHIC, "plain": folding.PLAIN, "ignored": folding.IGNORED}
)
_FIELDS = json.dumps(
    [
        {"part": part, "field": field.name, "kind": field.kind, "needed": field.needed}
        for part, fields in FIELDS.items()
        for field in fields
    ]
)

VERSION = len(_MIGRATIONS)


@cache
def revision() -> str:
    """Changes with any function, so that code never runs against the SQL of another release."""
    texts = [path.read_text(encoding="utf-8") for path in [*_FUNCTIONS, *sorted(_FOLDER.glob("*.sql"))]]
    return hashlib.sha256("".join([*texts, _FOLDING, _FIELDS]).encode()).hexdigest()[:12]


def setup_script(mapping: str = "", *, local: bool = False) -> str:
    """`mapping` is JSON; without one, the stored mapping stays. `local` adds the log tables themselves."""
    settings = {
        "version": str(VERSION),
        "revision": revision(),
        "mapping": mapping,
        "folding": _FOLDING,
        "fields": _FIELDS,
    }
    return _transaction(
        "-- Sets evalcore up. It adapts to the tables that it finds, and can be run again.",
        *(f"set local evalcore.{name} = {_literal(value)};" for name, value in settings.items()),
        _read("begin.sql"),
        _read("local_tables.sql") if local else "",
        _read("drop_functions.sql"),
        *(_once(number, _read(path)) for number, path in enumerate(_MIGRATIONS, start=1)),
        *map(_read, _FUNCTIONS),
        _read("local_functions.sql") if local else "",
        _read("finish.sql"),
    )


def removal_script() -> str:
    return _transaction("set local lock_timeout = '5s';", _read("drop_functions.sql"), _read("remove.sql"))


def _once(number: int, migration: str) -> str:
    return (
        f"do $migration$ begin if (select version from evalcore.installation) < {number} then\n\n{migration}\n"
        f"update evalcore.installation set version = {number} where only_row;\nend if; end $migration$;\n"
    )


def _transaction(*parts: str) -> str:
    return "\n".join(["begin;", *filter(None, parts), "commit;\n"])


def _literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def _read(name: str | Path) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
