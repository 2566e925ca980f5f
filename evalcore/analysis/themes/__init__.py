"""Themes: groups of questions about one subject, each with a label."""

from collections import defaultdict
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from evalcore.analysis.themes.grouping import group
from evalcore.analysis.themes.labels import label
from evalcore.analysis.themes.words import wording
from evalcore.models.base import Model

FEWEST = 12
OTHER = "Other questions"
_EXAMPLES = 3


class Group(Model):
    """`members` and `examples` are positions in the texts; the most typical example comes first."""

    label: str
    members: list[int]
    examples: list[int]


def find_groups(texts: Sequence[str], vectors: NDArray[np.float32] | None = None) -> list[Group]:
    """Put every text in one group: largest first, and those that fit no theme last, as `OTHER`.

    `vectors` are embeddings, one row a text. Fewer than `FEWEST` texts give no groups.
    The order of the texts makes no difference.
    """
    if vectors is not None and len(vectors) != len(texts):
        raise ValueError(f"There are {len(texts)} texts and {len(vectors)} vectors. Give one vector a text.")
    if len(texts) < FEWEST:
        return []

    copies: dict[str, list[int]] = defaultdict(list)
    for position in sorted(range(len(texts)), key=texts.__getitem__):
        copies[wording(texts[position])].append(position)
    # Frequent wordings first and the rest shuffled, so that the first rows are a fair sample.
    wordings = sorted(copies, key=lambda w: (-len(copies[w]), crc32(w.encode()), w))
    rows = [copies[w] for w in wordings]
    embedded = None if vectors is None else vectors[[row[0] for row in rows]]
    parts, other = group(wordings, np.array([len(row) for row in rows]), embedded)

    def gather(name: str, part: list[int]) -> Group:
        members = sorted(position for i in part for position in rows[i])
        return Group(label=name, members=members, examples=[rows[i][0] for i in part[:_EXAMPLES]])

    groups = []
    names = label([[texts[position] for i in part for position in rows[i]] for part in parts])
    for name, part in zip(names, parts, strict=True):
        if name:
            groups.append(gather(name, part))
        else:
            other += part
    return [*groups, gather(OTHER, other)] if other else groups
