"""A short phrase for each group, in its own words."""

from collections import Counter
from collections.abc import Sequence

from evalcore.analysis.themes.words import FILLER, split


def _phrases(text: str) -> set[str]:
    words = split(text.lower())
    runs = (words[i : i + n] for n in (1, 2, 3) for i in range(len(words)))
    return {" ".join(run) for run in runs if FILLER.isdisjoint(run)}


def label(groups: Sequence[Sequence[str]]) -> list[str]:
    counts = [Counter(p for text in texts for p in _phrases(text)) for texts in groups]
    everywhere = sum(counts, Counter())
    names: list[str] = []
    for count in counts:
        scored = [(n * n / everywhere[p] * len(p.split()), p) for p, n in count.items() if p not in names]
        names.append(max(scored, default=(0, ""))[1])
    return names
