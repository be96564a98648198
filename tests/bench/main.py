"""Measures anefleet's speed, each figure beside its baseline. `make bench` runs this, and
docs/performance.md explains the method.

A missed target is a result. The exit status is 1 only if something could not be measured, or gave
a wrong answer.
"""
import argparse
import os
import platform
import re
import signal
import sys
import tempfile
from pathlib import Path

import agent
import intake
import models
import reads
import table
import worst
from fleet import Fleet
from measuring import Failure

PARTS = {
    "ingest": intake.ingest,
    "uploads": intake.uploads,
    "table": table.from_findings,
    "samples": table.from_samples,
    "scale": table.scale,
    "reads": reads.during_uploads,
    "worst": worst.floods,
    "agent": agent.costs,
    "models": models.costs,
}


def describe_machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
            f"{memory_gib:.0f} GiB")


def measure(names, fleet, runs):
    print(f"{describe_machine()}. Runs of each: {runs}. Every bundle is simulated.", flush=True)
    for name in names:
        print(f"\n== {name} (load average {os.getloadavg()[0]:.1f})", flush=True)
        if name == "fleet":
            fleet.make_everything()
            continue
        for result in PARTS[name](fleet, runs):
            print(result, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="bundles in the fleet")
    parser.add_argument("--runs", type=int, default=3, help="how often to measure each figure")
    parser.add_argument("--dir", type=Path, help="keep the fleets here for the next time")
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"{', '.join(PARTS)}; or fleet, which only makes the fleets")
    args = parser.parse_args()
    if unknown := set(args.parts) - {"fleet", *PARTS}:
        parser.error(f"there is no part named {unknown.pop()}")
    if args.size < 1 or args.runs < 1:
        parser.error("the size and the runs must be at least 1")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if args.dir:
            args.dir.mkdir(parents=True, exist_ok=True)
        # Not /tmp, which may be memory: a commit has to reach a disk.
        with tempfile.TemporaryDirectory(prefix="anefleet-", dir=args.dir or "/var/tmp") as name:
            scratch = Path(name).resolve()
            fleet = Fleet(args.size, (args.dir or scratch).resolve(), scratch)
            measure(args.parts or PARTS, fleet, args.runs)
    except (Failure, OSError) as failure:
        sys.exit(f"bench: {failure}")
    except KeyboardInterrupt:
        sys.exit("bench: stopped")


if __name__ == "__main__":
    main()
