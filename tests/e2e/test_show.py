"""What the agent says of a run, from samples whose right answer is known."""
import json
import re
import subprocess

import pytest

from support.bundles import arm, floor, result, scan
from support.programs import agent, validate

REFUSAL = {"step": "compile", "domain": "com.apple.appleneuralengine", "code": 1,
           "text": "InvalidMILProgram"}


@pytest.fixture
def show(pile):
    def text_and_json(document):
        path = pile.path / f"{pile.add(document)}.anefleet.zst"
        return (agent("show", path).stdout,
                validate(json.loads(agent("show", "--json", path).stdout), "verdict"))
    return text_and_json


def exact(role, cin, us, **more):
    return arm(role, 4096, cin, us, noise=0, **more)


def scan_of(*arms, **more):
    return {"name": "s", "status": "ok", "route": "client", "arms": list(arms), **more}


def noisy():
    unsteady = scan(200, 200)
    unsteady["arms"][1]["ns"][::2] = [[600000] * 12] * 6
    return unsteady


def test_the_figures(show):
    probe = exact("probe", 2048, 1)
    probe["ns"] = [[600000 + 10000 * i] for i in range(12)]
    text, verdict = show(result(scan_of(exact("control", 2016, 200), probe), floor(90)))
    assert "M4 Pro (Mac16,11), 16 ANE cores, macOS 27.2.1 (26B131)" in text
    assert re.search(r"4096x2016 +control +200.0 µs +82.6 GB/s\n", text)
    assert re.search(r"4096x2048 +probe +655.0 µs +25.6 GB/s +3.2[78]x +3.10-3.45 +notch\n", text)
    assert "(95% interval 3.10 to 3.45)" in text and "SIMULATED" not in text
    assert (verdict["ratio"], verdict["low"], verdict["high"]) == (3.275, 3.1, 3.45)
    assert verdict["floor_us"] == pytest.approx(90, rel=0.01)


@pytest.mark.parametrize("on_us, words, answer, name", [
    (640, "affected. ", "affected", "m3_class_notch"),
    (320, "affected, mildly", "affected", "milder_1mib_slowdown"),
    (203, "not affected", "not_affected", "no_notch")])
def test_the_verdict(show, on_us, words, answer, name):
    text, verdict = show(result(scan(200, on_us), simulated=True))
    assert text.startswith("SIMULATED") and f"Verdict (simulated): {words}" in text
    assert (verdict["verdict"], verdict["class"], verdict["simulated"]) == (answer, name, True)


@pytest.mark.parametrize("document, reason, words", [
    (result(noisy()), "noisy", "vary too much"),
    (result(scan(58000, 58100)), "host_dominated", "timed the host"),
    (result(scan(conditions={"slept": True})), "slept", "slept"),
    (result(scan(500, 510), chip="M3 Ultra"), "off_lattice", "--preset dual"),
    (result(scan(cins=(1000, 3000))), "no_lattice_pair", "4096x3000"),
    (result(scan_of(exact("control", 2016, 200), exact("probe", 2048, 640, check="failed"))),
     "wrong_output", "output of 4096x2048"),
    (result({"name": "s", "status": "failed", "error": REFUSAL}), "run_failed",
     'the step "compile" failed: InvalidMILProgram (com.apple.appleneuralengine, code 1)'),
    ({**result(error={"step": "open"}), "scans": []}, "run_failed", '"open" failed'),
], ids=lambda value: value if isinstance(value, str) else "")
def test_could_not_tell_says_why(show, document, reason, words):
    text, verdict = show(document)
    assert "Verdict: could not tell, because " in text and words in text
    assert (verdict["verdict"], verdict["reason"], verdict["ratio"]) == ("unknown", reason, None)


@pytest.mark.parametrize("info, shown", [
    ("NSLocalizedDescription=no room", "failed: no room (d, code 6)"),
    ("NSUnderlyingError=the cause", "the cause")])
def test_an_nserror_is_shortened_unless_it_holds_another(show, info, shown):
    error = {"step": "load", "domain": "d", "code": 6,
             "text": f'Error Domain=d Code=6 "no room" UserInfo={{{info}}}'}
    assert shown in show(result(error=error, scans=[]))[1]["detail"]


def test_the_worst_pair_decides_on_32_cores(show):
    text, verdict = show(result(scan(516, 524), scan(500, 805, cout=8192),
                                scan(748, 1324, cins=(8128, 8192)), chip="M3 Ultra"))
    assert "4096x8192 takes 1.77 times as long as 4096x8128" in text and "at 2 MiB" in text
    assert [pair["set_aside"] for pair in verdict["pairs"]] == ["off_lattice", None, None]


def test_a_sweep_is_plotted_with_its_depth_and_width(show):
    def us(cin):  # three times slower at 2048, and back to speed 24 channels, or 192 lines, away
        return cin / 10 * (1 + 2 * max(0, 1 - abs(cin - 2048) / 24))

    cins = range(2016, 2081, 8)
    text, verdict = show(result(scan_of(*(exact("point", cin, us(cin)) for cin in cins))))
    assert "Depth 3.00x, width 192 lines to a side" in text
    assert [line.count("█") for line in text.splitlines() if "█" in line] == [
        11, 11, 18, 25, 32, 25, 18, 11, 11]
    [sweep] = verdict["sweeps"]
    assert (sweep["depth"], sweep["width_lines"], len(sweep["points"])) == (3, 192, 9)


def test_fixes_and_refused_variants(show):
    refused = {"role": "fix", "cout": 4096, "cin": 2048, "kind": "conv_fp16_split_cin",
               "error": REFUSAL}
    text, verdict = show(result(scan_of(
        exact("control", 2016, 200), exact("probe", 2048, 640), exact("fix", 2080, 256),
        exact("fix", 2048, 640, kind="conv_fp16_split_cout", parts=2), refused=[refused])))
    assert re.search(r"pad to 4096x2080 +256.0 µs +2.50x +2.50-2.50 +works", text)
    assert re.search(r"Cout split in 2 +640.0 µs +1.00x +1.00-1.00 +no gain", text)
    assert "Refused variant: 4096x2048, Cin split;" in text
    assert [(fix["fix"], fix["works"]) for fix in verdict["fixes"]] == [
        ("pad", True), ("split_cout", False)]
    assert verdict["verdict"] == "affected" and len(verdict["refused"]) == 1


def test_compressed_weights_stay_out_of_the_verdict(show):
    int8 = scan_of(exact("control", 4032, 200, kind="conv_int8"),
                   exact("probe", 4096, 600, kind="conv_int8"))
    text, verdict = show(result(scan(200, 203), int8))
    assert "int8 weights (experimental" in text and verdict["verdict"] == "not_affected"
    assert (verdict["pairs"][1]["kind"], verdict["pairs"][1]["ratio"]) == ("conv_int8", 3)


@pytest.mark.parametrize("serialized, outcome, words", [
    ("--split-kernel-section=false", "none_found", "found no option"),
    ("--split-kernel-dma=true", "flag_found", "found an option"), (None, "unknown", "unknown")])
def test_the_compiler_probe(show, serialized, outcome, words):
    text, verdict = show(result(anec={"serialized": serialized}))
    assert f"Compiler probe: {words}" in text and verdict["anec"] == outcome


def test_a_strangers_text_cannot_steer_the_terminal(show):
    trick = "\x1b[2J\r\u009b\u202e"
    failed = {"name": trick, "status": "failed",
              "error": {"step": trick, "domain": trick, "code": 1, "text": trick}}
    text, _ = show(result(failed, host={"brand": trick, "hw_model": trick, "os_build": trick}))
    assert not set(text) & set("\x1b\r\u009b\u202e")


def test_raw_is_the_very_json_that_is_sent(pile):
    path = pile.path / f"{pile.add(result(note='µ'))}.anefleet.zst"
    assert agent("show", "--raw", path).stdout.encode() == subprocess.check_output(
        ["zstd", "-dc", path])


def test_a_changed_bundle_is_not_shown(pile):
    path = pile.path / f"{pile.add(result())}.anefleet.zst"
    path.write_bytes(path.read_bytes() + b"\0")
    done = agent("show", path, status=1)
    assert "signature" in done.stderr and not done.stdout
