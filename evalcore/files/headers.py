"""Recognising a file's headers, and finding the row that holds them."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evalcore.files.source import Row

# How many filled rows from the top may hold the header.
HEAD_ROWS = 30

_NOTE = re.compile(r"\([^()]*\)\s*$")
_NOT_A_LETTER = re.compile(r"[\W_]+")


def plain(header: str) -> str:
    """Drop case, spacing, punctuation and a closing note such as (ms)."""
    return _NOT_A_LETTER.sub("", _NOTE.sub("", header).casefold())


class Found(NamedTuple):
    """How well a row serves as the header; the better one sorts higher."""

    core: int = 0
    fields: int = 0
    position: int = 0


class Vocabulary:
    """The headers of one kind of file: for each field its other names, the preferred one first."""

    def __init__(self, synonyms: Mapping[str, str], core: Sequence[str]) -> None:
        self.core = core
        self._names = {
            field: [plain(name) for name in (field, *others.split())] for field, others in synonyms.items()
        }

    def match(self, headers: Sequence[str | None]) -> dict[str, int]:
        """Give each recognised field the position of its column."""
        positions: dict[str, int] = {}
        for position, header in enumerate(headers):
            positions.setdefault(plain(header or ""), position)
        return {
            field: positions[name]
            for field, names in self._names.items()
            if (name := next((name for name in names if name in positions), None))
        }

    def find(self, head: Sequence[Row]) -> Found:
        """Find the header among a file's first filled rows, below any title."""
        best = Found()
        for position, (_, cells) in enumerate(head):
            # "Vraag?" is a question, not a header.
            fields = self.match([None if asks([cell]) else cell for cell in cells[:200]])
            found = Found(sum(field in fields for field in self.core), len(fields), position)
            if found[:2] > best[:2] and (len(fields) > 1 or _only_titles_above(head, position)):
                best = found
        return best


def asks(cells: Sequence[str | None]) -> bool:
    return any(cell and cell.rstrip().endswith(("?", "？", "؟")) for cell in cells)


def filled(cells: Sequence[str | None]) -> int:
    return sum(bool(cell and cell.strip()) for cell in cells)


def _only_titles_above(head: Sequence[Row], position: int) -> bool:
    """One familiar word in the middle of the data must not turn the rows above it into a title."""
    if position == 0:
        return True
    (above, upper), (number, cells) = head[position - 1 : position + 1]
    is_note = str(upper[0]).startswith("#") or ":" in str(upper[0])
    set_apart = position == 1 or above < number - 1 or filled(upper) < filled(cells) or is_note
    return set_apart and not any(asks(cells) for _, cells in head[:position])
