"""The real `run` on the virtual Mac, against what docs/volunteer.md promises."""
import getpass
import json
import re
import socket

import pytest

from support import bundles
from support.programs import (AGENT, ROOT, VIRTUAL_MAC, agent, needs_linux, on_virtual_mac,
                              validate)
from support.volunteer import on_terminal, save, shelved


def documented_fields():
    """(parent, field) for each field in the page's table."""
    page = (ROOT / "docs" / "volunteer.md").read_text()
    table = page.split("## Every field that is sent")[1].split("\n## ")[0]
    rows = [[re.findall("`(.*?)`", cell) for cell in line.split("|")[1:3]]
            for line in table.splitlines() if line.startswith("|")]
    return {(parent, field) for parents, fields in rows for parent in parents or [""]
            for field in fields}


def fields_of(value, parent=""):
    if isinstance(value, list):
        return set().union(*(fields_of(item, parent) for item in value))
    if isinstance(value, dict):
        return set().union(*({(parent, name)} | fields_of(item, name)
                             for name, item in value.items()))
    return set()


@needs_linux
@pytest.mark.parametrize("words, faults", [
    (["--preset", "fixes"], ["compile-refused:op=concat", "anec-crash"]),
    (["--label", "my-own-label"], ["load-failed:route=client"]),
    ([], ["missing-framework"])])
def test_every_field_of_a_real_bundle_is_listed(home, tmp_path, words, faults):
    on_virtual_mac("m4-pro", "run", "--rounds", 1, *words, status=None,
                   mac=[f"--fault={fault}" for fault in faults])
    [path] = home.glob("kept/*")
    document = bundles.unpack(path.read_bytes())
    assert fields_of(document) - documented_fields() == set()

    words_sent = set(re.findall(r"[\w.-]+", json.dumps(document)))
    assert not words_sent & {getpass.getuser(), socket.gethostname(), tmp_path.name, "my-own-label"}


@needs_linux
def test_a_run_on_a_terminal_asks_and_sends(home, mock):
    status, shown = on_terminal(VIRTUAL_MAC, "m4-pro", "--", AGENT, "--server", mock.url,
                                answer=b"y\n")
    assert status == 0 and "This Mac is affected" in shown
    assert list(mock.stored) == shelved(home, "sent") != []


@needs_linux
@pytest.mark.parametrize("profile, points", [("m4-pro", 2), ("m3-ultra", 10)])
def test_host_only_lists_every_shape_and_saves_nothing(home, profile, points):
    report = validate(json.loads(on_virtual_mac(profile, "--host-only").stdout), "profiler-output")
    assert len(report["points"]) == points and report["anefleet"]["simulated"]
    assert not home.exists()


def test_withdrawing_from_the_real_server(home, serve):
    server = serve()
    name = save(home)
    agent("upload", name, "--server", server.url)
    assert server.get(f"/v1/bundles/{name}").status == 200

    (home / "sent" / f"{name}.anefleet.zst").unlink()
    agent("withdraw", name, "--server", server.url)
    assert server.get(f"/v1/bundles/{name}").status == 410
    copy = (home / "withdrawn" / f"{name}.anefleet.zst").rename(home.parent / "copy")
    assert "status 410" in agent("upload", copy, "--server", server.url, status=1).stderr
