"""Release 0.1.0 itself, as tools/make/released.mk builds it from the git history.

A test that uses it is marked `released.needed`. The functions are those of support.programs."""
import os
import shutil
from pathlib import Path

import pytest

from support.programs import ROOT, VIRTUAL_MAC, calm_for, run
from support.server import Server
from support.stand_ins import sanitizer_prefix

COMMIT = "63ca64f46781b6fdd575bc23c320432362c5012a"
SOURCE = Path(os.environ.get("ANEFLEET_RELEASED", ROOT / "build" / "released" / "0.1.0"))
AGENT = SOURCE / "build" / "bin" / "anefleet-agent"
AGGREGATOR = SOURCE / "build" / "bin" / "anefleet-aggregator"


def _in_history():
    return (ROOT / ".git").exists() and shutil.which("git") and run(
        "git", "-C", ROOT, "cat-file", "-e", COMMIT, status=None).returncode == 0


# Where it could have been built and was not, the tests fail, as they do for any missing program.
needed = pytest.mark.skipif(
    not AGENT.exists() and not _in_history(),
    reason=f"release 0.1.0 is built from commit {COMMIT[:7]}, which this checkout lacks")


def aggregator(*words, **options):
    return run(AGGREGATOR, *words, **options)


def agent(*words, **options):
    return run(AGENT, *words, **options)


def on_virtual_mac(profile, *words, mac=(), **options):
    """The Mac is the current one. If that is sanitized, the sanitizer is loaded first."""
    return run(VIRTUAL_MAC, profile, *calm_for(words), *mac, "--", *sanitizer_prefix(), AGENT,
               *words, **options)


def server(folder, *words):
    """A Server on `folder`/fleet.db, for a `with` statement."""
    return Server(folder, command=[AGGREGATOR, "serve", "--db", folder / "fleet.db",
                                   "--listen", "127.0.0.1:0", *words])
