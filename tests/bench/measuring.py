"""Running and timing programs, and saying how a figure stands against its target."""
import contextlib
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BIN = Path(os.environ.get("ANEFLEET_BUILD", ROOT / "build")) / "bin"
AGENT = BIN / "anefleet-agent"
AGGREGATOR = BIN / "anefleet-aggregator"
VIRTUAL_MAC = BIN / "virtual-mac"
HELPER = BIN / "bench-helper"


class Failure(Exception):
    """Something could not be measured, or gave a wrong answer."""


def require(condition, complaint):
    if not condition:
        raise Failure(complaint)


@dataclass
class Finished:
    output: str
    seconds: float
    peak_mb: float  # of the largest of its processes


def run(*command, status=0, **options):
    """GNU time takes the peak, since a child of ours would start with Python's."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        start = time.monotonic()
        done = subprocess.run(
            ["time", "--quiet", "--format=%M", f"--output={peak.name}", *map(str, command)],
            stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, text=True, **options)
        seconds = time.monotonic() - start
        require(done.returncode == status,
                f"{command[0]} ended with status {done.returncode}: {done.stderr[-2000:]}")
        output.seek(0)
        return Finished(output.read(), seconds, int(peak.read()) * 1024 / 1e6)


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, text=True,
                          **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def serving(store):
    """Gives the port. All the load comes from one address, so the limits on clients are off."""
    with running(AGGREGATOR, "serve", "--db", store, "--listen", "127.0.0.1:0", "--allow-simulated",
                 "--key-rate", 0, "--address-rate", 0, "--address-cpu", 0,
                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        for line in server.stdout:
            if found := re.fullmatch(r"listening on http://127\.0\.0\.1:(\d+)\n", line):
                yield int(found[1])
                return
        raise Failure("the server did not start")


def read_receipts(log):
    """From the output of `bench-helper upload`: when each was sent and answered, in seconds."""
    return [tuple(int(ns) / 1e9 for ns in line.split()) for line in log.splitlines()]


def in_turn(runs, *tasks):
    """Each task's results. They take turns, so a change in the machine's speed meets them all."""
    return list(zip(*([task() for task in tasks] for _ in range(runs))))


class Series:
    """Several readings of one figure, which is their median."""

    def __init__(self, readings, unit, decimals=0):
        self.readings, self.unit, self.decimals = list(readings), unit, decimals
        self.median = statistics.median(self.readings)

    def __str__(self):
        median, low, high = (f"{value:,.{self.decimals}f}" for value in (
            self.median, min(self.readings), max(self.readings)))
        return f"{median} {self.unit}" + (f" ({low} to {high})" if low != high else "")


def at_least(value, bound, unit):
    return f"at least {bound:g}{unit}: {value:.2f}, {'met' if value >= bound else 'MISSED'}"


def at_most(value, bound, unit):
    return f"at most {bound:g}{unit}: {value:.2f}, {'met' if value <= bound else 'MISSED'}"


def result(work, figure, baseline, *targets):
    lines = [("figure", figure), ("baseline", baseline), *(("target", line) for line in targets)]
    return "\n".join([work, *(f"  {label:9} {text}" for label, text in lines)])
