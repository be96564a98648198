"""Runs tests/virtual-mac/driver.py on the virtual Mac, for the tests of the virtual Mac itself."""

import json
import runpy
import subprocess
import sys
import textwrap
from functools import cache
from types import SimpleNamespace

from support.programs import BIN, ROOT, VIRTUAL_MAC, run

DRIVER = ROOT / "tests/virtual-mac/driver.py"
FINDINGS = 97

driver = sys.modules["driver"] = SimpleNamespace(**runpy.run_path(str(DRIVER)))
core_ml = SimpleNamespace(**runpy.run_path(str(DRIVER.with_name("core_ml.py"))))


@cache
def sanitizer_prefix():
    """Python can open sanitized libraries only with the sanitizer loaded first."""
    linked = subprocess.check_output(["ldd", BIN / "../lib/virtual-mac/libvirtual-core.so"])
    runtimes = [word.decode() for word in linked.split() if b"/libasan" in word]
    return ["env", "ASAN_OPTIONS=detect_leaks=0", f"LD_PRELOAD={runtimes[0]}"] if runtimes else []


def driver_command(code):
    return [*sanitizer_prefix(), sys.executable, "-BS", str(DRIVER), textwrap.dedent(code)]


def launch(command, *options, profile="m4-pro", **settings):
    return run(VIRTUAL_MAC, profile, *options, "--", *command, status=None, **settings)


def drive(code, *options, **settings):
    """What the code said, one item for each `say`. It must leave nothing behind."""
    done = launch(driver_command(code), *options, **settings)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def findings(code, *options, **settings):
    """What the launcher held against the code."""
    done = launch(driver_command(code), *options, **settings)
    assert done.returncode == FINDINGS, done.stderr
    return done.stderr
