"""What the agent itself costs, on the virtual Mac with the real clock: `make bench-agent`.

Each figure is the best of several runs, since other work on the machine can only add to it.
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3
BIN = Path(sys.argv[1] if len(sys.argv) > 1 else "build") / "bin"


def on_mac(profile, mac, words):
    """Runs the agent in a fresh home. Returns the Mac's account, the peak memory of any one
    process in MB, and the payload if there is one."""
    with tempfile.TemporaryDirectory() as folder:
        account = Path(folder, "account.json")
        process = subprocess.Popen(
            [BIN / "virtual-mac", profile, "--real-clock", "--account", account, *mac, "--",
             BIN / "anefleet-agent", *words], env={**os.environ, "ANEFLEET_HOME": folder},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status in (0, 1 << 8), f"the agent ended with status {status}"
        payloads = [json.loads(subprocess.check_output(["zstd", "-dc", path]))
                    for path in Path(folder).glob("kept/*")]
        return json.loads(account.read_text()), usage.ru_maxrss * 1024 / 1e6, *payloads


def default_run(profile):
    runs = [on_mac(profile, [], ["--no-upload"]) for _ in range(RUNS)]
    own_s = min(account["real_ns"] - account["stand_in_ns"] for account, _, _ in runs) / 1e9
    total_s = min(account["real_ns"] for account, _, _ in runs) / 1e9
    print(f"{runs[0][2]['method']['preset']}: {total_s:.2f} s, of which {own_s:.2f} s outside the "
          f"stand-ins' calls; peak {max(peak for _, peak, _ in runs):.0f} MB with the stand-ins")
    return total_s


def empty_call():
    _, _, payload = on_mac("m4-pro", ["--no-evaluate"], ["--no-upload", "--timed", "128"])
    samples = [ns for arm in payload["scans"][0]["arms"] for calls in arm["ns"] for ns in calls]
    print(f"an evaluate that does nothing: median {statistics.median(samples):.0f} ns, mean "
          f"{statistics.mean(samples):.0f} ns, with the stand-ins' clock and dispatch")


def compiler_probe(run_s):
    times = []
    for _ in range(RUNS):
        start = time.monotonic()
        on_mac("m4-pro", [], ["worker", "anec", "{}"])
        times.append(time.monotonic() - start)
    print(f"the compiler probe: {min(times):.3f} s, or {min(times) / (run_s - min(times)):.1%} "
          "more than a stock run without it")


if __name__ == "__main__":
    empty_call()
    compiler_probe(default_run("m4-pro"))
    default_run("m3-ultra")
