"""A short phrase for each group, in its members' own spelling."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evalcore.analysis.themes.grouping import SMALLEST
from evalcore.analysis.themes.vocabulary import FILLER
from evalcore.analysis.themes.words import WORD, excerpt

_READ = 150
_LONGEST = 40
# By the number of telling words: "parental leave" beats "leave" even if only half of the group says it.
_WORTH = {1: 1.0, 2: 2.2, 3: 2.6, 4: 2.8}


def label(groups: Sequence[Sequence[str]]) -> list[str | None]:
    """For each group, a phrase that is common in it and rare in the others. No two are the same.

    A group whose texts share no phrase is no theme, and gets None.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    worth: dict[str, float] = {}
    everywhere: dict[str, float] = defaultdict(float)
    shares = []
    for texts in groups:
        read = texts[:: len(texts) // _READ + 1]
        counts: Counter[str] = Counter()
        for text in read:
            said = {}
            for phrase, telling in _phrases(text):
                # "bill" and "bills" would read as the same label.
                key = phrase.lower().removesuffix("s")
                said[key], worth[key] = phrase, _WORTH[telling]
            for key, phrase in said.items():
                counts[key] += 1
                spellings[key][phrase] += 1
                everywhere[key] += 1 / len(read)
        shares.append({key: count / len(read) for key, count in counts.items() if count >= SMALLEST})

    labels: list[str | None] = []
    taken = set()
    for share in shares:
        scores = {
            key: s * (s / everywhere[key]) ** 0.5 * worth[key] for key, s in share.items() if key not in taken
        }
        best = max(scores, key=lambda key: (scores[key], len(key)), default=None)
        taken.add(best)
        labels.append(None if best is None else spellings[best].most_common(1)[0][0])
    return labels


def _phrases(text: str) -> Iterator[tuple[str, int]]:
    """Runs of words between punctuation, and how many of them tell. Filler comes only inside, once."""
    text = " ".join(excerpt(text).split())
    words = list(WORD.finditer(text))
    tells = [word[0].lower() not in FILLER and not word[0].isdigit() for word in words]
    for first, opening in enumerate(words):
        if not tells[first]:
            continue
        for last in range(first, min(first + len(_WORTH), len(words))):
            phrase = text[opening.start() : words[last].end()]
            telling = sum(tells[first : last + 1])
            broken = last > first and text[words[last - 1].end() : words[last].start()].strip()
            if broken or len(phrase) > _LONGEST or telling < last - first:
                break
            if tells[last]:
                yield phrase, telling
