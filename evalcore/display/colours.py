"""One colour an intent, the same on every page and in the report."""

from collections.abc import Iterable
from copy import copy
from zlib import crc32

GREY = "#8b91a7"
# For many intents drawn as one.
REST = "rgba(139, 145, 167, 0.45)"
# Each differs from its neighbours in hue by its lightness too, and shows on light and on dark.
_PALETTE = (
    *("#5a62e6", "#ec8420", "#0d9c92", "#f58fc0", "#52c2f2", "#6b7d16"),
    *("#bb5fdc", "#96593a", "#dcc020", "#e2453c", "#55c45c", "#b0307c"),
)


class Colours:
    """A colour follows from the name, so it lasts; the first twelve known intents never share one."""

    def __init__(self, intents: Iterable[str]) -> None:
        self._given: dict[str, str] = {}
        self._given = self._distinct(sorted(name for name in intents if not _is_placeholder(name)))

    def __call__(self, intent: str | None) -> str:
        if intent is None:
            return GREY
        return self._given.get(intent) or (GREY if _is_placeholder(intent) else _PALETTE[_hashed(intent)])

    def apart(self, intents: Iterable[str]) -> "Colours":
        """For one chart: an intent whose colour an earlier one has gets a free one."""
        colours = copy(self)
        colours._given = self._given | self._distinct(intents)
        return colours

    def _distinct(self, intents: Iterable[str]) -> dict[str, str]:
        given: dict[str, str] = {}
        for intent in list(intents)[: len(_PALETTE)]:
            choices = (self(intent), *_PALETTE[_hashed(intent) :], *_PALETTE)
            given[intent] = next(colour for colour in choices if colour not in given.values())
        return given


def _is_placeholder(intent: str) -> bool:
    return intent in ("(no intent)", "(unmatched)")


def _hashed(intent: str) -> int:
    return crc32(intent.encode(errors="replace")) % len(_PALETTE)
