"""Cutting a reply into words, each with a one-letter code for its part in a fact.

The codes of a reply form its *shape*, a short string in which plain patterns find values and clauses:

    n digits      Y year         w number word  z twenty…ninety  h hundred, thousand…
    O 1st, 2e     o first…       m month        y "may", "jan"   e weekday     d whole date
    t 9:30        p am, pm       k o'clock      c currency       u unit        q working, calendar
    l link        i phone, code  a a, per, each f of             T the         r from, until
    ! negator     - "unable"…    & and          , clause end     . sentence end
    s filler      x any other word
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from evalcore.analysis.facts import vocabulary


class Word(NamedTuple):
    code: str
    text: str
    meaning: str
    """The same for each spelling: the value of a number, the name of a unit, the stem of another word."""


_TOKEN = re.compile(
    r"""(?P<l> (?:https?://|www\.) [^\s<>"\]]* [^\s<>"\].,;:!?)'*`’”]
             | \w[\w.+-]{0,63} @ [\w-]{1,63} (?:\.[\w-]{1,63})+
             | (?:[a-z0-9-]{1,63}\.){1,4} (?:com|org|net|gov|edu|io|nl|be|eu|uk|de|example)\b
               (?:/ [^\s<>"\]]* [\w/])? )
      | (?P<citation> \[\d{1,2}\] )
      | (?P<d> \d{4}[-/]\d\d?[-/]\d\d?(?!\d) | \d\d?[-/.]\d\d?[-/.](?:19|20)\d\d(?!\d) )
      | (?P<t> \d\d?[:uh][0-5]\d(?::00)?(?!\d) )
      | (?P<i> (?:\+|0)\d[\d-]{7,20} )
      | (?P<O> \d{1,3}(?:st|nd|rd|th|ste|de|e)\b )
      | (?P<n> (?:(?<![\w%.])[-−])? \d{1,30}(?:[.,]\d{1,30}){0,9} (?:k\b)? )
      | (?P<p> (?<![^\W\d]) [ap]\.m\b\.? )
      | (?P<word> [\u3040-\u30ff\u3400-\u9fff] | [^\W\d_]{1,60}(?:['’][^\W\d_]{1,5})? | [€$£¥%&.!?;,:(—–。] )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"([\n.:;!?] *[*#]* *(?:\(|[Ss]t[ae]p )?)(\d\d?)(?:[.):]\**)(?=\s)")
# Spellings with a space inside, which would otherwise be read in pieces.
_SPACED = re.compile(r"[+0](?<![\w.,:/-].)\d{1,3}(?:[ -]\d{2,8}){2,4}\b|[\u00a0\u202f](?<=\d.)(?=\d{3}\b)")
_NUMERAL = "|".join(sorted(filter(str.isalpha, vocabulary.CARDINALS), key=len, reverse=True))
_COMPOUND = re.compile(rf"(?:{_NUMERAL})(?:(?:en)?(?:{_NUMERAL})){{0,7}}")
_ORDINAL_ENDING = re.compile(r"(?:th|ste|de)$")
_DUTCH_UNIT = re.compile(r"(.{3,}?)(dag|dagen|uren|weken|maanden)")
_ENDING = re.compile(r"(?<=...)(?:ie[sd]|ing|ed|en|es|[td]s|[estdy])$")
_CODES = {
    **dict.fromkeys(vocabulary.FILLER, "s"),
    **dict.fromkeys(vocabulary.EACH, "a"),
    **dict.fromkeys(vocabulary.NEGATORS, "!"),
    **dict.fromkeys(vocabulary.NEGATIVES, "-"),
    **dict.fromkeys([*vocabulary.CONJUNCTIONS, *",:(—–"], ","),
    **dict.fromkeys(".!?;。", "."),
    **dict.fromkeys(("and", "en", "&"), "&"),
    **dict.fromkeys(("am", "pm"), "p"),
    "o'clock": "k",
    "of": "f",
    "the": "T",
}
_TABLES = {
    "o": vocabulary.ORDINALS,
    "e": vocabulary.WEEKDAYS,
    "c": vocabulary.CURRENCIES,
    "u": vocabulary.UNITS,
    "q": vocabulary.KINDS_OF_DAY,
    "r": vocabulary.ROLES,
}


def read_words(text: str) -> list[Word]:
    text = _SPACED.sub(lambda found: "".join(found[0].split()), _without_list_numbers("\n" + text))
    words: list[Word] = []
    for chunk in text.replace("\n", " . ").split():
        words += _cached_words(chunk) if len(chunk) < 100 else _words(chunk)
    return words


def number_in(digits: str) -> float | None:
    """The value of 1.500,00 or 1,500.00, or None for the likes of 1.2.3.

    A lone separator before three digits marks thousands.
    """
    if grouped := re.fullmatch(r"(-?[1-9]\d{0,2}(?:([.,])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", digits):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    return float(digits.replace(",", ".")) if re.fullmatch(r"-?\d+(?:[.,]\d+)?", digits) else None


def _without_list_numbers(text: str) -> str:
    """Drop numbers that count up from 1 at the starts of lines or sentences; "Days left: 12." stays."""
    if "1" not in text:
        return text
    marks = {int(number) for _, number in _LIST_NUMBER.findall(text)}
    length = next(number for number in range(1, 101) if number not in marks) - 1
    return _LIST_NUMBER.sub(
        lambda mark: "\n" if 0 < int(mark[2]) <= length and (length > 1 or mark[1][0] == "\n") else mark[0],
        text,
    )


def _words(chunk: str) -> tuple[Word, ...]:
    tokens = _TOKEN.finditer(chunk)
    return tuple(_word(str(token.lastgroup), token[0]) for token in tokens if token.lastgroup != "citation")


_cached_words = lru_cache(maxsize=50_000)(_words)


def _word(group: str, text: str) -> Word:
    lower = text.lower()
    match group:
        case "word":
            return _plain_word(text)
        case "l":
            host, slash, path = re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", text).partition("/")
            return Word("l", text, (host.lower() + slash + path).rstrip("/"))
        case "n":
            value = number_in(lower.replace("−", "-").removesuffix("k"))
            if value is None or abs(value) >= 1e15:
                return Word("i", text, lower)
            code = "Y" if re.fullmatch(r"(?:19|20)\d\d", text) else "n"
            return Word(code, text, str(value * 1000 if lower.endswith("k") else value))
        case "t":
            return Word("t", text, ".".join(re.findall(r"\d+", text)[:2]))
        case "O" | "i":
            return Word(group, text, re.sub(r"\D", "", text))
    return Word(group, text, lower.replace(".", "") if group == "p" else lower)


@lru_cache(maxsize=20_000)
def _plain_word(text: str) -> Word:
    lower = text.lower().replace("’", "'")
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", lower))
    if bare.endswith("n't"):
        return Word("!", text, "not")
    if bare in ("noon", "midday"):
        return Word("t", text, "12")
    if month := vocabulary.MONTHS.get(bare):
        return Word("y" if len(bare) == 3 and bare != "mei" else "m", text, month)
    for code, table in _TABLES.items():
        if bare in table:
            return Word(code, text, table[bare])
    # Dutch "één" is the number and "een" the article.
    if lower != "één" and (known := _CODES.get(bare) or _CODES.get(bare := bare.partition("'")[0])):
        return Word(known, text, bare)
    if (value := _spelled(bare)) is not None:
        scale = bare in vocabulary.CARDINALS and value >= 100
        return Word("h" if scale else "z" if value in range(20, 100, 10) else "w", text, str(value))
    if (value := _spelled(_ORDINAL_ENDING.sub("", bare.replace("tieth", "ty")))) is not None:
        return Word("o", text, str(value))
    if compound := _DUTCH_UNIT.fullmatch(bare):
        # "verlofdagen" is a unit, and also says what the days are for.
        kind = vocabulary.KINDS_OF_DAY.get(compound[1], "")
        return Word("u", text, f"{vocabulary.UNITS[compound[2]]} {kind}".strip())
    return Word("x", text, _ENDING.sub("", bare)[:6])


def _spelled(word: str) -> float | None:
    """The value of "twelve" or "tweehonderdvijfentwintig"."""
    if not _COMPOUND.fullmatch(word):
        return None
    return total([float(vocabulary.CARDINALS[part]) for part in re.findall(_NUMERAL, word)])


def total(parts: list[float]) -> float:
    """The number spoken as these parts: [2, 100, 50] is 250, and [1.5, 1000] is 1500."""
    done = group = 0.0
    for part in parts:
        if part >= 1000:
            done, group = done + (group or 1) * part, 0
        elif part == 100:
            group = (group or 1) * part
        else:
            group += part
    return done + group
