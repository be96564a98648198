"""`run` on virtual Macs that work: detection, the protocol and the options."""
import json
import os
import pty
import re
import statistics
import subprocess

import pytest

from support.measuring import BRIEF, SMALL, faults, measure, saved_bundles, watchdog_for, way
from support.programs import AGENT, VIRTUAL_MAC, agent, needs_linux, on_virtual_mac, run

pytestmark = needs_linux


def median(arm):
    return statistics.median(ns for calls in arm["ns"] for ns in calls)


def test_a_default_run_follows_protocol_1(tmp_path):
    path = tmp_path / "account.json"
    payload, done = measure("m4-pro", mac=["--account", path, "--date", "2026-12-25T10:47:12Z"])
    stock, floor = payload["scans"]
    control, probe = stock["arms"]

    assert payload["simulated"] and payload["started"] == "2026-12-25T10:00:00Z"
    assert payload["method"]["preset"] == "stock" and not payload["method"]["scheduled"]
    assert way(stock) == way(floor) == ("client", "ios18") and "failed_attempts" not in stock
    assert stock["strides"]["output"]["plane"] == 64
    assert stock["conditions"]["slept"] is False and stock["conditions"]["power"] == "ac"
    assert [(arm["cout"], arm["cin"]) for arm in (control, probe, *floor["arms"])] == [
        (4096, 2016), (4096, 2048), (256, 256)]
    for arm in (control, probe, *floor["arms"]):
        assert (arm["check"], arm["poisoned_channels"], arm["rms_error"]) == ("passed", 0, 0)
        assert [len(calls) for calls in arm["ns"]] == [12] * 12
    assert median(probe) / median(control) == pytest.approx(3.22, rel=0.1)
    assert re.search(r"Scan 1 of 2, 16c_stock_1mib: 0% done, about \d+ s left", done.stderr)

    account = json.loads(path.read_text())
    seen = {request["step"]: request for request in account["requests"]}
    identity = {"kANEFModelType": "kANEFModelMIL",
                "kANEFModelIdentityStrKey": "kernel_dma_mib_probe"}
    assert len(account["requests"]) == 4
    assert [seen[step]["count"] for step in ("compile", "load", "unload")] == [3, 36, 36]
    assert all((seen[step]["qos"], seen[step]["options"]) == (21, identity)
               for step in ("compile", "load"))
    assert seen["evaluate"]["qos"] == 33
    assert seen["evaluate"]["options"] == {"kANEFDisableIOFencesUseSharedEventsKey": 0}
    timed_ns = sum(sum(map(sum, arm["ns"])) for arm in (control, probe, *floor["arms"]))
    busy_ns = sum(program["elapsed_ns"] for program in account["programs"])
    assert busy_ns - timed_ns >= 2 * 12 * 60e6, "each round of each scan warms up for 60 ms"
    assert account["calls"]["IOPMAssertionCreateWithName"]["count"] == 1


@pytest.mark.parametrize("troubles", [[], ["missing-class:_ANEClient"]])
def test_every_object_is_released(tmp_path, troubles):
    path = tmp_path / "account.json"
    leaky_probe_off = "anec-missing"
    measure("m4-pro", *SMALL, *BRIEF, mac=["--account", path, *faults(leaky_probe_off, *troubles)])
    assert json.loads(path.read_text())["unreleased_objects"] == 0


def test_a_chip_of_32_cores_gets_the_dual_lattice():
    payload, _ = measure("m6", *BRIEF)
    assert payload["method"]["preset"] == "dual"
    assert [scan["status"] for scan in payload["scans"]] == ["ok"] * 6
    assert payload["host"]["ane_cores_by_source"] == {"registry": 32, "framework": 32, "table": 32}


@pytest.mark.parametrize("profile, chip, cores, preset", [
    ("m4-pro", "M4 Pro", 16, "stock"), ("m3-ultra", "M3 Ultra", 32, "dual")])
@pytest.mark.parametrize("troubles", [
    ["brand-unusable"], ["version-16.0"], ["version-10.16", "no-platform-plist"], ["two-cores"],
    ["no-registry"], ["missing-framework:IOKit", "missing-class:_ANEDeviceInfo"],
    ["brand-unusable", "version-16.0", "no-platform-plist", "two-cores", "no-registry"],
], ids="+".join)
def test_bad_readings_still_give_the_chip_build_and_lattice(profile, chip, cores, preset, troubles):
    mac = ["--os", "26.6.2/25G83", *faults(*troubles)]
    payload, done = measure(profile, *SMALL, *BRIEF, mac=mac)
    host = payload["host"]
    assert (host["ane_cores"], host["os_version"], host["os_build"]) == (cores, "26.6.2", "25G83")
    assert f"simulated {chip} (" in done.stderr
    plan = on_virtual_mac(profile, "--host-only", mac=mac)
    assert json.loads(plan.stdout)["preset"] == preset


def test_the_raw_readings_are_kept():
    payload, _ = measure("m4-pro", *SMALL, *BRIEF, mac=faults("version-16.0", "two-cores"))
    readings = payload["host"]["readings"]
    assert readings["sysctl"]["kern.osproductversion"] == "16.0"
    assert readings["device_info"]["numANECores"] == 2


def test_an_unknown_chip_is_measured_under_its_own_name():
    mac = ["--set", "sysctl.hw.model=Mac99,1", "--set", "sysctl.machdep.cpu.brand_string=Apple M9"]
    payload, done = measure("m5", *SMALL, *BRIEF, mac=mac)
    assert payload["host"]["ane_cores"] == 16 and "M9 (Mac99,1)" in done.stderr


@pytest.mark.parametrize("profile, words", [("vm", "virtual machine"), ("intel", "Intel Mac")])
def test_what_has_no_neural_engine_is_refused(profile, words):
    assert words in on_virtual_mac(profile, "--no-upload", status=1).stderr
    assert not saved_bundles()


@pytest.mark.parametrize("command", ["run", "doctor"])
def test_linux_is_not_a_mac(command):
    assert "not an Apple Silicon Mac" in agent(command, status=1).stderr


def test_conditions_are_recorded():
    mac = faults("battery", "thermal", "low-power", "high-load", "sleep")
    seen = measure("m4-pro", *SMALL, *BRIEF, mac=mac)[0]["scans"][0]["conditions"]
    assert (seen["power"], seen["low_power"], seen["slept"]) == ("battery", True, True)
    assert seen["thermal"] > 0 and seen["load"] > 4


def test_a_condition_that_cannot_be_read_is_unknown():
    mac = faults("missing-framework:IOKit", "missing-symbol:libSystem.notify_get_state")
    seen = measure("m4-pro", *SMALL, *BRIEF, mac=mac)[0]["scans"][0]["conditions"]
    assert (seen["thermal"], seen["power"], seen["slept"]) == (None, None, False)


def test_wider_rows_are_followed():
    mac = ["--set", "engine.row_alignment=128"]
    scan = measure("m5", *SMALL, *BRIEF, mac=mac)[0]["scans"][0]
    assert scan["strides"]["input"]["plane"] == 128 and "failed_attempts" not in scan


@pytest.mark.parametrize("fault, outcome", [
    ("anec-flag-found", "text"), ("anec-null", "anefleet"), ("anec-missing", "anefleet"),
    ("anec-crash", "anefleet.crash"), ("anec-hang", "anefleet.hang")])
def test_the_compiler_probe_fails_nothing_else(fault, outcome):
    payload, _ = measure("m4-pro", *SMALL, *BRIEF, mac=faults(fault), env=watchdog_for(fault))
    probe = payload["anec"]
    if outcome == "text":
        assert "kernel-dma" in probe["serialized"]
    else:
        assert probe["serialized"] is None and probe["error"]["domain"] == outcome


def test_the_profilers_options_choose_the_shapes_even_on_an_ultra():
    payload, _ = measure("m3-ultra", "--cins", "2080, 2048,2040", "--warm=0", "--timed", 3,
                         "--rounds", 1, "--cores", 16, "--label", "ann's mac")
    arms = payload["scans"][0]["arms"]
    assert [(arm["role"], arm["cin"]) for arm in arms] == [
        ("control", 2080), ("probe", 2048), ("point", 2040)]
    assert all(len(arm["ns"]) == 1 and len(arm["ns"][0]) == 3 for arm in arms)
    assert payload["host"]["ane_cores"] == 32 and "ann's" not in json.dumps(payload)


@pytest.mark.parametrize("words, complaint", [
    ("--cins 2016,", "--cins takes"), ("--cins 0", "--cins takes"), ("--cins 2016;2048", "commas"),
    ("--cins 99999999999999999999", "--cins takes"), ("--cins 2048,2048", "given twice"),
    ("--cout 65536 --cins 65536", "1024 MiB"), ("--timed 129", "1 to 128"),
    ("--rounds 0", "--rounds takes"), ("--preset dual --cins 1", "shapes of its own"),
    ("--preset nope", "auto, dual, fixes, stock"), ("--upload --no-upload", "not both"),
    ("--preset sweep --rounds 512 --timed 128", "lower --rounds")])
def test_wrong_usage_is_named_before_anything_is_measured(words, complaint):
    assert complaint in on_virtual_mac("m4-pro", *words.split(), status=2).stderr
    assert not saved_bundles()


def test_a_terminal_gets_one_line_that_counts_down():
    ours, theirs = pty.openpty()
    subprocess.run([VIRTUAL_MAC, "m4-pro", "--", AGENT, "--no-upload", *map(str, SMALL)],
                   stdout=subprocess.DEVNULL, stderr=theirs, check=True,
                   env={**os.environ, "TERM": "xterm"})
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    shares = [int(share) for share in re.findall(r"(\d+)%  \d+ s left  .*?\r\033", shown)]
    assert len(shares) > 20 and shares == sorted(shares) and shares[-1] == 100


def test_it_finds_itself_however_it_was_started():
    run(VIRTUAL_MAC, "m4-pro", "--", "bash", "-c", 'trap "" CHLD; exec -a other "$@" <&-', "-",
        AGENT, "--no-upload", *SMALL, *BRIEF)
