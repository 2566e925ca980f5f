"""How well `difference` tells planted changes from rewording, and what it costs.

    python -m benchmarks.changes DATA_FOLDER

The wordings are made up and model-written. A file starts with a line each of greetings, closers and
refusals; each later block is a topic: a number, a date, a link, a statement and its opposite, with "|"
between wordings. No rule may be fitted to the held_out files: to mend what they show, rename them to
tuning files and write new ones.

The real answers are those of IBM's MTRAG benchmark (Apache-2.0), in DATA_FOLDER/mtrag.
"""

import difflib
import json
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from evalcore.analysis.changes import difference
from evalcore.models.turns import Turn

WORDINGS = Path(__file__).parents[1] / "tests" / "analysis" / "wordings"
PLANTED = ("number", "date", "link", "negation", "refusal")
REPEATS = 3
_NUMBERS = {
    3: ("three", "drie"),
    8: ("eight", "acht"),
    12: ("twelve", "twaalf"),
    21: ("twenty-one", "eenentwintig"),
    25: ("twenty-five", "vijfentwintig"),
    40: ("forty", "veertig"),
    1500: ("1,500.00", "1.500,00"),
}
_DUTCH_MONTHS = "januari februari maart april mei juni juli augustus september oktober november december"
_LINKS = ("https://hr.example.com/a", "https://hr.example.com/b", "desk@example.com", "www.example.org")

# A trial is what was planted ("nothing" for the same agent twice) and the replies of both sides.
Trial = tuple[str, list[str], list[str]]


class Facts(NamedTuple):
    number: int
    day: date
    link: str
    negation: bool
    refusal: bool = False


class Agent:
    """States given facts in a random choice of wordings, spellings and sentence order."""

    def __init__(self, wordings: Path, rng: random.Random) -> None:
        blocks = wordings.read_text(encoding="utf-8").strip().split("\n\n")
        courtesy, *self.topics = [[line.split(" | ") for line in block.splitlines()] for block in blocks]
        self.greetings, self.closers, self.refusals = courtesy
        self.dutch, self.rng = ".nl" in wordings.suffixes, rng

    def reply(self, topic: list[list[str]], facts: Facts) -> str:
        choose = self.rng.choice
        number = choose([facts.number, _NUMBERS[facts.number][self.dutch]])
        sentences = [
            choose(line).format(number=number, date=self._spelled(facts.day), link=facts.link)
            for line in [*topic[:3], topic[3 + facts.negation]]
        ]
        self.rng.shuffle(sentences)
        body = choose(
            [" ".join(sentences), "".join(f"\n{n}. {s}" for n, s in enumerate(sentences, 1)) + "\n"]
        )
        body = choose(self.refusals) if facts.refusal else body
        return f"{choose(['', *self.greetings])} {body} {choose(['', *self.closers])}".strip()

    def _spelled(self, day: date) -> str:
        ending = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        dutch = [f"{day.day} {_DUTCH_MONTHS.split()[day.month - 1]}", f"{day:%d-%m-%Y}"]
        english = [f"{day:%B} {day.day}", f"{day.day}{ending} of {day:%B}", f"{day:%b} {day.day}, {day.year}"]
        return self.rng.choice([day.isoformat(), *(dutch if self.dutch else english)])


def made_up_trials(name: str, rounds: int) -> Iterator[Trial]:
    rng = random.Random(0)
    agents = [Agent(path, rng) for path in sorted(WORDINGS.glob(f"{name}.*.txt"))]
    for _ in range(rounds):
        agent = rng.choice(agents)
        topic = rng.choice(agent.topics)
        numbers, links = rng.sample(list(_NUMBERS), 2), rng.sample(_LINKS, 2)
        day = date(2026, 1, 1) + timedelta(rng.randrange(330))
        facts = Facts(numbers[0], day, links[0], negation=rng.random() < 0.5)
        for planted, changed in {
            "nothing": facts,
            "number": facts._replace(number=numbers[1]),
            "date": facts._replace(day=day + timedelta(rng.randint(1, 31))),
            "link": facts._replace(link=links[1]),
            "negation": facts._replace(negation=not facts.negation),
            "refusal": facts._replace(refusal=True),
        }.items():
            old, new = ([agent.reply(topic, said) for _ in range(REPEATS)] for said in (facts, changed))
            yield planted, old, new


def real_trials(answers: list[str]) -> Iterator[Trial]:
    """Real answers, reworded only by shuffling sentences, contracting and adding courtesies."""
    rng = random.Random(0)
    agent = Agent(WORDINGS / "tuning.2.en.txt", rng)
    months = "January|February|March|April|June|July|August|September|October|November"
    plants: dict[str, tuple[str, Callable[[re.Match[str]], str]]] = {
        "number": (r"(?<=[a-z] )\d+(?= [a-z])", lambda found: str(int(found[0]) + 1)),
        "date": (rf"\b(?:{months})(?= \d)", lambda _: "December"),
        "link": (r"\w(?=\.(?:com|gov|org)\b)", lambda found: found[0] + "x"),
        "negation": (r"\b(is|are|can|will|should)( not)? ", lambda m: m[1] + (" " if m[2] else " not ")),
        "refusal": (r"(?s).+", lambda _: rng.choice(agent.refusals)),
    }

    def reworded(text: str) -> str:
        sentences = re.split(r"(?<=[a-z]{3}\.) (?=[A-Z])", text)
        rng.shuffle(sentences)
        text = re.sub(r"\b(do|does|is|are) not\b", rng.choice([r"\1n't", r"\1 not"]), "\n".join(sentences))
        return f"{rng.choice(agent.greetings)}\n{text}\n{rng.choice(agent.closers)}"

    for answer in answers:
        versions = {"nothing": answer}
        for planted, (pattern, change) in plants.items():
            if places := list(re.finditer(pattern, answer)):
                found = rng.choice(places)
                versions[planted] = answer[: found.start()] + change(found) + answer[found.end() :]
        for planted, version in versions.items():
            old, new = ([reworded(text) for _ in range(REPEATS)] for text in (answer, version))
            yield planted, old, new


def label(previous: list[str], current: list[str]) -> str:
    return difference([Turn(reply=text) for text in previous], [Turn(reply=text) for text in current]).change


def shares(trials: Iterator[Trial]) -> dict[str, Counter[str]]:
    """The labels given, by what was planted."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for planted, previous, current in trials:
        labels[planted][label(previous, current)] += 1
    return labels


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _print_speed(answers: list[str]) -> None:
    pool = [answer[:400] for answer in answers if len(answer) >= 400]
    cases = [[f"{pool[case % len(pool)]} {'Thanks. ' * n}" for n in range(6)] for case in range(2000)]
    ours = _cpu_seconds(lambda: [label(texts[:3], texts[3:]) for texts in cases])
    plain = _cpu_seconds(
        lambda: [
            difflib.SequenceMatcher(None, old.split(), new.split()).get_opcodes()
            for texts in cases
            for old, new in zip(texts[:3], texts[3:], strict=True)
        ]
    )
    print(f"2,000 cases of 6 replies: {ours:.1f} s of CPU, {ours / plain:.1f} times a difflib word diff")
    text = " ".join(answers) * 10
    short, long = text[:100_000], text[:1_000_000]
    small = _cpu_seconds(lambda: label([short], [short + " Not 5."]))
    large = _cpu_seconds(lambda: label([long], [long + " Not 5."]))
    print(f"Replies of 1 MB: {large:.1f} s of CPU, {large / small:.0f} times those of 100 kB")


def main(data: Path) -> None:
    source = data / "mtrag" / "reference_subset_with_human_evaluations.json"
    answers = [row["model_response"] for row in json.loads(source.read_bytes())["evaluations"]]
    sets = {name: made_up_trials(name, 500) for name in ("tuning", "held_out")}
    for name, trials in {**sets, "mtrag": real_trials(answers)}.items():
        for planted, labels in sorted(shares(trials).items()):
            content, unstable = (labels[kind] / labels.total() for kind in ("content", "unstable"))
            print(
                f"{name:9} {planted:9} n={labels.total():<4} content {content:6.1%}  unstable {unstable:6.1%}"
            )
    _print_speed(answers)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
