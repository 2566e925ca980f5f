"""Reruns and variations: replaying a turn without making a case of it."""

from evalcore.suites.runs import rerun_turns

__all__ = ["rerun_turns"]
