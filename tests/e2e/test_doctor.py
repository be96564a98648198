"""`doctor`, and its report as a virtual Mac's profile."""
import json

import pytest

from support.measuring import BRIEF, SMALL, faults, measure, way
from support.programs import ROOT, needs_linux, on_virtual_mac, validate

pytestmark = needs_linux


def examine(profile, **options):
    done = on_virtual_mac(profile, "doctor", "--json", **options)
    assert "/tmp" not in done.stdout and "virtual-mac" not in done.stdout
    return validate(json.loads(done.stdout), "doctor")


def failures(report):
    return [[(step["step"], step["how"]) for step in walk["steps"] if not step["ok"]]
            for walk in report["routes"]]


def test_a_healthy_mac_passes_every_step():
    text = on_virtual_mac("m3-ultra", "doctor").stdout
    assert text.startswith("SIMULATED") and "M3 Ultra (Mac15,14), 32 ANE cores" in text
    assert "-[_ANEClient compileModel:options:qos:error:] B44@0:8@16@24I32^@36\n" in text
    assert text.count("  output      ok\n") == 4 and "4 of 4 ways" in text
    assert not any(word in text for word in ("FAILED", "MISSING", "DIFFERS"))

    checklist = (ROOT / "docs" / "first-mac.md").read_text()
    for name in {line.split()[0] for line in text.splitlines()[1:]}:
        assert f"`{name}" in checklist, f"the checklist does not explain the line {name}"


@pytest.mark.parametrize("profile", ["vm", "intel"])
def test_it_stops_before_compiling_where_there_is_no_engine(tmp_path, profile):
    path = tmp_path / "account.json"
    report = examine(profile, mac=["--account", path])
    assert "routes" not in report and report["surface"]["ok"]
    assert not json.loads(path.read_text())["requests"]


def test_it_fails_and_names_what_is_missing():
    mac = faults("missing-class:_ANEModel", "missing-symbol:IOKit.IOPMAssertionRelease",
                 "missing-selector:_ANEInMemoryModel.-localModelPath", "anec-missing")
    done = on_virtual_mac("m4-pro", "doctor", mac=mac, status=1)
    for words in ("+[_ANEModel modelAtURL:key:] MISSING CLASS", "localModelPath] MISSING\n",
                  "MISSING IOPMAssertionRelease", "anec        unknown", "0 of 4 ways"):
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
        [("compile", "error")], [("load", "exception")], [("output", "untouched")], []]

    profile = tmp_path / "volunteer.json"
    profile.write_text(json.dumps(original))
    replayed = examine(profile)
    assert failures(replayed) == failures(original)
    for part in ("sysctl", "platform", "registry", "device_info", "libraries", "classes"):
        assert replayed[part] == original[part], part
    assert replayed["routes"][3]["strides"] == original["routes"][3]["strides"]
    assert way(measure(profile, *SMALL, *BRIEF)[0]["scans"][0]) == ("in_memory", "ios16")
