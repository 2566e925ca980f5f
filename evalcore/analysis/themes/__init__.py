"""Themes: groups of questions about one subject, each with a label."""

from collections import Counter
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from evalcore.analysis.themes.grouping import group, unit
from evalcore.analysis.themes.labels import label
from evalcore.analysis.themes.words import features, split
from evalcore.models.base import Model

FEWEST = 12
OTHER = "Other questions"


class Group(Model):
    """`members` and `examples` are positions in the texts; the most typical example comes first."""

    label: str
    members: list[int]
    examples: list[int]


def find_groups(texts: Sequence[str], vectors: NDArray[np.float32] | None = None) -> list[Group]:
    """Put every text in one group, largest first and `OTHER` last. Fewer than `FEWEST` give none."""
    if len(texts) < FEWEST:
        return []
    positions: dict[tuple[str, ...], list[int]] = {}
    for i in sorted(range(len(texts)), key=texts.__getitem__):
        positions.setdefault(tuple(w.lower() for w in split(texts[i])), []).append(i)
    wordings = sorted(positions, key=lambda w: (crc32(" ".join(w).encode()), w))
    first = [positions[w][0] for w in wordings]
    rows = features(wordings) if vectors is None else unit(vectors[first])
    found, fit = group(rows)
    order = np.argsort(-fit, kind="stable")
    sizes: Counter[int] = Counter()
    for w, g in zip(wordings, found.tolist(), strict=True):
        sizes[g] += len(positions[w])
    parts = [order[found[order] == g].tolist() for g, _ in sizes.most_common()]
    names = label([[texts[first[i]] for i in part[:200]] for part in parts])
    return [
        Group(
            label=name or OTHER,
            members=sorted(p for i in part for p in positions[wordings[i]]),
            examples=[first[i] for i in part[:3]],
        )
        for name, part in zip(names, parts, strict=True)
    ]
