"""`doctor`, and its report as a virtual Mac's profile."""
import json

import pytest

from support.measuring import BRIEF, SMALL, faults, measure, way
from support.programs import ROOT, needs_linux, on_virtual_mac, validate

pytestmark = needs_linux


def examine(profile, *words, **options):
    done = on_virtual_mac(profile, "doctor", "--json", *words, **options)
    assert "/tmp" not in done.stdout and "virtual-mac" not in done.stdout
    return validate(json.loads(done.stdout), "doctor")


def failures(report):
    return [[(step["step"], step["how"]) for step in walk["steps"] if not step["ok"]]
            for walk in report["routes"]]


def test_a_healthy_mac_passes_every_step():
    text = on_virtual_mac("m3-ultra", "doctor").stdout
    assert text.startswith("SIMULATED") and "M3 Ultra (Mac15,14), 32 ANE cores" in text
    assert "-[_ANEClient compileModel:options:qos:error:] B44@0:8@16@24I32^@36\n" in text
    assert text.count("  output      ok\n") == 6 and "6 of 6 ways" in text
    assert text.endswith("the routes agree: the stock pair is flat on all", 0, text.rindex(", at "))
    assert not any(word in text for word in ("FAILED", "MISSING", "DIFFERS"))

    checklist = (ROOT / "docs" / "first-mac.md").read_text()
    for name in {line.split()[0] for line in text.splitlines()[1:]}:
        assert f"`{name}" in checklist, f"the checklist does not explain the line {name}"


@pytest.mark.parametrize("profile", ["vm", "intel"])
def test_it_compiles_nothing_for_an_engine_that_is_not_there(tmp_path, profile):
    path = tmp_path / "account.json"
    report = examine(profile, mac=["--account", path])
    assert "routes" not in report and report["surface"]["ok"]
    account = json.loads(path.read_text())
    assert {request["route"] for request in account["requests"]} <= {"coreml"}
    assert [[kind["ok"] for kind in walk["kinds"]] for walk in report.get("packages", [])] == (
        [[True] * 5] * 2 if profile == "vm" else [])


@pytest.mark.parametrize("trouble", ["package-refused:op=concat", "output-wrong:op=concat"])
def test_a_package_that_core_ml_gets_wrong_is_named(trouble):
    kinds = examine("vm", mac=faults(trouble))["packages"][0]["kinds"]
    assert [kind["kind"] for kind in kinds if not kind["ok"]] == ["conv_fp16_split_cout"]
    text = on_virtual_mac("vm", "doctor", mac=faults(trouble)).stdout
    assert "packages FAILED on the CPU" in text


def test_it_records_what_only_a_mac_can_tell():
    report = examine("m4-pro", "--route", "client")
    ours, cold = report["routes"][0]["pair"], report["cold_start"]
    assert [len(arm["ns"][0]) for arm in cold["arms"]] == [1000, 1000]
    calls = sorted(cold["arms"][1]["ns"][0][3:15])
    assert cold["profiler"]["probe_us"] == pytest.approx((calls[5] + calls[6]) / 2000, abs=0.1)
    assert cold["profiler"]["probe_us"] == pytest.approx(2.8 * ours["probe_us"], rel=0.1)
    for pair in cold["last_quarter"], report["identity"]["with"], report["identity"]["without"]:
        assert pair["ratio"] == pytest.approx(ours["ratio"], rel=0.1)


def test_it_says_when_the_routes_disagree():
    mac = "--set", "timing.core_ml_extra_us=2000", *faults("text-refused")
    text = on_virtual_mac("m4-pro", "doctor", mac=mac).stdout
    assert "2 of 6 ways" in text and "the routes DISAGREE" in text.splitlines()[-1]


def test_an_old_macos_is_walked_in_its_own_dialect_and_lacks_the_plan():
    report = examine("m1", mac=["--os", "13.6/22G120"])
    assert {walk["dialect"] for walk in report["routes"] + report["packages"]} == {"ios16"}
    assert failures(report) == [[], [], [], [("plan", "error")]]
    assert report["agreement"]["working"] == 3


def test_it_fails_and_names_what_is_missing():
    mac = faults("missing-class:_ANEModel", "missing-symbol:IOKit.IOPMAssertionRelease",
                 "missing-selector:_ANEInMemoryModel.-localModelPath", "anec-missing",
                 "missing-class:MLModel")
    done = on_virtual_mac("m4-pro", "doctor", mac=mac, status=1)
    for words in ("+[_ANEModel modelAtURL:key:] MISSING CLASS", "localModelPath] MISSING\n",
                  "MISSING IOPMAssertionRelease", "anec        unknown", "0 of 6 ways"):
        assert words in done.stdout
    assert "doctor --json" in done.stderr


def test_a_report_brings_its_mac_and_its_failures_back(tmp_path):
    mac = ["--os", "26.6.2/25G83", "--set", "engine.row_alignment=128", *faults(
        "two-cores", "brand-unusable", "missing-selector:_ANEDeviceInfo.+numANEs",
        "compile-refused:route=client,dialect=ios18",
        "load-exception:route=in_memory,dialect=ios18",
        "output-untouched:route=client,dialect=ios16")]
    original = examine("m3-ultra", mac=mac)
    assert failures(original) == [
        [("compile", "error")], [("load", "exception")], [("output", "untouched")], [], [], []]

    profile = tmp_path / "volunteer.json"
    profile.write_text(json.dumps(original))
    replayed = examine(profile)
    assert failures(replayed) == failures(original)
    for part in ("sysctl", "platform", "registry", "device_info", "libraries", "classes"):
        assert replayed[part] == original[part], part
    assert replayed["routes"][3]["strides"] == original["routes"][3]["strides"]
    assert way(measure(profile, *SMALL, *BRIEF)[0]["scans"][0]) == ("in_memory", "ios16")
