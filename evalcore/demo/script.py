"""The demo's made-up people and words, read from the files beside this one."""

import tomllib
from pathlib import Path

from pydantic import Field

from evalcore.agents.words import Language
from evalcore.models.base import Model

Lines = dict[Language, list[str]]


class Topic(Model):
    document: str | None = None
    weight: float
    questions: Lines
    follow_ups: Lines = Field(default_factory=dict)
    comments: Lines = Field(default_factory=dict)


class Script(Model):
    topics: list[Topic]
    first_names: list[str]
    last_names: list[str]
    departments: list[str]
    greetings: Lines
    praise: Lines
    complaints: Lines
    grumbles: Lines
    diagnoses: dict[str, list[str]]


def read_script() -> Script:
    topics, company = (
        tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
        for name in ("topics.toml", "company.toml")
    )
    return Script.model_validate(topics | company)
