"""Starting and stopping the app's server."""

import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from evalcore.cli.launch import launch
from evalcore.errors import InputError
from evalcore.settings import load_settings
from tests.parts.app import running_app
from tests.parts.small_app import install_small_app

PAGES = {"app.py": "", ".streamlit/secrets.toml": 'EVALCORE_MODEL = "from beside the app"'}
WARM_UP = """
import atexit, os, sys
import streamlit as st

def warm_up():
    atexit.register(print, "exit hook ran", file=sys.stderr)
    seen = [os.environ.get(f"EVALCORE_{name}") for name in ("ORG_ID", "AGENT", "MODEL")]
    print(sys.path[0], st.get_option("theme.baseFontSize"), seen, "warm", file=sys.stderr)
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return install_small_app(tmp_path_factory.mktemp("with a space"), PAGES, warm_up=WARM_UP)


def warmed(app):
    deadline = time.monotonic() + 30
    while " warm\n" not in app.log():
        assert time.monotonic() < deadline, app.log()
        time.sleep(0.02)
    return app.log()


def answers_to(app, name):
    with socket.create_connection(("127.0.0.1", urlsplit(app.url).port)) as line:
        try:
            with connect(f"ws://{name}/_stcore/stream", sock=line, proxy=None):
                return True
        except InvalidStatus:
            return False


@pytest.mark.parametrize("app_folder", ["evalcore/_app", "."], ids=["wheel", "checkout"])
def test_the_app_gets_its_own_config_and_the_settings_that_a_command_gets(tmp_path, app_folder):
    command = install_small_app(tmp_path / "code", PAGES, app_folder=app_folder, warm_up=WARM_UP)
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/secrets.toml").write_text('EVALCORE_ORG_ID = "file"\nEVALCORE_AGENT = "builtin"')
    with running_app({"EVALCORE_ORG_ID": "environment"}, cwd=tmp_path, command=command) as app:
        assert f"{tmp_path / 'code' / app_folder} 15 ['environment', 'builtin', None]" in warmed(app)


def test_a_package_without_its_pages_says_so(tmp_path):
    ended = subprocess.run(install_small_app(tmp_path, {}), cwd=tmp_path, capture_output=True, text=True)
    assert "pages are missing" in ended.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_process_through_its_exit_hooks(command, tmp_path, name):
    # Under nohup the app would rightly inherit an ignored SIGHUP.
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))
        app = stack.enter_context(running_app({}, cwd=tmp_path, command=command))
        warmed(app)
        app.process.send_signal(getattr(signal, name))
        assert app.process.wait(30) == 0
        assert "exit hook ran" in app.log()
        assert "Traceback" not in app.log()


def test_without_a_named_port_a_free_one_is_taken_and_printed(command, tmp_path):
    with ExitStack() as stack:
        with suppress(OSError):  # Taken by someone else serves as well.
            stack.enter_context(socket.create_server(("127.0.0.1", 8501)))
        app = stack.enter_context(running_app({}, cwd=tmp_path, command=command, port_option=None))
        assert urlsplit(app.url).port > 8501


def test_a_named_port_that_is_taken_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is already in use.*--port"):
            launch(load_settings(), port=port, host=None, open_browser=False)


@pytest.mark.parametrize(
    ("port", "host", "message"),
    [
        (70000, None, "70000 is not a port"),
        (None, "192.0.2.1", "192.0.2.1 is not an address of this machine"),
    ],
)
def test_an_unusable_address_is_refused(port, host, message):
    with pytest.raises(InputError, match=message):
        launch(load_settings(), port=port, host=host, open_browser=False)


@pytest.mark.parametrize(
    ("environment", "args", "answers"),
    [
        ({}, [], False),
        ({"EVALCORE_SIGN_IN": "proxy"}, [], True),
        ({}, ["--host", "0.0.0.0"], True),
        ({"STREAMLIT_SERVER_ALLOWED_HOSTS": "localhost other.test"}, ["--host", "0.0.0.0"], False),
    ],
)
def test_only_a_shared_app_answers_to_other_names(command, tmp_path, environment, args, answers):
    with running_app(environment, cwd=tmp_path, command=command, args=args) as app:
        assert answers_to(app, "localhost")
        assert answers_to(app, "evalcore.test") == answers
