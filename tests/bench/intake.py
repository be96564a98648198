"""How fast bundles get into an empty store: from files, and over HTTP."""
import os
from pathlib import Path

from measuring import (AGGREGATOR, HELPER, Series, at_least, at_most, in_turn, read_receipts,
                       require, result, run, serving)

CONNECTIONS = 64
BARE = "read, verify, unpack, parse and insert alone"


def read_into_cache(folder):
    for path in folder.iterdir():
        path.read_bytes()


def drop_from_cache(folder):
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def rate_of(fleet, prepare, *command):
    """Bundles a second. The command is given a new database and the folder of bundles."""
    prepare(fleet.bundles())
    os.sync()
    with fleet.empty_folder() as folder:
        done = run(*command, Path(folder, "fleet.db"), fleet.bundles())
    require(done.output.startswith(f"{fleet.size} added"), f"not all were taken: {done.output}")
    return fleet.size / done.seconds


def compare_ingest(fleet, runs, prepare, where):
    ours, bare = (Series(rates, "bundles/s") for rates in in_turn(
        runs, lambda: rate_of(fleet, prepare, AGGREGATOR, "ingest", "--allow-simulated", "--db"),
        lambda: rate_of(fleet, prepare, HELPER, "bare-ingest")))
    return result(f"ingest of {fleet.size:,} bundles into an empty store, the files {where}",
                  ours, f"{bare}: {BARE}",
                  at_least(100 * ours.median / bare.median, 75, "% of its rate"))


def ingest(fleet, runs):
    yield compare_ingest(fleet, 1, drop_from_cache, "on disk")
    yield compare_ingest(fleet, runs, read_into_cache, "in the page cache")


def upload_all(fleet):
    """Bundles a second, and the 99th percentile of the wait for a receipt in ms."""
    os.sync()
    with fleet.empty_folder() as folder, serving(Path(folder, "fleet.db")) as port:
        receipts = read_receipts(run(HELPER, "upload", "--port", port, "--connections", CONNECTIONS,
                                     fleet.bundles()).output)
    require(len(receipts) == fleet.size, "not every upload got a receipt")
    waits = sorted(answered - sent for sent, answered in receipts)
    return fleet.size / (receipts[-1][1] - min(receipts)[0]), 1000 * waits[len(waits) * 99 // 100]


def uploads(fleet, runs):
    served, bare_rates = in_turn(runs, lambda: upload_all(fleet),
                                 lambda: rate_of(fleet, read_into_cache, HELPER, "bare-ingest"))
    ours, bare = Series((rate for rate, _ in served), "bundles/s"), Series(bare_rates, "bundles/s")
    p99 = Series((wait for _, wait in served), "ms", 1)
    yield result(f"{fleet.size:,} durable uploads over {CONNECTIONS} connections",
                 f"{ours}, p99 {p99}", f"{bare}: {BARE}",
                 at_least(100 * ours.median / bare.median, 40, "% of its rate"),
                 at_most(max(p99.readings), 100, " ms at p99, in the worst run"))
