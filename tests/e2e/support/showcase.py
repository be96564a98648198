"""A small fleet that fills every part of the site. It is invented, and marked as simulated."""
import json
import random
import shutil

from support.bundles import arm, floor, result, scan
from support.load import QuickKey
from support.programs import ROOT

OLD, MIDDLE, NEW = "26.4/25E246", "27.0.1/26A434", "27.2.1/26B131"
MARKUP = "<img src=x onerror=alert(1)>'\"&]]>"
CONDITIONS = {"thermal": 0, "power": "ac", "low_power": False, "load": 1.4, "slept": False}
PROFILER_LOG = """DMA_NOTCH_COMPILE 2016 cout 4096 cores 16
DMA_NOTCH_TIME 2016 460.0 35.9
DMA_NOTCH_COMPILE 2048 cout 4096 cores 16
DMA_NOTCH_TIME 2048 1150.0 14.6
DMA_NOTCH_RESULT passed_kernel_dma_profile 2.5 m3_class_notch
"""
OPTIONS = ("--allow-simulated", "--chip", "M1 Pro")  # the log names no chip


def add_published(pile):
    shutil.copy(ROOT / "results" / "published.json", pile.path)


def add_run(pile, key, chip, os, off_us, on_us, **more):
    timed = scan(off_us, on_us, conditions=CONDITIONS)
    return pile.add(result(timed, floor(), chip=chip, os=os, simulated=True, **more), key)


def add_history(pile, chip, machines, times_by_os):
    """Each machine runs on each macOS. Returns their keys."""
    keys, rng = [QuickKey() for _ in range(machines)], random.Random(chip)
    for key in keys:
        off, on = rng.uniform(0.95, 1.05), rng.uniform(0.93, 1.07)
        for day, (os, (off_us, on_us)) in enumerate(times_by_os.items(), 20):
            add_run(pile, key, chip, os, off_us * off, on_us * on,
                    started=f"2026-12-{day}T10:00:00Z")
    return keys


def add_markup(pile):
    """Markup in every field that a submitter may fill as they like. Returns the runs' ids."""
    error = {"step": MARKUP, "domain": MARKUP, "code": 7, "text": MARKUP}
    failed = {"name": MARKUP, "status": "failed", "error": error}
    ids = []
    for key in [QuickKey() for _ in range(3)]:
        for os, on_us in (MIDDLE, 640), (NEW, 200):
            timed = scan(200, on_us, name=MARKUP, route="<i>'\"&", dialect="<u>'\"&",
                         conditions={"power": MARKUP}, arms=[arm(MARKUP, 4096, 2080, 210)])
            ids.append(pile.add(result(
                timed, failed, chip=MARKUP, os=os, simulated=True, host={"hw_model": MARKUP},
                method={"preset": MARKUP}, agent={"version": MARKUP},
                anec={"serialized": f"--fspatial-split=disabled {MARKUP}"}), key))
    return ids


def sweep(mib):
    """A notch that is 3.2 times deep, with straight sides that end 32 channels away."""
    def time_us(cin):
        return cin / 10 * (1 + 2.2 * max(0, 1 - abs(cin - on) / 32))

    on = 2048 * mib
    points = [arm("point", 4096, on + step, time_us(on + step), rounds=6)
              for step in (-64, -48, -24, -16, -8, 8, 16, 24, 32, 48, 64)]
    return scan(time_us(on - 32), time_us(on), cins=(on - 32, on), arms=points, rounds=6)


def fixes():
    refused = {"role": "fix", "cout": 4096, "cin": 2048, "kind": "conv_lut4",
               "error": {"step": "compile"}}
    return scan(200, 650, refused=[refused], arms=[
        arm("fix", 4096, 2080, 208), arm("fix", 4096, 2048, 225, kind="conv_fp16_split_cout"),
        arm("fix", 4096, 2048, 640, kind="conv_fp16_split_cin")])


def energy():
    """Blocks of 10 s and a sensor 2 s late: 0.8 mJ for the control, and 2 mJ for the probe."""
    order, watts, evaluations = [0, 1, 1, 0] * 3, [4, 3], [50_000, 15_000]
    blocks = [{"arm": index, "start_ns": (20 * number + 10) * 10**9, "evaluations":
               evaluations[index], "end_ns": (20 * number + 20) * 10**9}
              for number, index in enumerate(order)]
    late = [0] * 12 + [power for index in order for power in [watts[index]] * 10 + [0] * 10]
    samples = [[second * 10**9, 8 + power] for second, power in enumerate(late)]
    arms = [{"role": role, "cout": 4096, "cin": cin, "check": "passed"}
            for role, cin in (("control", 2016), ("probe", 2048))]
    return {"route": "client", "arms": arms, "blocks": blocks, "samples": samples}


def add_remedies(pile):
    key = QuickKey()
    for os, flags in (OLD, "--fspatial-split=disabled"), (MIDDLE, "--fspatial-split=auto"):
        pile.add(result(os=os, simulated=True, anec={"serialized": flags}), key)
    pile.add(result(sweep(1), sweep(2), fixes(), os=MIDDLE, simulated=True, energy=energy()), key)


def add_inventions(pile, count):
    """Runs from new keys, most on a chip, a version or a shape that does not exist."""
    rng = random.Random(count)
    for number in range(count):
        chip = rng.choice(["M4 Pro", "M1", f"{number} " + '"' * 60])
        os = rng.choice([NEW, f"{rng.randrange(30, 90)}.{rng.randrange(10)}/"])
        cout = rng.choice([4096, 4096, 4096 * rng.randrange(2, 200)])
        timed = scan(cout / 20, cout / 20 * rng.uniform(1, 4), cout=cout, rounds=6)
        pile.add(result(timed, chip=chip, os=os, simulated=True), QuickKey())


def write_log(pile, *rulings):
    lines = [json.dumps({"schema": "anefleet.moderation/1", "number": number, "date": "2026-12-25",
                         **ruling}) + "\n" for number, ruling in enumerate(rulings, 1)]
    (pile.path / "moderation.jsonl").write_text("".join(lines))


def fill(pile):
    """The M4 Pro is fixed by the newest macOS, the M3 is reviewed, and the M5 Max is disputed."""
    add_published(pile)
    add_history(pile, "M4 Pro", 36, {OLD: (205, 655), MIDDLE: (200, 650), NEW: (200, 207)})
    add_history(pile, "M1", 3, {OLD: (520, 500), NEW: (515, 500)})
    add_history(pile, "M2", 2, {MIDDLE: (400, 660), NEW: (540, 660)})
    reviewed = add_history(pile, "M3", 3, {MIDDLE: (380, 900), NEW: (382, 903)})
    write_log(pile, *({"action": "review", "key": key.text} for key in reviewed))
    add_run(pile, QuickKey(), "M5 Max", NEW, 190, 560)
    add_run(pile, QuickKey(), "M4 Pro", NEW, 58000, 58100)
    error = {"step": "compile", "domain": "com.apple.appleneuralengine", "code": 1,
             "text": "The model could not be compiled."}
    pile.add(result({"name": "16c_stock_1mib", "status": "failed", "error": error},
                    simulated=True), QuickKey())
    (pile.path / "run.log").write_text(PROFILER_LOG)
    add_remedies(pile)
    add_markup(pile)
