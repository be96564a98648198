"""Puts the site up in each of the ways that it is hosted, and runs browser.test.js against them."""
import functools
import http.server
import os
import subprocess
import threading
from pathlib import Path

import pytest

from support import showcase
from support.bundles import Pile
from support.programs import aggregator
from support.server import NO_LIMITS, Server

PREFIX = "some/prefix"
PUBLIC_URL = ("--public-url", "https://anefleet.example.org")


@pytest.fixture
def static_host(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever).start()
        yield f"http://127.0.0.1:{host.server_port}"
        host.shutdown()


def test_in_chromium(tmp_path, static_host):
    fleet, published = Pile(tmp_path / "fleet"), Pile(tmp_path / "published")
    showcase.fill(fleet)
    showcase.add_published(published)
    aggregator("site", "--out", tmp_path / PREFIX, fleet.path, *showcase.OPTIONS, *PUBLIC_URL)
    aggregator("site", "--out", tmp_path / "day-one", published.path)

    with Server(tmp_path / "server", fleet.path, *showcase.OPTIONS, *NO_LIMITS) as server:
        done = subprocess.run(
            ["node", Path(__file__).with_name("browser.test.js")], timeout=600,
            env={**os.environ, "SITE_STATIC": f"{static_host}/{PREFIX}/",
                 "SITE_LIVE": f"{server.url}/", "SITE_MARKUP": showcase.MARKUP,
                 "SITE_DAY_ONE": f"{(tmp_path / 'day-one').as_uri()}/"})
    assert done.returncode == 0
