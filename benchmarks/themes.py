"""How well `find_groups` recovers known intents, and what it costs.

    python -m benchmarks.themes DATA_FOLDER

DATA_FOLDER holds clinc150 (CC BY 3.0, labelled by crowd workers) and xsid_nl (CC BY-SA 4.0, labelled by
the xSID authors). With EVALCORE_EMBEDDING_MODEL set, each set is also grouped with that model's vectors.
"""

import asyncio
import json
import re
import sys
import time
import tracemalloc
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from evalcore.agents.language_model import LanguageModel
from evalcore.analysis.themes import Group, find_groups
from evalcore.settings import Settings, load_settings

# A question and its true intent.
Rows = list[tuple[str, str]]


def adjusted_mutual_information(truth: Sequence[str], groups: Sequence[Group]) -> float:
    """1 for the true grouping and about 0 for chance, scaled by the mean of the two entropies."""
    intents = np.unique(truth, return_inverse=True)[1]
    table = np.array([np.bincount(intents[g.members], minlength=intents.max() + 1) for g in groups])
    total, found, true = table.sum(), table.sum(axis=1), table.sum(axis=0)
    entropies = stats.entropy(found) + stats.entropy(true)
    mutual = entropies - stats.entropy(table.ravel())
    shared, a, b = np.ix_(np.arange(1, true.max() + 1), found, true)
    by_chance = np.sum(
        stats.hypergeom.pmf(shared, total, a, b) * shared / total * np.log(total * shared / (a * b))
    )
    return float((mutual - by_chance) / (entropies / 2 - by_chance))


def clinc(data: Path, split: str) -> dict[str, Rows]:
    """The questions of each of the ten domains."""
    rows = json.loads((data / "clinc150" / "data_full.json").read_bytes())[split]
    domains = json.loads((data / "clinc150" / "domains.json").read_bytes())
    return {name: [(text, intent) for text, intent in rows if intent in domains[name]] for name in domains}


def xsid(data: Path) -> Rows:
    blocks = (data / "xsid_nl" / "nl.valid.conll").read_text(encoding="utf-8")
    return re.findall(r"(?m)^# text = (.*)\n# intent = (.*)$", blocks)


async def _embedded(settings: Settings, texts: list[str]) -> NDArray[np.float32]:
    model = LanguageModel(settings)
    try:
        return np.array(await model.embed(texts), np.float32)
    finally:
        await model.close()


def _groupings(settings: Settings, texts: list[str]) -> Iterator[tuple[str, list[Group]]]:
    yield "no model", find_groups(texts)
    if settings.embedding_model:
        yield "embeddings", find_groups(texts, asyncio.run(_embedded(settings, texts)))


def _print_cost(texts: list[str]) -> None:
    for count in 5_000, 10_000, 20_000, 40_000:
        # Joining two questions keeps every text distinct, which is the slow case.
        asked = [f"{texts[i % len(texts)]} {texts[i // 7]}" for i in range(count)]
        start = time.process_time()
        find_groups(asked)
        seconds = time.process_time() - start
        tracemalloc.start()
        find_groups(asked)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{count:6,} texts: {seconds:.1f} s of CPU, {peak / 1e6:.0f} MB at the peak")


def main(data: Path) -> None:
    settings = load_settings()
    for name, rows in {**clinc(data, "test"), "xsid_nl": xsid(data)}.items():
        texts, truth = [text for text, _ in rows], [intent for _, intent in rows]
        scores = (
            f"{how} {adjusted_mutual_information(truth, groups):.3f} ({len(groups):2} groups)"
            for how, groups in _groupings(settings, texts)
        )
        print(f"{name:18} {len(set(truth))} intents  {'  '.join(scores)}")
    _print_cost([text for rows in clinc(data, "train").values() for text, _ in rows])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
