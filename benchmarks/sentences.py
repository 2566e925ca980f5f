"""Real sentences to make traffic from."""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import evalcore.demo

_REPLIES = 20_000


@dataclass(frozen=True)
class Sentences:
    name: str
    questions: list[str]
    replies: list[str]


def read_sentences(data: Path | None) -> Sentences:
    """From a folder with clinc150, xsid_nl and mtrag, or else from the demo's documents."""
    if data is None:
        documents = sorted(Path(evalcore.demo.__file__).with_name("documents").rglob("*.md"))
        sentences = _split([path.read_text(encoding="utf-8") for path in documents])
        return Sentences("demo", sentences, _replies(sentences))

    clinc = json.loads((data / "clinc150" / "data_full.json").read_bytes())
    dutch = re.findall(r"^# text = (.+)", (data / "xsid_nl" / "nl.valid.conll").read_text("utf-8"), re.M)
    questions = [text.capitalize() for rows in clinc.values() for text, _ in rows] + dutch * 20
    answers = [row["model_response"] for row in read_mtrag(data)["evaluations"]]
    return Sentences("public", questions, _replies(_split(answers)))


def read_mtrag(data: Path) -> dict[str, list[dict[str, Any]]]:
    path = data / "mtrag" / "reference_subset_with_human_evaluations.json"
    return dict(json.loads(path.read_bytes()))


def _split(texts: list[str]) -> list[str]:
    return [part for text in texts for part in re.split(r"(?<=[.?!])\s+", text) if 30 < len(part) < 300]


def _replies(sentences: list[str]) -> list[str]:
    """Two to six sentences each. Models write curly quotes, and Dutch has accents: three in ten get them."""
    chance = random.Random(7)
    flourishes = ["That’s all there is — “enjoy”.", "Één collega in België weet meer.", *[""] * 5]
    return [
        " ".join([*chance.sample(sentences, chance.randint(2, 6)), chance.choice(flourishes)]).strip()
        for _ in range(_REPLIES)
    ]
