"""What the agent itself costs, on the virtual Mac with the real clock. None of it is a Mac's."""
import json
import statistics

from fleet import on_virtual_mac
from measuring import HELPER, VIRTUAL_MAC, Series, at_most, in_turn, require, result, run

IDLE_ENGINE = ["--real-clock", "--no-evaluate"]


def recorded_ns():
    """The median sample. The run fails its output check, and keeps its timings."""
    _, (payload,) = on_virtual_mac("m4-pro", IDLE_ENGINE, ["--no-upload", "--timed", 128], status=1)
    return statistics.median(
        ns for arm in payload["scans"][0]["arms"] for calls in arm["ns"] for ns in calls)


def bare_ns():
    return float(run(VIRTUAL_MAC, "m4-pro", *IDLE_ENGINE, "--", HELPER, "bare-evaluate").output)


def timer(runs):
    ours, bare = (Series(readings, "ns") for readings in in_turn(runs, recorded_ns, bare_ns))
    return result("the time that the agent records for an evaluate that does nothing",
                  ours, f"{bare}: that evaluate in a bare loop",
                  at_most((ours.median - bare.median) / 1000, 0.5, " µs more"))


def accounted_run(fleet, profile, preset):
    """Seconds in all, seconds inside the stand-ins, and peak MB."""
    path = fleet.scratch / "account.json"
    done, (payload,) = on_virtual_mac(profile, ["--real-clock", "--account", path], ["--no-upload"])
    require(payload["method"]["preset"] == preset, f"{profile} did not run {preset}")
    account = json.loads(path.read_text())
    return account["real_ns"] / 1e9, account["stand_in_ns"] / 1e9, done.peak_mb


def default_run(fleet, runs, profile, preset, allowed_s, whole_s):
    whole, inside, peaks = zip(*(accounted_run(fleet, profile, preset) for _ in range(runs)))
    own_s = statistics.median(a - b for a, b in zip(whole, inside))
    return result(f"a default run on the virtual {profile} ({preset})", Series(whole, "s", 2),
                  f"{Series(inside, 's', 2)}: inside the stand-ins' calls",
                  at_most(statistics.median(whole), whole_s, " s in all"),
                  at_most(own_s, allowed_s, " s more"),
                  at_most(max(peaks), 200, " MB in its largest process, stand-ins included"))


def compiler_probe(runs):
    times = (on_virtual_mac("m4-pro", ["--real-clock"], ["worker", "anec", "{}"])[0].seconds
             for _ in range(runs))
    return f"the compiler probe, which is part of each: {Series(times, 's', 3)}"


def costs(fleet, runs):
    yield timer(runs)
    yield default_run(fleet, runs, "m4-pro", "stock", 0.5, 4)
    yield default_run(fleet, runs, "m3-ultra", "dual", 1.5, 15)
    yield compiler_probe(runs)
