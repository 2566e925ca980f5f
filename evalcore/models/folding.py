"""Which differences between two spellings do not count, for search, checks and names alike."""

import re
import unicodedata

# Accents, the vowel signs that Hebrew and Arabic mostly leave out, and characters that do not show.
# The marks of other scripts spell different words, and stay.
IGNORED = (
    r"[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    r"\u06d6-\u06dc\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff]"
)
# Each character of the first counts as the one below it. The dotless i is Turkish for a small I.
TYPOGRAPHIC = "‘’‚ʼ´“”„«»‐‑–—−ı"
PLAIN = "'''''\"\"\"\"\"-----i"

_AS_PLAIN = str.maketrans(TYPOGRAPHIC, PLAIN)


def fold(text: str) -> str:
    """`Één ﬁle can’t` becomes `een file can't`. The store's `fold` is made from the same tables."""
    bare = re.sub(IGNORED, "", unicodedata.normalize("NFKD", text.translate(_AS_PLAIN)))
    return unicodedata.normalize("NFC", bare).casefold()
