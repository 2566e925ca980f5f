"""One colour an intent, the same on every page and in the report."""

from collections.abc import Iterable
from zlib import crc32

GREY = "#8b91a7"
# For many intents drawn as one.
REST = "rgba(139, 145, 167, 0.45)"
# Middle tones, which stand out on light and on dark.
_PALETTE = (
    *("#6a6ee6", "#e5892b", "#1fa898", "#dc5c88", "#46a3e0", "#8fa02c"),
    *("#a972d8", "#b27449", "#d4af1f", "#e0604f", "#3f9d55", "#3d7fa8"),
)


class Colours:
    """A colour follows from the name, so it lasts; the first twelve known intents never share one."""

    def __init__(self, intents: Iterable[str]) -> None:
        self._slots: dict[str, int] = {}
        for intent in sorted(name for name in intents if not _is_stand_in(name))[: len(_PALETTE)]:
            slots = ((_hashed(intent) + step) % len(_PALETTE) for step in range(len(_PALETTE)))
            self._slots[intent] = next(slot for slot in slots if slot not in self._slots.values())

    def __call__(self, intent: str | None) -> str:
        if intent is None or _is_stand_in(intent):
            return GREY
        return _PALETTE[self._slots.get(intent, _hashed(intent))]


def _is_stand_in(intent: str) -> bool:
    return intent in ("(no intent)", "(unmatched)")


def _hashed(intent: str) -> int:
    return crc32(intent.encode(errors="replace")) % len(_PALETTE)
