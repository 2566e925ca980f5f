"""Evaluate an AI agent on the logs in your own database. Start with `connect()`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalcore.errors import EvalcoreError
    from evalcore.models.cases import CaseDraft, Checks
    from evalcore.models.selection import Selection
    from evalcore.models.turns import AgentReply, AgentRequest, Document, LogParams, Message
    from evalcore.models.window import Window
    from evalcore.workspace import Workspace, connect

__all__ = [
    "AgentReply",
    "AgentRequest",
    "CaseDraft",
    "Checks",
    "Document",
    "EvalcoreError",
    "LogParams",
    "Message",
    "Selection",
    "Window",
    "Workspace",
    "connect",
]

_MODULES = ("errors", "models.window", "models.turns", "models.cases", "models.selection", "workspace")


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a command imports only what it needs.
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"evalcore.{module}"), name, None):
                return found
    raise AttributeError(f"module 'evalcore' has no attribute {name!r}")
