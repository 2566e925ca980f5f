"""A person at the app, in Chromium: every action waits until the page has been painted."""

from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.parts.app import running_app, settle


class Visitor:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.requested = []
        page.set_default_timeout(15_000)
        page.on("request", lambda request: self.requested.append(request.url))

    @property
    def text(self):
        return self.page.locator("body").inner_text()

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def listed(self):
        return self.page.locator(".ec-entry .ec-title").all_inner_texts()

    @property
    def elsewhere(self):
        """What the browser asked of any other server."""
        return [url for url in self.requested if not url.startswith((self.url, "data:", "blob:"))]

    def open(self, name="", **params):
        self.page.goto(f"{self.url}/{name}?{urlencode(params)}")
        settle(self.page)

    def look(self, name="", **params):
        """Open a page with nothing left in the app's cache from another test's data."""
        self.open(name, **params)
        self.press("Loaded")
        self.open(name, **params)

    def act(self, action):
        settle(self.page, after=action)

    def click(self, target):
        self.act(target.click)

    def button(self, name):
        """The button whose label holds `name`, in the dialog if one is open."""
        within = self.dialog if self.dialog.count() else self.page
        return within.locator("button:not([data-pick]):visible", has_text=name).first

    def press(self, name):
        self.click(self.button(name))

    def follow(self, name):
        self.click(self.page.get_by_role("link", name=name).first)

    def pick(self, text):
        self.click(self.page.locator("[data-pick]", has_text=text).first)

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label, exact=True).last
        field.fill(text)
        self.act(field.blur)

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.click(self.page.get_by_role("option", name=option).first)

    def chosen(self, label):
        return self.page.get_by_role("combobox", name=label).first.input_value()

    def upload(self, path):
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            self.page.locator("input[type=file]").first.set_input_files(path)
        settle(self.page)

    def await_pair(self):
        self.page.get_by_role("region", name="Current").wait_for()
        settle(self.page)

    def reply(self, side):
        return self.page.get_by_role("region", name=side).locator(".ec-prose").first.text_content()

    def export(self, *choices):
        self.press("Export")
        for choice in choices:
            self.click(self.dialog.get_by_text(choice))
        with self.page.expect_download() as download:
            self.button("Download").click()
        content = Path(download.value.path()).read_bytes()
        self.said_in_export = self.dialog.inner_text()
        self.dialog.get_by_role("button", name="Close").click()
        self.dialog.wait_for(state="hidden")
        return content


@contextmanager
def visiting(browser, url, **options):
    with browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options) as context:
        yield Visitor(context.new_page(), url)


@contextmanager
def visiting_team(browser, team, folder, agent=None):
    """A window on an app of its own, connected directly to the team's database. The app must log no traceback."""
    team.transport = "postgres"
    with running_app(team.environment(agent), cwd=folder) as app, visiting(browser, app.url) as window:
        yield window
        assert "Traceback" not in app.log()


@contextmanager
def in_new_tab(visitor):
    """A fresh session without cookies, which finds the app's scripts in the browser's cache."""
    visitor.page.context.clear_cookies()
    with visitor.page.context.new_page() as page:
        yield Visitor(page, visitor.url)
