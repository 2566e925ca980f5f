"""A visitor who picks at random from what the page offers, and remembers where they have been."""

import re
from contextlib import contextmanager

from tests.parts.app import settle
from tests.ui.walk.screen import read

CHOICES = {"org", "days", "from", "to", "intent", "view", "suite", "q", "run", "base", "theme", "open"}
# The others a page may write into the address by itself.
NEVER_IMPLIED = {"org", "suite", "q", "theme"}


class NotHereError(Exception):
    """The page does not offer this step."""


class Walker:
    """`before` is what the tab showed when the step began, and `screen` what it showed at the last `look`."""

    def __init__(self, user, world, random):
        self.user, self.world, self.random = user, world, random
        self.other_tab = None
        self.visited = {}
        self.before = self.look()

    def look(self):
        self.screen = read(self.user)
        self.visited[self.screen.entry] = self.screen.page, self.screen.address
        return self.screen

    def one_of(self, selector, text=None):
        found = self.user.page.locator(f"{selector}:visible", has_text=text and re.compile(text))
        if not (count := found.count()):
            raise NotHereError
        return found.nth(self.random.randrange(count))

    def button(self, text):
        return self.one_of("button:enabled:not([data-pick])", text)

    @contextmanager
    def changing(self, *names):
        """Every other choice in the address must stay."""
        before = self.screen.address
        yield
        after = self.user.params
        for name in (CHOICES & set(before) | NEVER_IMPLIED) - set(names):
            assert after.get(name) == before.get(name), name

    def choose(self, label):
        """Any other option of a select box, which must then show it."""
        shown = self.screen.fields.get(label)
        box = self.one_of(f"input[aria-label='{label}']")
        # A scroll that is still under way would close the list.
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        settle(self.user.page)
        box.click()
        self.user.page.get_by_role("option").first.wait_for()
        others = [
            text for text in self.user.page.get_by_role("option").all_inner_texts()[:6] if text != shown
        ]
        if not others:
            self.user.page.keyboard.press("Escape")
            raise NotHereError
        option = self.random.choice(others)
        self.user.click(self.user.page.get_by_role("option", name=option, exact=True).first)
        assert _bare(box.input_value()) == _bare(option)


def _bare(label):
    """Without the count or number at its end, which changes as data arrives."""
    return re.sub(r" (\(\d+\)|#\d+)$", "", label)
