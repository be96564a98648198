"""Running `run` on a virtual Mac, and reading back what it saved."""
import json
import os
from pathlib import Path

from support.bundles import unpack
from support.programs import on_virtual_mac, validate

SMALL = ("--cout", 256, "--cins", "192,320")
BRIEF = ("--rounds", 2, "--timed", 2)
SOME = ("--rounds", 6, "--timed", 6)


def faults(*names):
    return [word for name in names for word in ("--fault", name)]


def watchdog_for(*names):
    """The environment that shortens the watchdog, if one of these faults is a hang."""
    hangs = any("hang" in name or "busy" in name for name in names)
    return {"ANEFLEET_WATCHDOG_MS": 2000} if hangs else {}


def saved_bundles():
    return sorted(Path(os.environ["ANEFLEET_HOME"]).glob("*/*.anefleet.zst"))


def read_payload(path):
    """The payload of a bundle, which must pass its schema and name no file."""
    document = validate(unpack(path.read_bytes()), "result")
    text = json.dumps(document)
    assert "/tmp" not in text and "virtual-mac" not in text, text
    return document


def measure(profile, *words, **options):
    """Returns the payload and the process. The virtual Mac fails a run that leaves anything."""
    before = saved_bundles()
    done = on_virtual_mac(profile, "run", "--no-upload", *words, **options)
    assert "cleaning up" not in done.stderr and "may stay" not in done.stderr, done.stderr
    (path,) = set(saved_bundles()) - set(before)
    return read_payload(path), done


def verdict(profile, *words, **options):
    _, done = measure(profile, "--json", *words, **options)
    return validate(json.loads(done.stdout), "verdict")


def way(scan):
    return scan["route"], scan["dialect"]
