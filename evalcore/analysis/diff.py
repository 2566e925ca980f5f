"""The words that differ between two replies."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

# Chinese and Japanese put no spaces between words, so each character stands for one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Accents and the vowel signs of Indic scripts and Thai belong to their word, though \w leaves them out.
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e7f])"
_WORDS = re.compile(rf"(?:{_LETTER}++(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTER}++)*+|\S)\s*|\s+")
_SENTENCES = re.compile(r"[^.!?。\n]*+(?:[.!?。\n]+\s*)?")
# Aligning takes a bit of memory for each pair of pieces: 32 MB at this many a side.
_MOST_PIECES = 16_000
# Between two changes, a match this short ("the", a comma) is chance, so one mark runs across it.
_CHANCE_MATCH_BYTES = 3


class Span(NamedTuple):
    text: str
    changed: bool


class _Block(NamedTuple):
    previous: str
    current: str
    changed: bool


def word_diff(previous: str, current: str) -> tuple[list[Span], list[Span]]:
    """Each reply as spans that join to its exact text. Whitespace alone is never marked.

    Very long replies are aligned by sentence first; a passage still too long for that is marked whole.
    """
    blocks = list(_align(previous, current, [_WORDS, _SENTENCES]))
    for index in range(1, len(blocks) - 1):
        before, block, after = blocks[index - 1 : index + 2]
        if (
            before.changed
            and after.changed
            and len(block.previous.strip().encode(errors="replace")) <= _CHANCE_MATCH_BYTES
        ):
            blocks[index] = block._replace(changed=True)
    return (
        _spans([Span(block.previous, block.changed) for block in blocks]),
        _spans([Span(block.current, block.changed) for block in blocks]),
    )


def _align(previous: str, current: str, units: list[re.Pattern[str]]) -> Iterator[_Block]:
    """Align by the smallest unit (words, sentences) that gives few enough pieces, then refine what changed."""
    for level, unit in enumerate(units):
        left, right = unit.findall(previous), unit.findall(current)
        if max(len(left), len(right)) > _MOST_PIECES:
            continue
        steps = Indel.opcodes([piece.rstrip() for piece in left], [piece.rstrip() for piece in right])
        for changed, group in groupby(steps, key=lambda step: step.tag != "equal"):
            run = list(group)
            old = "".join(left[run[0].src_start : run[-1].src_end])
            new = "".join(right[run[0].dest_start : run[-1].dest_end])
            yield from _align(old, new, units[:level]) if changed else [_Block(old, new, False)]
        return
    yield _Block(previous, current, previous.split() != current.split())


def _spans(pieces: list[Span]) -> list[Span]:
    """Join neighbours that are both changed or both unchanged, and leave a mark's trailing space unmarked."""
    trimmed = []
    for span in _joined(pieces):
        words = span.text.rstrip()
        trimmed += [Span(words, span.changed), Span(span.text[len(words) :], False)]
    return _joined(trimmed)


def _joined(pieces: list[Span]) -> list[Span]:
    runs = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.changed)
    return [Span("".join(piece.text for piece in run), changed) for changed, run in runs]
