"""Presets as data, and what `sweep`, `fixes` and `weights` find on virtual Macs."""
import copy
import json

import jsonschema
import pytest

from support.faults import sweep
from support.measuring import BRIEF, SOME, faults, measure, verdict, watchdog_for, way
from support.programs import FIXTURES, ROOT, agent, needs_linux, on_virtual_mac, validate

pytestmark = needs_linux

FROZEN = FIXTURES / "frozen" / "preset-1.json"
EVERY_FORM = json.loads(FROZEN.read_text())

# The wake-up step bends the notch's sides, by up to a fifth of their width.
STRAIGHT_SIDES = "--set", "timing.wakeup_step_us=0"


def names(arms):
    return [(arm["kind"], arm["cin"]) for arm in arms]


@pytest.mark.parametrize("path", [*sorted(ROOT.glob("presets/*.json")), FROZEN],
                         ids=lambda path: path.stem)
def test_each_preset_passes_its_schema_and_suits_both_kinds_of_chip(path):
    preset = validate(json.loads(path.read_text()), "preset")
    assert path == FROZEN or preset["name"] == path.stem
    for profile in ("m1", "m6"):
        on_virtual_mac(profile, "--preset", path if path == FROZEN else path.stem, "--host-only")


def test_sweep_recovers_the_width_of_the_notch():
    sweeps = verdict("m4-pro", "--preset", "sweep", *SOME, mac=STRAIGHT_SIDES)["sweeps"]
    assert [found["cin"] for found in sweeps] == [2048, 4096, 6144, 8192]
    for found in sweeps:
        assert found["width_lines"] == pytest.approx(256, rel=0.1) and found["depth"] > 2


@pytest.mark.parametrize("profile, scan, width", [("m4-pro", 0, 160), ("m3-ultra", 4, 220)])
def test_sweep_follows_the_width_that_the_profile_sets(tmp_path, profile, scan, width):
    preset = json.loads((ROOT / "presets" / "sweep.json").read_text())
    path = tmp_path / "first.json"
    path.write_text(json.dumps({**preset, "scans": [preset["scans"][scan]]}))
    mac = ["--seed", 1, "--set", f"timing.notch_width_lines={width}", *STRAIGHT_SIDES]
    (found,) = verdict(profile, "--preset", path, *SOME, mac=mac)["sweeps"]
    assert found["width_lines"] == pytest.approx(width, rel=0.1)


@pytest.mark.parametrize("profile, speedup", [("m4-pro", 3.2), ("m5-max", 1)])
def test_fixes_finds_a_remedy_only_where_there_is_a_notch(profile, speedup):
    fixes = verdict(profile, "--preset", "fixes", *SOME)["fixes"]
    assert [fix["fix"] for fix in fixes] == ["pad", "split_cout", "split_cin"]
    for fix in fixes:
        assert fix["speedup"] == pytest.approx(speedup, rel=0.1) and fix["set_aside"] is None
        assert fix["works"] == (speedup > 1)


@pytest.mark.parametrize("cores_at_work", [16, 32])
def test_the_fixes_for_32_cores_work_on_one_engine_and_on_two(tmp_path, cores_at_work):
    preset = json.loads((ROOT / "presets" / "fixes.json").read_text())
    path = tmp_path / "second.json"
    path.write_text(json.dumps({**preset, "scans": [preset["scans"][1]]}))
    mac = ["--set", f"timing.notch_cores={cores_at_work}"]
    fixes = verdict("m6", "--preset", path, *SOME, mac=mac)["fixes"]
    assert [fix["works"] for fix in fixes] == [True] * 3


def test_weights_finds_int8_at_its_slowest_just_below_the_multiple():
    int8 = measure("m4-pro", "--preset", "weights", *BRIEF)[0]["scans"][1]
    slowest = max(int8["arms"], key=lambda arm: min(map(min, arm["ns"])))
    assert slowest["role"] == "point" and 4032 < slowest["cin"] < 4096


def test_weights_goes_on_past_a_kind_that_is_refused():
    mac = faults("compile-refused:op=constexpr_affine_dequantize")
    payload, done = measure("m4-pro", "--preset", "weights", *BRIEF, mac=mac)
    fp16, int8, lut4, _ = payload["scans"]
    assert "experimental" in done.stderr and way(int8) == way(lut4) == way(fp16)
    assert not int8["arms"] and names(int8["refused"])[:2] == [
        ("conv_int8", 4032), ("conv_int8", 4096)]
    assert [arm["check"] for arm in lut4["arms"]] == ["passed"] * 2


@pytest.mark.parametrize("troubles, taken", [
    ([], ("client", "ios18")), (["missing-class:_ANEClient"], ("in_memory", "ios18")),
    (["compile-refused:dialect=ios18"], ("client", "ios16"))])
def test_every_form_computes_the_right_output(troubles, taken):
    payload, _ = measure("m4-pro", "--preset", FROZEN, *BRIEF, mac=faults(*troubles))
    small, packed, _ = payload["scans"]
    assert way(small) == way(packed) == taken and len(small["arms"]) == 8
    assert small["arms"][2]["live_cin"] == 200 and small["arms"][4]["slice"] == "slice_by_index"
    for arm in small["arms"] + packed["arms"]:
        assert (arm["check"], arm["rms_error"]) == ("passed", 0)


@pytest.mark.parametrize("dialect", ["ios18", "ios16"])
def test_a_cin_split_falls_back_to_the_other_slice(dialect):
    older = ["compile-refused:dialect=ios18"] * (dialect == "ios16")
    mac = faults("compile-refused:op=slice_by_index", *older)
    scan = measure("m4-pro", "--preset", FROZEN, *BRIEF, mac=mac)[0]["scans"][0]
    assert (scan["arms"][4]["slice"], scan["arms"][4]["check"]) == ("slice_by_size", "passed")
    assert scan["dialect"] == dialect and "refused" not in scan


@pytest.mark.parametrize("trouble, step", [
    ("compile-refused:op=concat", "compile"), ("compile-exception:op=concat", "compile"),
    ("evaluate-hang:op=concat", "evaluate"), ("load-failed:op=concat", "load"),
    ("evaluate-exception:op=concat", "evaluate"),
    ("evaluate-failed:op=concat,after=9", "evaluate")])
def test_a_refused_variant_costs_no_other_arm(trouble, step):
    payload, _ = measure("m4-pro", "--preset", FROZEN, *BRIEF, mac=faults(trouble),
                         env=watchdog_for(trouble))
    scan = payload["scans"][0]
    assert way(scan) == ("client", "ios18") and len(scan["arms"]) == 7
    assert names(scan["refused"]) == [("conv_fp16_split_cout", 200)]
    assert scan["refused"][0]["error"]["step"] == step


def test_a_fix_that_computes_something_else_is_marked():
    mac = faults("output-wrong:op=concat")
    scan = measure("m4-pro", "--preset", FROZEN, *BRIEF, mac=mac, status=None)[0]["scans"][0]
    assert names(arm for arm in scan["arms"] if arm["check"] == "failed") == [
        ("conv_fp16_split_cout", 200)]


def changed(path, value):
    preset = place = copy.deepcopy(EVERY_FORM)
    *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    for step in steps:
        place = place[step]
    place[last] = value
    return preset


@pytest.mark.parametrize("path, value, complaint, schema_sees_it", [
    ("schema", "anefleet.preset/2", "anefleet.preset/1", True),
    ("name", "../up", "the name", True),
    ("scans", [], "no scans", True),
    ("scans", [{"name": f"s{n}", "cout": 1, "arms": []} for n in range(33)], "32 scans", True),
    ("scans.1", 7, "scan 2: it must be an object", True),
    ("scans.1.name", "floor", "pick another name", True),
    ("scans.1.name", "small", "same name", False),
    ("scans.1.arms", [], "no arms", False),
    ("scans.1.arms.0.cin", 201, "even Cin", False),
    ("scans.0.cores", 8, "16 or 32", True),
    ("scans.0.cuot", 1, 'no field "cuot"', True),
    ("scans.0.points", list(range(300, 330)), "32 arms", False),
    ("scans.0.points", [190], "256x190 is given twice", False),
    ("scans.0.points", [1.5], "must be a Cin", True),
    ("scans.0.arms.1.role", "point", "exactly one probe", False),
    ("scans.0.arms.1.role", "floor", "scan 1: arm 2: the role", True),
    ("scans.0.arms.1.cin", 65537, "65536", True),
    ("scans.0.arms.1.parts", 2, "only a split has parts", False),
    ("scans.0.arms.1.kind", "conv_lut8", "the kind must be", True),
    ("scans.0.arms.1.kind", "fp8", 'no kind "fp8"', True),
    ("scans.0.arms.2.cin", 199, "cannot compute what its probe does", False),
    ("scans.0.arms.4.parts", 4, "too few for 4 parts", False),
    ("scans.0.arms.0", {"role": "control", "cout": 65536, "cin": 65536}, "1024 MiB", False),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_preset_is_explained_on_any_machine(tmp_path, path, value, complaint, schema_sees_it):
    preset = changed(path, value)
    file = tmp_path / "bad.json"
    file.write_text(json.dumps(preset))
    error = agent("--preset", file, status=1).stderr
    assert complaint in error and str(file) in error
    if schema_sees_it:
        with pytest.raises(jsonschema.ValidationError):
            validate(preset, "preset")


def test_a_preset_for_other_chips_says_so(tmp_path):
    file = tmp_path / "sixteen.json"
    file.write_text(json.dumps(changed("scans.1.cores", 16)))
    assert "no scan for a chip of 32" in on_virtual_mac("m6", "--preset", file, status=1).stderr


def test_a_preset_saved_by_notepad_reads_the_same(tmp_path):
    file = tmp_path / "windows.json"
    file.write_bytes(FROZEN.read_text().replace("\n", "\r\n").encode("utf-16"))
    plans = [on_virtual_mac("m1", "--preset", path, "--host-only").stdout
             for path in (file, FROZEN)]
    assert plans[0] == plans[1]


def test_reading_a_preset_survives_each_failed_allocation(tmp_path):
    file = tmp_path / "small.json"
    file.write_text(json.dumps({**EVERY_FORM, "scans": EVERY_FORM["scans"][1:]}))
    for fault in sweep(tmp_path, "alloc"):
        error = agent("--preset", file, status=1, env=fault.env).stderr
        assert "not an Apple Silicon Mac" in error or fault.struck and "memory" in error
