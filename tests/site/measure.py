"""Prints the size of each kind of page, as the server sends it with RUNS invented runs.

    PYTHONPATH=tests/e2e /usr/bin/python3 tests/site/measure.py RUNS
"""
import re
import sys
import tempfile
from pathlib import Path

from support import showcase
from support.bundles import Pile
from support.programs import aggregator
from support.server import NO_LIMITS, Server


def first_link(server, path, prefix):
    return re.search(rf"href='[./]*({prefix}[^']+)'", server.get(f"/{path}").text)[1]


def main(runs):
    with tempfile.TemporaryDirectory() as name:
        pile = Pile(Path(name))
        showcase.add_published(pile)
        showcase.add_inventions(pile, runs)
        aggregator("ingest", "--db", Path(name, "fleet.db"), "--allow-simulated", pile.path,
                   timeout=None)
        with Server(Path(name), "--allow-simulated", *NO_LIMITS) as server:
            for path in ("index.html", "macos.html", "chips/m4-pro.html", "lists/runs-1.html",
                         first_link(server, "macos.html", "compare/"),
                         first_link(server, "lists/runs-1.html", "runs/")):
                print(f"{len(server.get(f'/{path}').body):>9,} bytes  {path}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
