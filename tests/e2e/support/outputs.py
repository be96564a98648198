"""Makes every JSON output, from inputs that fill its lists. Every figure is invented.

Each maker takes an empty folder and yields (output, document), named as in fields.txt."""
import json
import shutil

from support import models, programs, showcase
from support.bundles import Pile, result, scan
from support.checking import DECODER, write
from support.load import QuickKey
from support.measuring import BRIEF, faults
from support.programs import agent, aggregator
from support.server import Server
from support.showcase import MIDDLE, NEW, OLD
from support.surface import FROZEN, assert_lines

SOME = ("--rounds", 6, "--timed", 2)  # enough for an interval
FAILED = {"name": "16c_stock_1mib", "status": "failed", "error": {"step": "compile"}}
STEADY = ("--seed", 1)  # so that so few calls are never noisy


def on_virtual_mac(profile, *words, mac=(), **options):
    return programs.on_virtual_mac(profile, *words, mac=(*STEADY, *mac), **options)


def fleet(folder):
    """A folder of inputs. The newest macOS fixes the M4 Pro and makes the M1 slow."""
    pile = Pile(folder)
    for name in "published.json", "record.json":
        shutil.copy(FROZEN / "results-1" / name, pile.path)
    keys = showcase.add_history(pile, "M4 Pro", 6, {MIDDLE: (200, 650), NEW: (200, 207)})
    showcase.add_history(pile, "M1", 6, {OLD: (520, 500), NEW: (515, 1400)})
    showcase.add_history(pile, "M2", 1, {MIDDLE: (400, 660), NEW: (400, 410)})
    showcase.add_run(pile, keys[0], "M4 Pro", NEW, 201, 206)
    for key in keys:
        pile.add(result(showcase.fixes(), os=MIDDLE, simulated=True, energy=showcase.energy()), key)
    disputed = showcase.add_history(pile, "M3", 3, {NEW: (380, 385)})
    showcase.add_history(pile, "M3", 3, {NEW: (380, 900)})
    forged = showcase.add_run(pile, QuickKey(), "M5", NEW, 300, 900)
    showcase.write_log(pile, {"action": "exclude", "input": forged, "reason": "made up"},
                       *({"action": "review", "key": key.text} for key in disputed))
    showcase.add_run(pile, QuickKey(), "M5", NEW, 58000, 58100)
    pile.add(result(FAILED, simulated=True), QuickKey())
    showcase.add_remedies(pile)
    (pile.path / "run.log").write_text(showcase.PROFILER_LOG.replace("m3_class", "no"))
    return pile.path


def printed(done):
    return json.loads(done.stdout)


def read(path):
    return json.loads(path.read_text())


def reports(folder):
    inputs = fleet(folder), *showcase.OPTIONS
    for command in "table", "compare", "wanted":
        yield command, printed(aggregator(command, "--format", "json", *inputs))
    aggregator("export", "--out", folder / "out", "--no-samples", *inputs)
    yield "table", read(folder / "out" / "table.json")
    aggregator("export", "--out", folder / "small", "--allow-simulated", FROZEN / "results-1")
    for name, out in ("run", "out"), ("finding", "out"), ("sample", "small"):
        for line in (folder / out / "flat" / f"{name}s.jsonl").read_text().splitlines():
            yield f"flat#{name}", json.loads(line)


def rulings(folder):
    log = shutil.copy(FROZEN / "results-1" / "moderation.jsonl", folder)
    for words in ("exclude", "0" * 64, "--reason", "made up"), ("undo", 5), ("list",):
        for line in aggregator("moderate", "--log", log, *words).stdout.splitlines():
            yield "moderation", json.loads(line)


def replies(folder):
    key, document = QuickKey(), result(simulated=True)
    with Server(folder, "--allow-simulated", "--public-url", "https://example.org") as server:
        yield "receipt", server.upload(key.seal(document)).json()
        yield "receipt", server.withdraw(key.withdraw(document["run_id"])).json()
        yield "error", server.upload(key.seal(document)).json()
        yield "error", server.upload(b"").json()
        yield "error", server.get("/v1/compare?format=none").json()


def verdicts(folder):
    pile = Pile(folder)
    for document in (
            result(showcase.sweep(1), showcase.fixes(), FAILED, energy=showcase.energy()),
            result(scan(58000, 58100)), result(FAILED)):
        name = pile.add({**document, "simulated": True}, QuickKey())
        yield "verdict", printed(agent("show", "--json", pile.path / f"{name}.anefleet.zst"))
    with Server(folder, "--allow-simulated", "--public-url", "https://example.org") as server:
        yield "verdict", printed(on_virtual_mac("m4-pro", "run", "--json", *BRIEF, "--upload",
                                                "--server", server.url))


def checks(folder):
    table = folder / "table.json"
    table.write_text(aggregator("table", "--format", "json", fleet(folder),
                                *showcase.OPTIONS).stdout)
    config = write(folder, {**read(DECODER), "quantization_config": {"bits": 4}})  # gives a note
    yield "check", printed(agent("check", "--json", "--table", table, config))
    yield "check", printed(on_virtual_mac(
        "m4-pro", "check", "--json", "--table", table, "--shape", "4096x2048", "--measure",
        mac=faults("compile-refused:op=concat")))


def timings(folder):
    paths = models.conv(folder, 64, 64), models.conv(folder, 32, 32), models.uncompilable(folder)
    yield "time", printed(on_virtual_mac("m4-pro", "time", "--json", *paths, *SOME, status=1))


def energies(folder):
    words = "energy", "--json", "--seconds", 5, "--idle-seconds", 6
    slow = "--set", "timing.floor_us=50000"  # so that there are few calls to simulate
    paths = models.conv(folder, 64, 64), models.conv(folder, 32, 32)
    yield "energy", printed(on_virtual_mac("m4-pro", *words, *paths, mac=slow))
    yield "energy", printed(on_virtual_mac("m4-pro", *words, *paths, status=1,
                                           mac=(*slow, *faults("smc-zero"))))


def checkups(folder):
    for profile, fault in (("m4-pro", "compile-refused:route=in_memory"),
                           ("vm", "missing-framework:ANECompiler")):
        yield "doctor", printed(
            on_virtual_mac(profile, "doctor", "--json", mac=faults(fault), status=None))


def watch_settings(folder):
    on_virtual_mac("m4-pro", "watch", "on", "--upload", "--server", "http://127.0.0.1:1",
                   mac=faults("battery"), env={"ANEFLEET_HOME": folder})  # so that no run is due
    yield "watch", read(folder / "watch.json")


def profiler_files(folder):
    """Also holds the profiler's lines against lines.txt, since these runs are the slowest."""
    stock, dual = folder / "stock", folder / "dual"
    done = on_virtual_mac("m4-pro", "--no-upload", "--out", stock, "--probe-anec", *SOME)
    assert_lines("run", done.stdout)
    assert (stock / "run.anefleet.zst").exists()
    yield "profiler-output#probe", read(stock / "anec_probe" / "probe.json")
    yield "profiler-output#report", read(stock / "report.json")
    yield "profiler-output#report", printed(
        on_virtual_mac("m3-ultra", "--host-only", "--preset", "dual"))

    done = on_virtual_mac("m3-ultra", "--no-upload", "--out", dual, *BRIEF, status=1,
                          mac=faults("evaluate-failed:after=4,shape=4096x4032"))
    assert_lines("run --preset dual", done.stdout)
    summary = read(dual / "summary.json")
    scans, _ = json.JSONDecoder().raw_decode(done.stdout.split("DMA_NOTCH_SUMMARY ")[1])
    assert scans == summary["scans"]
    yield "profiler-output#summary", summary
    for name in ("16c_stock_1mib", "32c_1mib_cin2048", "32c_1mib_cin4096", "32c_2mib_cin8192",
                 "32c_2mib_cin4096"):
        yield "profiler-output#report", read(dual / name / "report.json")


ANYWHERE = {reports: ["table", "compare", "wanted", "flat#run", "flat#finding", "flat#sample"],
            rulings: ["moderation"], replies: ["receipt", "error"]}
ON_VIRTUAL_MAC = {
    verdicts: ["verdict"], checks: ["check"], timings: ["time"], energies: ["energy"],
    checkups: ["doctor"], watch_settings: ["watch"],
    profiler_files: [f"profiler-output#{name}" for name in ("report", "summary", "probe")]}
