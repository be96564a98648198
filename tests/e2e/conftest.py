import contextlib

import pytest

pytest.register_assert_rewrite("support")

from support.bundles import Pile  # noqa: E402 (its assertions are rewritten only if it loads later)
from support.mock_server import MockServer  # noqa: E402
from support.server import Server  # noqa: E402


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The agent's data folder. No test sees the real one, a real server or a proxy."""
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("ANEFLEET_HOME", str(tmp_path / "anefleet-home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost,::1")
    for name in ["ANEFLEET_SERVER", "ANEFLEET_REPOSITORY", "SSH_CONNECTION", "SSH_TTY", "NO_COLOR"]:
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "anefleet-home"


@pytest.fixture
def pile(tmp_path):
    return Pile(tmp_path)


@pytest.fixture
def mock(monkeypatch):
    """A running MockServer, and an agent whose pauses between attempts are short."""
    monkeypatch.setenv("ANEFLEET_RETRY_MS", "5")
    with MockServer() as server:
        yield server


@pytest.fixture
def serve(tmp_path):
    """Starts a real server: `serve("--allow-simulated")`. It must stop cleanly after the test."""
    with contextlib.ExitStack() as servers:
        yield lambda *words, **options: servers.enter_context(
            Server(tmp_path / "server", *words, **options))


@pytest.fixture(autouse=True)
def leak_checker_options(monkeypatch):
    """GCC 12's leak checker can misjudge a dlopened library's thread-local block, and crash."""
    monkeypatch.setenv("ASAN_OPTIONS", "intercept_tls_get_addr=0", prepend=":")
