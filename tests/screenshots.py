"""Remakes the pictures in docs/images from a fresh demo: `make screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.parts.app import running_app
from tests.parts.browser import launch_chromium
from tests.parts.visitor import visiting

FOLDER = Path(__file__).parents[1] / "docs" / "images"


def shoot(user, name):
    user.page.mouse.move(0, 0)
    user.page.screenshot(path=FOLDER / f"{name}.png", animations="disabled")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        running_app({"EVALCORE_TIMEZONE": "Europe/Amsterdam"}, cwd=folder) as app,
        sync_playwright() as playwright,
        launch_chromium(playwright) as browser,
        visiting(browser, app.url) as user,
    ):
        user.open()
        shoot(user, "overview")
        user.follow("Issues")
        user.pick("Parental leave")
        shoot(user, "issues")
        user.open("cases", suite="Release check")
        user.press("Run all")
        user.press("Start")
        user.await_pair()
        user.pick("mileage")
        shoot(user, "compare")
        user.follow("Review blind")
        shoot(user, "review")


if __name__ == "__main__":
    main()
