"""The words of a question, and a vector that stands for them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np
from scipy import sparse

from evalcore.analysis.themes.vocabulary import COURTESY, FILLER, STOP_WORDS

_REFERENCE = re.compile(r"\d{5,}")
_ENDS = 250
_COLUMNS = 2**18
_FILLER_WEIGHT = 0.55
# The pieces of a five-letter word. Longer words weigh no more, or one compound would drown the rest.
_FULL_WEIGHT = 12

# Han and hiragana are written without spaces, so each sign counts as a word.
_SIGN = "\u3041-\u3096\u3400-\u9fff"
# \w leaves out combining marks, which are the vowels of Hindi and Thai.
_MARK = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c).startswith("M"))
_LETTERS = rf"[^\W{_SIGN}]+(?:[{_MARK}]+[^\W{_SIGN}]*)*"
WORD = re.compile(rf"[{_SIGN}]|{_LETTERS}(?:['-]{_LETTERS})*")


def excerpt(text: str) -> str:
    """The part that is read. In a long message the question comes before or after what was pasted."""
    if len(text) > 2 * _ENDS:
        text = f"{text[:_ENDS]} … {text[-_ENDS:]}"
    return unicodedata.normalize("NFC", text).replace("’", "'")


def wording(text: str) -> str:
    """The same for texts that differ only in case, punctuation, courtesies or a long number."""
    words = WORD.findall(_REFERENCE.sub("", excerpt(text).lower()))
    return " ".join(word for word in words if word not in COURTESY)


def features(wordings: Sequence[str]) -> sparse.csr_array:
    """A row of length one for each wording, over runs of letters, which match inflections and typing errors.

    Rare words get no extra weight: the word that many questions share is their subject.
    """
    words: dict[str, int] = {}
    used = [{words.setdefault(word, len(words)) for word in text.split()} for text in wordings]
    pieces = _marked(map(_pieces, words), _COLUMNS)
    weights = np.array([_FILLER_WEIGHT if word in FILLER else 1.0 for word in words])
    weights /= np.sqrt(np.maximum(1, pieces.sum(axis=1) / _FULL_WEIGHT))
    return unit(_marked(used, len(words)) @ sparse.diags_array(weights) @ pieces)


def keywords(wordings: Sequence[str]) -> sparse.csr_array:
    """A row for each wording, with a one for the beginning of each content word."""
    stems: dict[str, int] = {}
    content_words = ([word[:5] for word in text.split() if word not in STOP_WORDS] for text in wordings)
    used = [{stems.setdefault(stem, len(stems)) for stem in row} for row in content_words]
    return _marked(used, len(stems))


def unit(rows: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / np.sqrt(rows.multiply(rows).sum(axis=1) + 1e-12)) @ rows


def _pieces(word: str) -> set[int]:
    padded = f" {word} "
    runs = (padded[i : i + n] for n in (3, 4, 5) for i in range(len(padded) - n + 1))
    return {crc32(run.encode()) % _COLUMNS for run in runs}


def _marked(rows: Iterable[set[int]], width: int) -> sparse.csr_array:
    columns: list[int] = []
    ends = [0]
    for row in rows:
        columns += row
        ends.append(len(columns))
    return sparse.csr_array((np.ones(len(columns)), columns, ends), shape=(len(ends) - 1, width))
