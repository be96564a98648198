"""The routes and the site's paths of release 0.1.0 still answer as they did."""
import hashlib
import re

import pytest

from support import outputs, showcase
from support.bundles import bundle_id, result
from support.load import QuickKey
from support.programs import aggregator
from support.surface import assert_lines, sections

ROUTE = re.compile(r"(\S+) (\S+)(?: <(\S+))? (\d+) (\S+)(?: (\S+))?")


@pytest.fixture
def fleet(tmp_path):
    return outputs.fleet(tmp_path)


def assert_answers(server, section, ids, bodies=None):
    """Returns the paths that were asked for."""
    paths = []
    for line in sections("routes.txt")[section]:
        method, path, body, status, media_type, code = ROUTE.fullmatch(line).groups()
        paths.append(path.format(**ids))
        for asked in ("HEAD", "GET") if method == "GET" else (method,):
            reply = server.request(asked, paths[-1], body and bodies[body])
            assert (reply.status, reply.headers.get_content_type()) == (int(status), media_type), (
                asked, line)
        assert not code or reply.json()["error"] == code, line
    return paths


def test_each_route(fleet, serve, tmp_path):
    release = tmp_path / "dist"
    (release / "dl").mkdir(parents=True)
    (release / "install.sh").write_text("#!/bin/sh\nurl=''\n")
    (release / "dl" / "anefleet-agent-macos-arm64").write_text("a program")
    key, document = QuickKey(), result(simulated=True)
    bodies = {"bundle": key.seal(document), "withdrawal": key.withdraw(document["run_id"]),
              "rubbish": b"no bundle"}
    ids = {"unknown": "0" * 64, **{name: bundle_id(body) for name, body in bodies.items()}}
    assert_answers(serve(fleet, *showcase.OPTIONS, "--release", release), "server", ids, bodies)


def test_each_path_of_the_site_is_served_and_written(fleet, serve, tmp_path):
    held = QuickKey().seal(result(simulated=True))
    (fleet / "held.anefleet.zst").write_bytes(held)
    ids = {"held": bundle_id(held),
           "record": hashlib.sha256((fleet / "record.json").read_bytes()).hexdigest()}
    paths = assert_answers(serve(fleet, *showcase.OPTIONS), "site", ids)
    aggregator("site", "--out", tmp_path / "site", fleet, *showcase.OPTIONS)
    assert [path for path in paths if not (tmp_path / "site" / path[1:]).is_file()] == []


def test_what_monitors_read(serve):
    server = serve()
    assert_lines("/healthz", server.get("/healthz").text)
    metrics = server.get("/metrics").text
    assert [pattern for pattern in sections("lines.txt")["/metrics"]
            if not re.search(f"^{pattern}$", metrics, re.M)] == []
