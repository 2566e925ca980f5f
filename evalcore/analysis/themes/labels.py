"""A label for each group: one or two short phrases, in its members' own spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evalcore.analysis.themes.grouping import SMALLEST
from evalcore.analysis.themes.vocabulary import STOP_WORDS
from evalcore.analysis.themes.words import WORD, excerpt

_VALUE = re.compile(r"\d+(?:[ap]m|st|nd|rd|th|e)?")
_READ = 150
_LONGEST = 40
# By the number of content words: "parental leave" beats "leave" even if only half of the group says it.
_WORTH = {1: 1.0, 2: 2.2, 3: 2.6, 4: 2.8}
# A single word gets a second phrase beside it, if this share of the group says that phrase.
_SECOND = 0.25


def label(groups: Sequence[Sequence[str]]) -> list[str | None]:
    """For each group, phrases that are common in it and rare in the others. No two labels are the same.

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
            for phrase, content_words in _phrases(text):
                # "bill" and "bills" would read as the same label.
                key = phrase.lower().removesuffix("s")
                said[key], worth[key] = phrase, _WORTH[content_words]
            for key, phrase in said.items():
                counts[key] += 1
                spellings[key][phrase] += 1
                everywhere[key] += 1 / len(read)
        shares.append({key: count / len(read) for key, count in counts.items() if count >= SMALLEST})

    labels: list[str | None] = []
    taken: set[str] = set()
    for share in shares:
        scores = {key: part * (part / everywhere[key]) ** 0.5 * worth[key] for key, part in share.items()}
        ranked = sorted(scores.keys() - taken, key=lambda key: (-scores[key], -len(key), key))
        keys = ranked[:1]
        if keys and worth[keys[0]] == _WORTH[1]:
            keys += [key for key in ranked if share[key] >= _SECOND and _adds_to(keys[0], key)][:1]
        taken.update(keys[:1])
        labels.append(_joined([spellings[key].most_common(1)[0][0] for key in keys]) or None)
    return labels


def _adds_to(word: str, phrase: str) -> bool:
    """False where the phrase repeats the word, also in another form."""
    return word[:4] not in phrase


def _joined(phrases: list[str]) -> str:
    text = ", ".join(phrases)
    # "iPhone" keeps its spelling.
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def _phrases(text: str) -> Iterator[tuple[str, int]]:
    """Runs of words between punctuation, and how many are content words. One filler may stand inside."""
    text = " ".join(excerpt(text).split())
    words = list(WORD.finditer(text))
    is_content = [word[0].lower() not in STOP_WORDS and not _VALUE.fullmatch(word[0]) for word in words]
    for first, opening in enumerate(words):
        if not is_content[first]:
            continue
        for last in range(first, min(first + len(_WORTH), len(words))):
            phrase = text[opening.start() : words[last].end()]
            content_words = sum(is_content[first : last + 1])
            broken = last > first and text[words[last - 1].end() : words[last].start()].strip()
            if broken or len(phrase) > _LONGEST or content_words < last - first:
                break
            if is_content[last]:
                # The capital that opens a question is no part of the word's spelling.
                opens = first == 0 and opening[0].istitle()
                yield phrase[0].lower() + phrase[1:] if opens else phrase, content_words
