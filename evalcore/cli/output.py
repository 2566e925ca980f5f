"""A command's answer: lines and tables for people, or one JSON object."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalcore.cli.streams import is_unicode, note, printable, write

if TYPE_CHECKING:
    from evalcore.scope import Source
    from evalcore.settings import Settings

_WIDTH_IN_A_FILE = 160
_NARROWEST_PROSE = 24


class Output:
    """Names the source, and takes standard output: whatever else prints from now on goes to standard error.

    With `only_sql`, standard output is kept free for a script.
    """

    def __init__(
        self, settings: "Settings", source: "Source", *, as_json: bool, only_sql: bool = False
    ) -> None:
        self._source = source
        self._settings = settings
        self._as_json = as_json
        self._stream, sys.stdout = sys.stdout, sys.stderr
        (note if as_json or only_sql else self.line)(heading(settings, source))

    def json(self, *models: Any, **fields: Any) -> None:
        """With --json, the fields of these pydantic models and the named ones, as one object."""
        if self._as_json:
            from pydantic_core import to_jsonable_python

            answer: dict[str, Any] = {"source": self._source}
            for model in models:
                answer |= model.model_dump(mode="json")
            answer |= to_jsonable_python(fields, by_alias=False)
            write(self._stream, json.dumps(answer) + "\n")

    def line(self, text: str = "") -> None:
        """With --json it is left out."""
        if not self._as_json:
            write(self._stream, printable(text, self._stream) + "\n")

    def sql(self, script: str) -> None:
        """In UTF-8 whatever the console uses, since a mapping may hold any name."""
        self.json(sql=script)
        if not self._as_json:
            write(self._stream, script.encode())

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[str | int]]) -> None:
        """The last column is prose and wraps. The others are never cut, so that an id can be copied."""
        if self._as_json or not (rows := list(rows)):
            return
        from rich import box
        from rich.cells import cell_len
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        cells = [
            [printable(f"{c:,}" if isinstance(c, int) else c, self._stream) for c in row] for row in rows
        ]
        lines = box.SIMPLE_HEAD if is_unicode(self._stream) else None
        table = Table(box=lines, show_edge=False, pad_edge=False, collapse_padding=bool(lines))
        fixed = 0
        for position, header in enumerate(headers[:-1]):
            width = max(cell_len(line) for row in [headers, *cells] for line in row[position].split("\n"))
            table.add_column(
                header, width=width, justify="right" if isinstance(rows[0][position], int) else "left"
            )
            fixed += width + 2
        table.add_column(headers[-1], overflow="fold")
        for row in cells:
            table.add_row(*map(Text, row))

        console = Console(file=self._stream, width=max(self._columns(), fixed + _NARROWEST_PROSE))
        with console.capture() as drawn:
            console.print(table)
        write(self._stream, "".join(line.rstrip() + "\n" for line in drawn.get().splitlines()))

    def time(self, timestamp: datetime) -> str:
        return f"{timestamp.astimezone(self._settings.timezone):%Y-%m-%d %H:%M}"

    def _columns(self) -> int:
        if (asked := os.environ.get("COLUMNS", "")).isdecimal():
            return int(asked)
        # Not shutil's, which asks descriptor 1, and that is standard error by now.
        measured = self._stream.isatty() and os.get_terminal_size(self._stream.fileno()).columns
        return measured or _WIDTH_IN_A_FILE


def heading(settings: "Settings", source: "Source") -> str:
    kind = {
        "demo": "made-up data of a made-up company",
        "imported": "logs from files, in the local database",
        "connected": "through " + ("EVALCORE_DATABASE_URL" if settings.database_url else "SUPABASE_URL"),
    }[source]
    return f"Source: {source} ({kind})" + (f", organisation {settings.org_id}" if settings.org_id else "")


def save_file(path: Path, content: bytes) -> None:
    from evalcore.files.writer import replacing

    with replacing(path) as stream:
        stream.write(content)
    note(f"Wrote {path}.")
