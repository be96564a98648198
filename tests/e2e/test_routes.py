"""The two routes through Core ML. The virtual Mac fails a run that leaves anything behind."""
import json

import pytest

from support.measuring import (
    BRIEF, SMALL, SOME, faults, measure, saved_bundles, verdict, watchdog_for, way)
from support.programs import FIXTURES, agent, needs_linux, on_virtual_mac, report

pytestmark = needs_linux

AFFECTED = {"m1": False, "m1-max": True, "m3": True, "m3-ultra": True, "m4-pro": True, "m5": True,
            "m5-max": False, "m6": True}
ON_ENGINE = {"ane": 1, "gpu": 0, "cpu": 0}
ANYTHING_MOVES = "--set", "core_ml.leaves_cpu_from_bytes=0"


@pytest.mark.unsanitized
@pytest.mark.parametrize("profile", AFFECTED)
@pytest.mark.parametrize("trouble, route", [("missing-framework", "coreml"),
                                            ("text-refused", "package")])
def test_every_chip_gets_its_side(profile, trouble, route):
    payload, done = measure(profile, "--json", *SOME, mac=["--seed", 1, *faults(trouble)])
    assert {way(scan) for scan in payload["scans"]} == {(route, "ios18")}
    side = "affected" if AFFECTED[profile] else "not_affected"
    assert json.loads(done.stdout)["verdict"] == side


def test_core_ml_runs_at_width_32_with_the_plan_as_proof_and_no_floor():
    payload, done = measure("m4-pro", "--route", "coreml", *BRIEF)
    (scan,) = payload["scans"]
    assert "failed_attempts" not in scan and "Timed through Core ML" in done.stdout
    assert [(arm["width"], arm["plan"]["convolutions"], arm["rms_error"])
            for arm in scan["arms"]] == [(32, ON_ENGINE, 0)] * 2
    assert "DMA_NOTCH" not in done.stdout, "the profiler's lines would pass for its own pipeline's"


@pytest.mark.parametrize("mac", [faults("plan-on-cpu"), faults("plan-on-cpu:shape=4096x2048"),
                                 faults("plan-failed"), ["--os", "14.3/23D56"]], ids=" ".join)
def test_without_a_plan_on_the_engine_it_cannot_tell(home, mac):
    _, done = measure("m4-pro", *BRIEF, mac=[*faults("missing-framework"), *mac])
    assert "could not tell, because Core ML did not show" in done.stdout
    assert ("No compute plan: it came with macOS 14.4" in done.stdout) == ("--os" in mac)
    shown = json.loads(agent("show", "--json", *saved_bundles()).stdout)
    assert (shown["verdict"], shown["reason"]) == ("unknown", "not_on_ane")

    table = report("table", "--allow-simulated", home / "kept")
    assert not table["rows"] and [item["reason"] for item in table["set_aside"]] == ["not_on_ane"]


def test_energy_on_the_cpu_is_rejected():
    done = on_virtual_mac("m4-pro", "energy", "--no-upload", "--route", "coreml", "--cycles", 1,
                          "--seconds", 5, "--idle-seconds", 6, status=1,
                          mac=["--set", "timing.cpu.floor_us=20000", *faults("plan-on-cpu")])
    assert "No energy result (not_on_ane)" in done.stdout


@pytest.mark.parametrize("os, dialect", [("27.2.1/26B131", "ios18"), ("14.7.1/23H222", "ios16")])
@pytest.mark.parametrize("route", ["package", "coreml"])
def test_every_form_computes_the_right_output_from_a_package(route, os, dialect):
    payload, _ = measure("m4-pro", "--preset", FIXTURES / "frozen" / "preset-1.json", *BRIEF,
                         "--route", route, mac=["--os", os, *ANYTHING_MOVES])
    small, packed = payload["scans"][:2]
    assert way(small) == way(packed) == (route, dialect) and len(small["arms"]) == 8
    assert {(arm["check"], arm["rms_error"]) for arm in small["arms"] + packed["arms"]} == {
        ("passed", 0)}


@pytest.mark.parametrize("trouble, step", [
    ("missing-core-ml", "libraries"), ("missing-class:MLMultiArray", "classes"),
    ("package-refused", "package"), ("load-failed", "load"), ("load-exception", "load"),
    ("plan-hang", "plan"), ("attributes-missing", "evaluate"), ("surface-failed", "features"),
    ("request-failed", "features"), ("evaluate-failed:after=9", "evaluate"),
    ("evaluate-exception", "evaluate"), ("output-untouched", "output"), ("output-wrong", "output")])
def test_each_failure_in_core_ml_is_named(trouble, step):
    payload, _ = measure("m4-pro", "--route", "coreml", *SMALL, *BRIEF, mac=faults(trouble),
                         env=watchdog_for(trouble), status=1)
    (attempt,) = payload["scans"][0]["failed_attempts"]
    assert attempt["error"]["step"] == step


def test_the_failure_that_is_shown_is_not_that_of_a_missing_route():
    mac = faults("missing-framework", "package-refused")
    assert measure("m4-pro", *SMALL, mac=mac, status=1)[0]["scans"][0]["error"]["step"] == "package"


def test_the_output_is_read_from_the_result_if_core_ml_passes_over_our_backing():
    scan = measure("m4-pro", "--route", "coreml", *SMALL, *BRIEF,
                   mac=[*faults("backings-ignored"), *ANYTHING_MOVES])[0]["scans"][0]
    assert [arm["check"] for arm in scan["arms"]] == ["passed"] * 2


def test_the_package_route_needs_only_core_mls_compiler():
    measure("m4-pro", "--route", "package", *SMALL, *BRIEF,
            mac=faults("missing-class:MLMultiArray"))


def test_core_mls_cache_is_cleared_wherever_the_home_is(tmp_path):
    measure("m4-pro", "--route", "coreml", *SMALL, *BRIEF, env={"CFFIXED_USER_HOME": tmp_path})
    assert list((tmp_path / "Library" / "Caches").iterdir()) == []


def test_a_worker_that_dies_on_the_package_route_is_cleaned_up_after():
    mac = faults("text-refused", "evaluate-exception:route=package")
    scan = measure("m4-pro", *SMALL, *BRIEF, mac=mac)[0]["scans"][0]
    assert way(scan) == ("coreml", "ios18")
    assert scan["failed_attempts"][-1]["error"]["domain"] == "anefleet.crash"


def test_rows_never_mix_routes_and_the_private_one_gives_the_vote(home):
    ratios = {route: verdict("m4-pro", "--route", route, *BRIEF)["ratio"]
              for route in ("package", "coreml")}
    table = report("table", "--allow-simulated", home / "kept")
    assert {row["route"]: row["ratio"] for row in table["rows"]} == pytest.approx(ratios, abs=0.01)
    assert table["chips"][0]["ratio"] == pytest.approx(ratios["package"], abs=0.01)


def test_check_measures_its_fixes_through_core_ml_too():
    done = on_virtual_mac("m4-pro", "check", "--measure", "--json", "--shape", "4096x2048",
                          mac=faults("missing-framework"))
    (scan,) = json.loads(done.stdout)["measured"]["shapes"]
    assert [fix["speedup"]["value"] > 2 for fix in scan["arms"][1:]] == [True] * 3


@pytest.mark.parametrize("command", ["run", "doctor", "energy"])
def test_an_unknown_route_is_a_usage_error(command):
    assert "in_memory" in agent(command, "--route", "metal", status=2).stderr
