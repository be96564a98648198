"""Puts the site up in each of the ways that it is hosted, and runs browser.test.js against them."""
import functools
import http.server
import os
import subprocess
import threading
from pathlib import Path

import pytest

from support import showcase
from support.bundles import Pile, result, scan
from support.history import BETA_1, FLAT, NOTCH, V270, V273, V2721, History, macs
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


def add_updates(pile):
    """Every kind of tile and mark."""
    history, three = History(pile), macs(3)
    failed = {"name": "s", "status": "failed", "error": {"step": "load", "text": "It said no."}}
    for chip, keys, os_name, times, *makers in [
            ("M4 Pro", three, V2721, NOTCH, lambda: scan(400, 404, cins=(4064, 4096))),
            ("M4 Pro", three, BETA_1, FLAT),
            ("M4 Pro", three, V273, FLAT, lambda: scan(400, 1500, cins=(4064, 4096))),
            ("M1 Max", three, V270, NOTCH), ("M1 Max", three, V273, (630, 649)),
            ("M3", three, V2721, NOTCH), ("M3", three[:2], V273, FLAT),
            ("M5", three[:1], V2721, NOTCH), ("M5", three[1:2], V2721, FLAT),
            ("M5", three, BETA_1, None, lambda: failed)]:
        history.run(keys, os_name, times, *makers, chip=chip, simulated=True)


def test_in_chromium(tmp_path, static_host):
    fleet, published = Pile(tmp_path / "fleet"), Pile(tmp_path / "published")
    showcase.fill(fleet)
    document = result(simulated=True)
    sought = fleet.add(document)
    showcase.add_published(published)
    updates = Pile(tmp_path / "updated")
    add_updates(updates)
    aggregator("site", "--out", tmp_path / "updates", updates.path, "--allow-simulated")
    aggregator("site", "--out", tmp_path / PREFIX, fleet.path, *showcase.OPTIONS, *PUBLIC_URL)
    aggregator("site", "--out", tmp_path / "day-one", published.path)

    with Server(tmp_path / "server", fleet.path, *showcase.OPTIONS, *NO_LIMITS) as server:
        done = subprocess.run(
            ["node", Path(__file__).with_name("browser.test.js")], timeout=600,
            env={**os.environ, "SITE_STATIC": f"{static_host}/{PREFIX}/",
                 "SITE_LIVE": f"{server.url}/", "SITE_MARKUP": showcase.MARKUP,
                 "SITE_CREDITS": (published.path / "published.json").read_text(),
                 "SITE_UPDATES": f"{static_host}/updates/",
                 "SITE_RUN": sought, "SITE_RUN_ID": document["run_id"],
                 "SITE_DAY_ONE": f"{(tmp_path / 'day-one').as_uri()}/"})
    assert done.returncode == 0
