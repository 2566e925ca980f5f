"""Who gets in, tried in Chromium on a small app that guards its pages as the real one does."""

import re
import sys
import time
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from evalcore.store.local.cluster import free_port
from tests.parts.app import running_app, settle
from tests.parts.oidc import oidc_provider
from tests.parts.small_app import install_small_app
from tests.parts.visitor import Visitor

PAGE = """
import time
import streamlit as st
from evalcore.settings import load_settings
from evalcore.ui.access import account_menu, admit

visitor = admit(load_settings())
account_menu(visitor)
st.text(f"Salaries for {visitor.name}, may edit: {visitor.may_edit}")
st.text(f"Usage statistics: {st.get_option('browser.gatherUsageStats')}")
if st.button("Count", on_click=time.sleep, args=[0.3]):
    st.text("Counted")
if st.button("Break"):
    raise ValueError("a private detail")
"""
FILES = {
    "app.py": "import streamlit as st\nst.navigation(['pages/overview.py', 'pages/calls.py']).run()",
    "pages/overview.py": PAGE,
    "pages/calls.py": PAGE,
}
LISTS = {"EVALCORE_ANALYSTS": "Kim@Example.com, @hr.example.com", "EVALCORE_VIEWERS": "@example.com"}
SHARED = ["--host", "0.0.0.0"]


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return install_small_app(tmp_path_factory.mktemp("code"), FILES)


@pytest.fixture
def visit(browser):
    with ExitStack() as stack:

        def visit(url, headers=None):
            page = stack.enter_context(browser.new_context(extra_http_headers=headers)).new_page()
            # The provider's form asks for a remote style sheet.
            page.route(re.compile("^https://"), lambda route: route.abort())
            page.goto(url)
            settle(page)
            return page

        yield visit


def shows(page, text):
    shown = page.inner_text("body")
    assert text in shown
    assert ("Salaries" in shown) == text.startswith("Salaries")


def press(page, label):
    page.get_by_role("button", name=label).click()


def test_on_loopback_nobody_signs_in_unless_a_proxy_is_in_front(command, tmp_path, visit):
    with running_app({}, cwd=tmp_path, command=command) as app:
        shows(visit(f"{app.url}/calls", {"X-Forwarded-For": "192.0.2.1"}), "Sign-in is not set up")
        shows(visit(app.url), "Salaries for None, may edit: True")


@pytest.mark.parametrize("launcher", ["evalcore", "streamlit"])
def test_beyond_loopback_a_first_deep_link_shows_only_how_to_set_up_sign_in(
    command, tmp_path, visit, launcher
):
    start = {"command": command, "args": SHARED}
    if launcher == "streamlit":
        start = {
            "command": [sys.executable, "-m", "streamlit", "run", command[1].parent / "evalcore/_app/app.py"],
            "args": ["--server.address", "0.0.0.0", "--server.headless", "true"],
            "port_option": "--server.port",
        }
    with running_app({}, cwd=tmp_path, **start) as app:
        shows(visit(f"{app.url}/calls"), "EVALCORE_SIGN_IN")


def test_sign_in_can_be_switched_off_by_name_and_a_fault_shows_no_details(command, tmp_path, visit):
    with running_app({"EVALCORE_SIGN_IN": "off"}, cwd=tmp_path, command=command, args=SHARED) as app:
        page = visit(app.url)
        shows(page, "Salaries for None, may edit: True")
        press(page, "Count")
        settle(page)
        assert "Counted" in page.inner_text("body")
        with pytest.raises(AssertionError, match="shows an exception"):
            settle(page, after=lambda: press(page, "Break"))
        assert not re.search("a private detail|ValueError|Deploy", page.inner_text("body"))
        assert "a private detail" in app.log()


def test_a_host_that_overrules_the_config_gets_no_stack_traces_or_usage_statistics(command, tmp_path, visit):
    as_community_cloud = {
        "STREAMLIT_CLIENT_SHOW_ERROR_DETAILS": "stacktrace",
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true",
    }
    with running_app(as_community_cloud, cwd=tmp_path, command=command) as app:
        page = visit(app.url)
        with pytest.raises(AssertionError, match="shows an exception"):
            settle(page, after=lambda: press(page, "Break"))
        assert not re.search("Traceback|ValueError|Usage statistics: True", page.inner_text("body"))


def test_a_proxy_names_the_visitor_in_the_chosen_header(command, tmp_path, visit):
    environment = LISTS | {"EVALCORE_SIGN_IN": "proxy", "EVALCORE_USER_HEADER": "X-Person"}
    with running_app(environment, cwd=tmp_path, command=command) as app:
        shows(visit(f"{app.url}/calls", {"X-Forwarded-Email": "kim@example.com"}), "did not say who you are")
        shows(visit(app.url, {"X-Person": "kim@example.com, eve@example.org"}), "did not say who you are")
        page = visit(app.url, {"X-Person": "Noor@example.com"})
        shows(page, "Salaries for noor@example.com, may edit: False")
        assert re.search(r"noor@example.com\s+Viewer", page.get_by_test_id("stMain").inner_text())


@pytest.fixture
def oidc(tmp_path):
    """What `running_app` needs to have people sign in."""
    port = free_port()
    users = {
        name: {"email": f"{name}@example.com", "email_verified": name == "kim"} for name in ("kim", "noor")
    }
    with oidc_provider(users) as issuer:
        (tmp_path / ".streamlit").mkdir()
        (tmp_path / ".streamlit/secrets.toml").write_text(f"""
            EVALCORE_SIGN_IN = "oidc"
            [auth]
            redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
            cookie_secret = "{"a long random text " * 3}"
            client_id = "evalcore"
            client_secret = "not-shown"
            server_metadata_url = "{issuer}/.well-known/openid-configuration"
        """)
        yield {"cwd": tmp_path, "args": SHARED, "port": port}


@pytest.fixture
def oidc_app(command, oidc):
    with running_app(LISTS, command=command, **oidc) as app:
        yield app


def sign_in(page, subject):
    press(page, "Sign in")
    page.get_by_placeholder("sub").fill(subject)
    press(page, "Authorize")
    settle(page)


def test_people_sign_in_and_out_with_an_identity_provider(oidc_app, visit):
    page = visit(f"{oidc_app.url}/calls")
    shows(page, "Sign in to evalcore")
    sign_in(page, "noor")
    shows(page, "not verified")
    press(page, "Sign out")
    press(page, "End session")
    sign_in(page, "kim")
    shows(page, "Salaries for kim@example.com, may edit: True")
    press(page, "Sign out")
    press(page, "End session")
    expect(page.get_by_text("Sign in to evalcore")).to_be_visible(timeout=30_000)
    shows(page, "Sign in to evalcore")


def test_a_shared_link_survives_signing_in(oidc_app, visit):
    link = f"{oidc_app.url}/calls?open=7&q=caf%C3%A9"
    page = visit(link)
    for subject in ("noor", "kim"):
        press(page, "Sign in")
        page.get_by_placeholder("sub").fill(subject)
        press(page, "Authorize")
        if subject == "noor":
            press(page, "Sign out")
            press(page, "End session")
    expect(page).to_have_url(link, timeout=15_000)
    settle(page)
    shows(page, "Salaries for kim")
    page.goto(oidc_app.url)
    settle(page)
    assert page.url == f"{oidc_app.url}/"


@pytest.fixture
def tabs(oidc, direct_team, visit):
    """Gives tabs on the real app's call logs, in a browser that is signed in."""
    direct_team.turn("What is my salary?")
    with running_app(LISTS | direct_team.environment(), **oidc) as app:
        first = visit(app.url)
        sign_in(first, "kim")

        def tab():
            visitor = Visitor(first.context.new_page(), app.url)
            visitor.open("calls")
            return visitor

        yield tab


def test_signing_out_ends_the_other_tabs_and_their_dialogs(tabs):
    leaving, reading, exporting = tabs(), tabs(), tabs()
    exporting.press("Export")
    press(leaving.page, "Sign out")
    press(leaving.page, "End session")

    reading.press("Export")
    exporting.click(exporting.dialog.get_by_text("JSONL"))
    for tab in (reading, exporting):
        expect(tab.page.get_by_text("Sign in to evalcore")).to_be_visible()
        assert not re.search("salary|Download", tab.text)
    sign_in(leaving.page, "kim")
    assert "salary" in tabs().text


def test_a_downloads_address_soon_lapses(tabs):
    tab = tabs()
    tab.press("Export")
    with tab.page.expect_download() as download:
        tab.button("Download").click()
    assert "salary" in download.value.path().read_text(encoding="utf-8")
    deadline = time.monotonic() + 15
    while httpx.get(download.value.url, trust_env=False).is_success:
        assert time.monotonic() < deadline
        time.sleep(0.5)
    with tab.page.expect_download() as again:
        tab.button("Download").click()
    assert "salary" in again.value.path().read_text(encoding="utf-8")


def page_text(claims, *, auth=("client_secret",), **settings):
    """What the page says to someone whom the provider has signed in with these claims."""
    app = AppTest.from_string(PAGE.replace("load_settings()", f"load_settings(sign_in='oidc', **{settings})"))
    keys = ("redirect_uri", "cookie_secret", "client_id", "server_metadata_url", *auth)
    app.secrets["auth"] = dict.fromkeys(keys, "set")
    app.user = {"is_logged_in": True} | claims
    app.run(timeout=30)
    assert not app.exception
    return " ".join(element.value for element in [*app.main.header, *app.main.markdown, *app.main.text])


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("KIM@example.com", "may edit: True"),
        ("sam@hr.example.com", "may edit: True"),
        ("intern@hr.example.com", "may edit: False"),
        ("noor@example.com", "may edit: False"),
        ("kim@notexample.com", "do not have access"),
        ("kim@sales.example.com", "do not have access"),
        ("kim@example.com.example.org", "do not have access"),
        ("eve@example.org@example.com", "do not have access"),
        ("\N{KELVIN SIGN}ees@example.org", "do not have access"),
    ],
)
def test_the_lists_match_whole_addresses_and_whole_domains(address, expected):
    assert expected in page_text(
        {"email": address, "email_verified": True},
        analysts="Kim@Example.com, @HR.example.com,kees@example.org,",
        viewers="@example.com, intern@hr.example.com",
    )


@pytest.mark.parametrize(
    ("claims", "settings", "expected"),
    [
        ({"email_verified": True}, {"analysts": None}, "do not have access"),
        ({"email_verified": "true"}, {}, "Salaries"),
        ({"email_verified": "false"}, {}, "not verified"),
        ({}, {}, "not verified"),
        ({}, {"emails_are_verified": True}, "Salaries"),
        ({"email_verified": False}, {"emails_are_verified": True}, "not verified"),
        ({"email": None}, {}, "no e-mail address"),
        ({"email_verified": True}, {"auth": ()}, "lacks `client_secret`"),
    ],
)
def test_only_a_verified_and_listed_address_gets_in(claims, settings, expected):
    shown = page_text({"email": "kim@example.com"} | claims, **{"analysts": "@example.com"} | settings)
    assert expected in shown
    assert ("Salaries" in shown) == (expected == "Salaries")
