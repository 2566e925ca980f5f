"""Themes inside an intent: what its thumbs-down are about."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import date
from operator import methodcaller
from typing import TYPE_CHECKING, Literal

from evalcore.analysis.trends import step_in
from evalcore.errors import ModelError
from evalcore.logs.issues import count_issues
from evalcore.logs.ratings import thumbs_down
from evalcore.models.base import Model
from evalcore.models.issues import RatedTurn
from evalcore.models.window import Window
from evalcore.scope import Scope
from evalcore.store.api import model_answers

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


_VECTORS_A_REQUEST = 1_000


class Theme(Model):
    label: str
    feedback_ids: list[str]
    examples: list[str]
    """Typical questions, the most typical first."""
    daily: list[int]
    trend: Literal["rising", "falling", "steady"]
    since: date | None
    """The day on which it rose or fell."""


class Themes(Model):
    intent: str
    grouped: bool
    """False for a handful of thumbs-down, which come as one plain list."""
    themes: list[Theme]


def find_themes(
    scope: Scope, intent: str, window: Window | None = None, *, days: int | None = None
) -> Themes:
    window = scope.window(window, days)
    return themes_of(scope, intent, thumbs_down(scope, intent, window), window)


def themes_of(
    scope: Scope,
    intent: str,
    ratings: Sequence[RatedTurn],
    window: Window,
    volumes: Sequence[int] | None = None,
) -> Themes:
    """Group thumbs-down that were already fetched. A known `daily_sample` as `volumes` saves a request."""
    from evalcore.analysis.themes import FEWEST, find_groups

    # A trend is one of the rate, so that more traffic is not taken for a rise.
    if volumes is None and ratings and (issue := count_issues(scope, window).issue(intent)):
        volumes = issue.daily_sample
    texts = [rating.question or "" for rating in ratings]
    vectors = _embed(scope, ratings) if scope.settings.embedding_model and len(texts) >= FEWEST else None
    groups = find_groups(texts, vectors)

    def theme(label: str, members: Sequence[int], examples: Sequence[int]) -> Theme:
        per_day = Counter(ratings[i].created_at.astimezone(scope.zone).date() for i in members)
        daily = [per_day[day] for day in window.days]
        step = step_in(daily, volumes) if volumes else None
        return Theme(
            label=label,
            feedback_ids=[ratings[i].id for i in members],
            examples=[texts[i] for i in examples if texts[i]],
            daily=daily,
            trend="steady" if step is None else "rising" if step.up else "falling",
            since=window.days[step.day] if step else None,
        )

    themes = [theme(group.label, group.members, group.examples) for group in groups]
    if ratings and not themes:
        themes = [theme("All thumbs-down", range(len(ratings)), range(min(3, len(ratings))))]
    return Themes(intent=intent, grouped=bool(groups), themes=themes)


def _embed(scope: Scope, ratings: Sequence[RatedTurn]) -> "NDArray[np.float32]":
    """Each text is embedded once and kept, as float16, so that every visit groups the same numbers."""
    import numpy as np

    from evalcore.agents.language_model import with_model

    model = scope.settings.embedding_model
    texts = [rating.question or "" for rating in ratings]
    rating_of = dict(zip(texts, ratings, strict=True))
    keys = {text: hashlib.sha256(f"{model}\n{text}".encode(errors="replace")).hexdigest() for text in texts}
    known: dict[str, str] = {}
    distinct = list(keys)
    for start in range(0, len(distinct), _VECTORS_A_REQUEST):
        batch = distinct[start : start + _VECTORS_A_REQUEST]
        known |= model_answers.embeddings(scope.store, keys=[keys[text] for text in batch])
        if missing := [text for text in batch if keys[text] not in known]:
            vectors = np.array(with_model(scope.settings, methodcaller("embed", missing)))
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
            fresh = [
                model_answers.Embedding(
                    key=keys[text],
                    vector=base64.b64encode(vector.astype("<f2").tobytes()).decode(),
                    feedback_id=rating_of[text].id,
                    source_log_id=rating_of[text].call_id,
                    org_id=rating_of[text].org_id,
                )
                for text, vector in zip(missing, vectors, strict=True)
            ]
            model_answers.save_embeddings(scope.store, embeddings=fresh)
            known |= {embedding.key: embedding.vector for embedding in fresh}
    rows = [np.frombuffer(base64.b64decode(known[keys[text]]), "<f2") for text in texts]
    if len({len(row) for row in rows}) > 1:
        raise ModelError(
            f"The embedding model {model} now gives vectors of another length than before.",
            "Serve a changed model under a new name.",
        )
    return np.array(rows, dtype=np.float32)
