"""The words of a text as the built-in agent reads them, in English and in Dutch."""

import re
import unicodedata
from typing import Literal

Language = Literal["en", "nl"]

_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """
        a about am an and any anyone are as at be been but by can come comes could did do does don for from
        get good has have hello how i if isn it its just know many may me morning much must my need no not
        often on or our please question quick should so someone tell thank thanks that the their them then
        there they this to up us want what when where which who why will with won wondering would you your
        """,
    )
)
_DUTCH = frozenset(
    re.findall(
        r"\w+",
        """
        aan al als alvast bedankt ben bij dan dank dat de die dit doe een en er even geen goedemorgen graag
        hallo heb hebben heeft het hoe hoeveel hoi ik je jij jouw kan krijg kun maar mag mee met mij mijn
        moet naar niet nog om ook op te tot uit van voor vraagje waar waarom wanneer wat welke wie wil wordt
        zijn zit
        """,
    )
)
_STOP_WORDS = _ENGLISH | _DUTCH | {"hey", "hi", "in", "is", "of", "over", "was", "we"}
_FOLLOW_UP = re.compile(r"\W*(and|but|what about|how about|en|maar)\b", re.I)
# Long enough to tell "parental" from "parents", short enough to join "declareren" and "declaratie".
_STEM_LENGTH = 7


def _words(text: str) -> list[str]:
    return re.findall(
        r"\w\w+|i", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    )


def terms(text: str) -> list[str]:
    """The words that carry meaning, without case, accents or endings."""
    return [word.removesuffix("s")[:_STEM_LENGTH] for word in _words(text) if word not in _STOP_WORDS]


def language_of(text: str) -> Language:
    words = _words(text)
    return "nl" if sum(word in _DUTCH for word in words) > sum(word in _ENGLISH for word in words) else "en"


def sounds_like_follow_up(question: str) -> bool:
    return _FOLLOW_UP.match(question) is not None
