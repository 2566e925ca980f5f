"""A folder of documents, and a keyword search (BM25) over it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evalcore.agents.words import Language, language_of, terms
from evalcore.errors import InputError

MAX_FOLDER_BYTES = 20_000_000
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_HEADING = re.compile(r"^#+ +(.*)$", re.M)


@dataclass(frozen=True)
class Passage:
    text: str
    language: Language
    heading_terms: frozenset[str]
    terms: frozenset[str]


@dataclass(frozen=True)
class Article:
    """One file. Its subfolder is its intent, and each paragraph is a passage."""

    id: str
    intent: str
    title: str
    passages: tuple[Passage, ...]
    terms: tuple[str, ...]

    def passage_for(self, question: str, language: Language) -> Passage:
        asked = set(terms(question))
        return max(
            self.passages,
            key=lambda p: (p.language == language, 2 * len(asked & p.heading_terms) + len(asked & p.terms)),
        )


def read_articles(folder: Path) -> list[Article]:
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in (".md", ".txt") and path.is_file()
    ]
    if sum(path.stat().st_size for path in paths) > MAX_FOLDER_BYTES:
        raise InputError(
            f"{folder} holds more than {MAX_FOLDER_BYTES / 1e6:g} MB of documents.",
            "Set EVALCORE_DOCUMENTS to a smaller folder.",
        )
    articles = [article for path in paths if (article := _read_article(path, folder)).passages]
    if not articles:
        raise InputError(
            f"There are no documents in {folder}.", "Set EVALCORE_DOCUMENTS to a folder of .md or .txt files."
        )
    return articles


def _read_article(path: Path, folder: Path) -> Article:
    try:
        source = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}.", "Save it as readable UTF-8 text.") from None
    # Comments hold other words for a subject: they are searched, but never quoted.
    parts = ["", *_HEADING.split(source)]
    passages = [
        Passage(text, language_of(text), frozenset(terms(heading)), frozenset(terms(body)))
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
        for paragraph in re.split(r"\n\s*\n", _COMMENT.sub("", body))
        if (text := " ".join(paragraph.split()))
    ]
    relative = path.relative_to(folder).with_suffix("")
    title = parts[2].strip() if len(parts) > 2 else relative.name
    intent = relative.parts[0] if len(relative.parts) > 1 else "general"
    return Article(relative.as_posix(), intent, title, tuple(passages), tuple(terms(f"{title} {source}")))


class Library:
    def __init__(self, articles: Sequence[Article]) -> None:
        self.articles = {article.id: article for article in articles}
        average = sum(len(article.terms) for article in articles) / len(articles) or 1
        self._weights: dict[str, dict[str, float]] = defaultdict(dict)
        for article in articles:
            length_norm = 1.2 * (0.6 + 0.4 * len(article.terms) / average)
            for term, count in Counter(article.terms).items():
                self._weights[term][article.id] = count * 2.2 / (count + length_norm)

    def search(self, text: str) -> list[tuple[Article, float]]:
        """The articles that share a word with the text, best first."""
        scores: dict[str, float] = defaultdict(float)
        for term in sorted(self._weights.keys() & terms(text)):
            by_article = self._weights[term]
            idf = math.log((len(self.articles) + 1) / (len(by_article) + 0.5))
            for name, weight in by_article.items():
                scores[name] += idf * weight
        return [(self.articles[name], scores[name]) for name in sorted(scores, key=lambda n: (-scores[n], n))]
