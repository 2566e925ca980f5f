"""The SQL that sets evalcore up or removes it, as one script that can be run any number of times."""

import hashlib
import json
from functools import cache
from pathlib import Path

from evalcore.models import folding
from evalcore.models.log_fields import FIELDS
from evalcore.store.fingerprint import bare_statements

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

MIGRATIONS = [path.stem for path in _MIGRATIONS]


def expected_by_this_release() -> dict[str, list[str]]:
    """Sent with every request. The database answers if it has these migrations and one of the revisions."""
    return {"migrations": MIGRATIONS, "revisions": [revision(local=False), revision(local=True)]}


@cache
def revision(*, local: bool) -> str:
    """A fingerprint of what set-up runs, but for the migrations. Comments and layout do not count."""
    if local:
        parts = [revision(local=False), *bare_statements(_read("local_tables.sql", "local_functions.sql"))]
    else:
        parts = bare_statements(_read("begin.sql", "drop_functions.sql", "finish.sql"))
        # Sorted, since it makes no difference in which file a function stands.
        parts += [*sorted(bare_statements(_read(*_FUNCTIONS))), _FOLDING, _FIELDS]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]


def setup_script(mapping: str = "", *, local: bool = False) -> str:
    """`mapping` is JSON; without one, the stored mapping stays. `local` adds the log tables themselves."""
    settings = {
        "migrations": ",".join(MIGRATIONS),
        "revision": revision(local=local),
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
        *map(_once, _MIGRATIONS),
        _read(*_FUNCTIONS),
        _read("local_functions.sql") if local else "",
        _read("finish.sql"),
    )


def removal_script() -> str:
    return _transaction("set local lock_timeout = '5s';", _read("drop_functions.sql"), _read("remove.sql"))


def _once(migration: Path) -> str:
    name = _literal(migration.stem)
    return (
        f"do $migration$ begin if (select {name} <> all (migrations) from evalcore.installation) then\n\n"
        f"{_read(migration)}\n"
        f"update evalcore.installation set migrations = array_append(migrations, {name}), version = version + 1"
        " where only_row;\nend if; end $migration$;\n"
    )


def _transaction(*parts: str) -> str:
    return "\n".join(["begin;", *filter(None, parts), "commit;\n"])


def _literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def _read(*names: str | Path) -> str:
    return "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in names)
