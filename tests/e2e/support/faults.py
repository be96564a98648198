"""Fails each allocation, write or rename of a program in turn, with tests/faults/inject.c.

    for fault in faults.sweep(tmp_path, "write", "lasting"):
        result = subprocess.run(command, env={**os.environ, **fault.env})
        ...  # a whole result or a clean error; with `not fault.struck`, a whole result

The sweep ends after the first run that meets no fault.
"""
import itertools
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ANEFLEET_BUILD", Path(__file__).resolve().parents[3] / "build"))

needs_injector = pytest.mark.skipif(sys.platform != "linux", reason="LD_PRELOAD needs Linux")


@dataclass
class Fault:
    number: int
    env: dict
    mark: Path

    @property
    def struck(self):
        return self.mark.exists()


def sweep(folder, calls, mode="once", step=1):
    """`calls` is alloc, write, rename or space, and `mode` is once, lasting or kill.

    FAULT_STEP in the environment overrides `step`."""
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    for number in itertools.count(1, int(os.environ.get("FAULT_STEP", step))):
        mark = folder / f"struck-{calls}-{mode}-{number}"
        fault = Fault(number, {
            "LD_PRELOAD": str(BUILD / "lib" / "inject.so"), "ASAN_OPTIONS": sanitizer,
            "FAULT_CALLS": calls, "FAULT_MODE": mode, "FAULT_AT": str(number),
            "FAULT_MARK": str(mark)}, mark)
        yield fault
        if not fault.struck:
            assert number > 1, f"no {calls} call was met; is inject.so built (make fault-injector)?"
            return
