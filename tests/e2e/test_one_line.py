"""The volunteer's one line, against a real aggregator that serves this build's agent."""
import shutil

import pytest

from support.programs import AGENT, ROOT, VIRTUAL_MAC, needs_linux, run
from support.server import Nginx, Server, free_port, needs_nginx
from support.volunteer import QUESTION, on_terminal, shelved

pytestmark = needs_linux


@pytest.fixture
def start(tmp_path):
    """Starts a server that serves a release which was made without an address."""
    dist = tmp_path / "dist"
    (dist / "dl").mkdir(parents=True)
    shutil.copy(AGENT, dist / "dl" / "anefleet-agent-macos-arm64")
    run("tools/release/installer.sh", dist, "1.2.3", "", "", cwd=ROOT)
    return lambda port, url, *words: Server(tmp_path, "--allow-simulated", "--release", dist,
                                            "--public-url", url, *words, port=port)


@pytest.fixture
def server(start):
    port = free_port()
    with start(port, f"http://127.0.0.1:{port}") as started:
        yield started


@pytest.fixture
def proxied(start, tmp_path, request):
    port = free_port()
    name = getattr(request, "param", "IP:127.0.0.1")
    with Nginx(tmp_path, port, name) as nginx:
        with start(port, nginx.url, "--proxy", "127.0.0.1") as app:
            yield nginx, app


def one_line(url, arguments=""):
    return [VIRTUAL_MAC, "m4-pro", "--", "sh", "-c", f"curl -fsSL {url}/install.sh | sh{arguments}"]


def table(endpoint):
    chips = endpoint.get("/v1/table.json").json()["chips"]
    return [(chip["chip"], chip["class"], chip["machines"]) for chip in chips]


def test_a_yes_on_the_terminal_puts_the_run_in_the_table(server, home):
    status, shown = on_terminal(*one_line(server.url), answer=b"y\n")
    assert status == 0 and QUESTION in shown, shown
    assert f"is kept at {home}/bin/anefleet-agent" in shown
    assert table(server) == [("M4 Pro", "m3_class_notch", 1)]

    run(home / "bin" / "anefleet-agent", "withdraw", "--all", "--server", server.url)
    assert table(server) == []


def test_without_a_terminal_nothing_is_uploaded(server, home):
    assert "Verdict (simulated): affected" in run(*one_line(server.url)).stdout
    assert len(shelved(home, "kept")) == 1 and table(server) == []


def test_a_flag_reaches_the_agent(server):
    status, shown = on_terminal(*one_line(server.url, " -s -- --no-upload"), answer=b"y\n")
    assert status == 0 and "This Mac is" in shown and QUESTION not in shown, shown
    assert table(server) == []


@needs_nginx
def test_it_works_over_https_through_nginx(proxied, monkeypatch):
    nginx, _ = proxied
    monkeypatch.setenv("CURL_CA_BUNDLE", str(nginx.ca))
    status, shown = on_terminal(*one_line(nginx.url), answer=b"y\n")
    assert status == 0 and nginx.url in shown, shown
    assert table(nginx) == [("M4 Pro", "m3_class_notch", 1)]


@needs_nginx
@pytest.mark.parametrize("proxied, trusted", [("IP:127.0.0.1", False), ("DNS:example.org", True)],
                         indirect=["proxied"], ids=["unknown issuer", "another name"])
def test_a_bad_certificate_is_refused_by_the_installer_and_the_agent(proxied, trusted, home):
    nginx, app = proxied
    env = {"CURL_CA_BUNDLE": nginx.ca} if trusted else {}
    script = app.get("/install.sh").text
    done = run(VIRTUAL_MAC, "m4-pro", "--", "sh", input=script, env=env, status=1)
    assert "certificate" in done.stderr and "could not download" in done.stderr
    assert not list((home / "bin").iterdir())

    done = run(VIRTUAL_MAC, "m4-pro", "--", AGENT, "--upload", "--server", nginx.url, env=env,
               status=1)
    assert "certificate" in done.stderr
    assert len(shelved(home)) == 1 and table(app) == []
