"""The virtual Mac's pbcopy, open and osascript."""

import json
import os
import plistlib
from pathlib import Path

import pytest

from support.programs import needs_linux
from support.stand_ins import launch

pytestmark = needs_linux

HANDLER = ["-e", "on run argv",
           "-e", "display notification (item 1 of argv) with title (item 2 of argv)",
           "-e", "end run"]


def start(name, *arguments, options=(), **settings):
    command = ["sh", "-c", f'"$ANEFLEET_SYSROOT/usr/bin/{name}" "$@"', "sh", *arguments]
    return launch(command, *options, **settings)


def seen(name):
    path = Path.home() / "Library/VirtualDesktop" / name
    return path.read_text(encoding="utf-8") if path.exists() else None


def test_the_clipboard_holds_the_last_copy():
    assert [start("pbcopy", input=text).returncode for text in ("first\n" * 9999, "5 µs")] == [0, 0]
    assert start("pbcopy", input="lost", options=["--fault=no-clipboard"]).returncode == 1
    assert seen("clipboard") == "5 µs"


def test_open_records_addresses_and_escapes_a_malformed_one_again(tmp_path):
    page = tmp_path / "a page.html"
    page.touch()
    assert start("open", "-g", "https://example.org/?a=b%20c#d", page).returncode == 0
    assert start("open", "https://example.org/?a=b%20c d#e").returncode == 0
    assert seen("opened").splitlines() == [
        "https://example.org/?a=b%20c#d", page.as_uri(), "https://example.org/?a=b%2520c%20d%23e"]


@pytest.mark.parametrize("arguments, options, complaint", [
    ([], [], "Usage"),
    (["-z", "https://example.org/"], [], "Usage"),
    (["example.org/page"], [], "does not exist"),
    (["file:///no/such/file"], [], "does not exist"),
    (["unheard-of://page"], [], "No application"),
    (["https://example.org/"], ["--fault=open-failed"], "No application"),
])
def test_open_refuses(arguments, options, complaint):
    done = start("open", *arguments, options=options)
    assert (done.returncode, seen("opened")) == (1, None) and complaint in done.stderr


def test_notifications_come_from_literals_and_arguments():
    for arguments in (["-e", r'display notification "a \"b\"\n" with title "c" subtitle "d"'],
                      ["-e", 'display notification "bare"'],
                      [*HANDLER, 'a "b" \\', "-c"], [*HANDLER, "--", "-5%", "e"]):
        assert start("osascript", *arguments).returncode == 0
    assert [json.loads(line) for line in seen("notifications").splitlines()] == [
        {"message": 'a "b"\n', "title": "c", "subtitle": "d"},
        {"message": "bare", "title": "Script Editor"},
        {"message": 'a "b" \\', "title": "-c"}, {"message": "-5%", "title": "e"}]


@pytest.mark.parametrize("arguments, status, complaint", [
    (["-e", 'display notification "a "b""'], 1, "syntax error"),
    (["-e", r'display notification "a\b"'], 1, "syntax error"),
    (["-e", 'display notification "a'], 1, "syntax error"),
    (["-e", 'display notification "a"', "-e", "display"], 1, "syntax error"),
    ([*HANDLER[:4], "a", "b"], 1, "syntax error"),
    ([*HANDLER[2:4], "a", "b"], 1, "argv is not defined"),
    ([*HANDLER, "a"], 1, "Can't get item 2"),
    ([*HANDLER, "-5%", "b"], 2, "illegal option -- 5"),
])
def test_osascript_refuses(arguments, status, complaint):
    done = start("osascript", *arguments)
    assert (done.returncode, seen("notifications")) == (status, None) and complaint in done.stderr


def test_a_launchd_job_reaches_the_desktop(tmp_path):
    script = """cd "$ANEFLEET_SYSROOT/usr/bin" && echo a | ./pbcopy &&
        ./open https://example.org/ && ./osascript -e 'display notification "b"'"""
    plist = tmp_path / "job.plist"
    plist.write_bytes(plistlib.dumps({"Label": "j", "ProgramArguments": ["/bin/sh", "-c", script]}))
    plist.chmod(0o644)
    done = launch(["sh", "-c", 'launchctl bootstrap "$0" "$1" && launchctl kickstart "$0/j"',
                   f"gui/{os.getuid()}", plist])
    assert done.returncode == 0
    assert (seen("clipboard"), seen("opened")) == ("a\n", "https://example.org/\n")
    assert json.loads(seen("notifications"))["message"] == "b"
