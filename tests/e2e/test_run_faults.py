"""Whatever goes wrong on the native path ends in a fallback or a failure bundle, and leaves nothing
behind: the virtual Mac exits 97 if it does."""
import json
import os
import signal
import subprocess
import time

import pytest

from support.measuring import (
    BRIEF, SMALL, faults, measure, read_payload, saved_bundles, watchdog_for, way)
from support.programs import AGENT, VIRTUAL_MAC, needs_linux, run

pytestmark = needs_linux

CLIENT, IN_MEMORY = ("client", "ios18"), ("in_memory", "ios18")
OLD_CLIENT, OLD_IN_MEMORY = ("client", "ios16"), ("in_memory", "ios16")
PACKAGE, CORE_ML = ("package", "ios18"), ("coreml", "ios18")


def measure_small(*troubles, **options):
    return measure("m4-pro", *SMALL, *BRIEF, mac=faults(*troubles), env=watchdog_for(*troubles),
                   **options)


@pytest.mark.parametrize("troubles, step, taken", [
    (["missing-class:_ANEClient"], "classes", IN_MEMORY),
    (["missing-selector:_ANEClient.-purgeCompiledModel:"], "classes", IN_MEMORY),
    (["compile-refused:route=client"], "compile", IN_MEMORY),
    (["compile-refused:dialect=ios18"], "compile", OLD_CLIENT),
    (["compile-refused:dialect=ios18", "compile-silent:route=client"], "compile", OLD_IN_MEMORY),
    (["load-failed:route=client"], "load", IN_MEMORY),
    (["surface-too-small:route=client"], "evaluate", IN_MEMORY),
    (["evaluate-failed:after=500,times=1"], "evaluate", IN_MEMORY),
    (["surface-failed:times=1"], "surface", IN_MEMORY),
    (["request-failed:route=client"], "request", IN_MEMORY),
    (["unload-failed:times=1"], "unload", IN_MEMORY),
    (["compile-exception:route=client"], "compile", IN_MEMORY),
    (["evaluate-exception:dialect=ios18"], "evaluate", OLD_CLIENT),
    (["evaluate-hang:dialect=ios18"], "evaluate", OLD_CLIENT),
    (["text-refused"], "compile", PACKAGE),
    (["output-untouched:route=client"], "output", IN_MEMORY),
    (["output-wrong:dialect=ios18"], "output", OLD_CLIENT),
], ids=lambda value: "+".join(value) if isinstance(value, list) else "")
def test_it_falls_back_and_keeps_the_way_that_worked(troubles, step, taken):
    scan, floor = measure_small(*troubles)[0]["scans"]
    assert way(scan) == way(floor) == taken and "failed_attempts" not in floor
    assert [arm["check"] for arm in scan["arms"]] == ["passed"] * 2
    first = scan["failed_attempts"][0]
    assert way(first) == CLIENT and first["error"]["step"] == step


@pytest.mark.parametrize("trouble, step, domain, words", [
    ("missing-framework", "libraries", "anefleet", "cannot load AppleNeuralEngine"),
    ("missing-framework:libobjc", "libraries", "anefleet", "cannot load libobjc"),
    ("missing-symbol:IOSurface.IOSurfaceLock", "libraries", "anefleet", "has no IOSurfaceLock"),
    ("missing-class:_ANERequest", "classes", "anefleet", "no class _ANERequest"),
    ("missing-selector:_ANEIOSurfaceObject.+objectWithIOSurface:", "classes", "anefleet",
     "no method +objectWithIOSurface:"),
    ("compile-refused", "compile", "com.apple.appleneuralengine.compiler", "InvalidMILProgram"),
    ("load-failed", "load", "com.apple.appleneuralengine", "6"),
    ("surface-too-small", "evaluate", "com.apple.appleneuralengine", "0x1d"),
    ("evaluate-silent", "evaluate", "anefleet", "gave no reason"),
    ("load-exception", "load", "anefleet.crash", "exception"),
    ("evaluate-hang", "evaluate", "anefleet.hang", "no answer for 2.0 s"),
])
def test_with_no_way_left_a_failure_bundle_says_why(trouble, step, domain, words):
    payload, done = measure_small(trouble, "missing-core-ml", status=1)
    scan = payload["scans"][0]
    error = scan["error"]
    assert (scan["status"], error["step"], error["domain"]) == ("failed", step, domain)
    assert words in error["text"] and words in done.stdout + done.stderr
    assert list(map(way, scan["failed_attempts"])) == [
        CLIENT, IN_MEMORY, OLD_CLIENT, OLD_IN_MEMORY, PACKAGE, CORE_ML]


@pytest.mark.parametrize("trouble, poisoned", [("output-untouched", 256), ("output-wrong", 0)])
def test_a_wrong_output_fails_the_run_but_keeps_its_timings(trouble, poisoned):
    scan = measure_small(trouble, status=1)[0]["scans"][0]
    assert scan["status"] == "ok" and way(scan) == CLIENT and len(scan["failed_attempts"]) == 6
    for arm in scan["arms"]:
        assert (arm["check"], arm["poisoned_channels"], len(arm["ns"])) == ("failed", poisoned, 2)
        assert poisoned or arm["rms_error"] > 0.1


@pytest.mark.parametrize("times, compiles", [(1, 3), (2, 4)])
def test_a_load_is_retried_and_then_recompiled(tmp_path, times, compiles):
    path = tmp_path / "account.json"
    mac = ["--account", path, *faults(f"load-failed:times={times}")]
    scan = measure("m4-pro", *SMALL, *BRIEF, mac=mac)[0]["scans"][0]
    assert way(scan) == CLIENT and scan["arms"][0]["load_retries"] == times
    calls = json.loads(path.read_text())["calls"]
    assert calls["compile"]["count"] == calls["purge"]["count"] == compiles


@pytest.mark.parametrize("trouble", ["compile-refused:times=1", "compile-exception:times=1"])
def test_the_compiler_rests_once_after_a_failure(tmp_path, trouble):
    path = tmp_path / "account.json"
    measure("m4-pro", *SMALL, *BRIEF, mac=["--account", path, *faults(trouble)])
    assert 15e9 < json.loads(path.read_text())["clock_ns"] < 20e9


def test_without_attributes_the_usual_layout_is_tried():
    scan = measure_small("attributes-missing")[0]["scans"][0]
    assert way(scan) == CLIENT and scan["strides"]["error"]["step"] == "attributes"


@pytest.mark.parametrize("trouble", ["evaluate-exception:times=1", "evaluate-hang:times=1"])
def test_the_strides_outlive_a_worker_that_dies(trouble):
    strides = measure_small(trouble)[0]["scans"][0]["failed_attempts"][0]["strides"]
    assert (strides["input"]["plane"], strides["output"]["interleave"]) == (64, 1)


def test_the_other_request_factory_serves_too():
    scan = measure_small("missing-selector:_ANERequest.+requestWithInputs:inputIndices:outputs:"
                         "outputIndices:perfStats:procedureIndex:")[0]["scans"][0]
    assert way(scan) == CLIENT


def test_a_failed_floor_fails_nothing_else():
    scans = measure_small("evaluate-exception:shape=256x256")[0]["scans"]
    assert [scan["status"] for scan in scans] == ["ok", "failed"]


@pytest.fixture
def three_scans(tmp_path):
    path = tmp_path / "three.json"
    path.write_text(json.dumps({"schema": "anefleet.preset/1", "name": "three", "scans": [
        {"name": f"s{cin}", "cout": 64, "arms": [{"role": "probe", "cin": cin}]}
        for cin in (1, 2, 3)]}))
    return "--preset", path


def test_a_crash_costs_one_scan(three_scans):
    mac = faults("evaluate-exception:shape=64x1")
    scans = measure("m4-pro", *three_scans, *BRIEF, mac=mac, status=1)[0]["scans"]
    assert [scan["status"] for scan in scans] == ["failed", "ok", "ok", "ok"]


def test_it_gives_up_when_nothing_works(three_scans):
    mac = faults("compile-refused")
    scans = measure("m4-pro", *three_scans, *BRIEF, mac=mac, status=1)[0]["scans"]
    assert [scan["error"]["step"] for scan in scans] == ["compile", "compile", "skipped", "skipped"]


def test_a_full_disk_is_reported_without_its_path():
    run(VIRTUAL_MAC, "m4-pro", "--", "sh", "-c", 'ulimit -f 2048; exec "$@"', "-", AGENT,
        "--no-upload", *BRIEF, status=1)
    error = read_payload(*saved_bundles())["scans"][0]["error"]
    assert error["step"] == "files" and "cannot write <path>" in error["text"]


def start(mac, words):
    return subprocess.Popen(
        [str(word) for word in (VIRTUAL_MAC, "m4-pro", *mac, "--", AGENT, *words)], text=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        start_new_session=True)


def wait_for(process, words):
    assert any(words in line for line in iter(process.stderr.readline, ""))
    time.sleep(0.5)


@pytest.mark.parametrize("kill, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_ctrl_c_cleans_up(kill, number):
    with start(["--real-clock"], [*SMALL, "--rounds", 500]) as process:
        wait_for(process, "Scan 1 of")
        kill(process.pid, number)
        assert "interrupted before any scan had finished" in process.stderr.read()
    assert process.returncode == 1 and not saved_bundles()


def test_ctrl_c_during_a_hang_saves_what_had_finished_and_sends_nothing(three_scans):
    words = [*three_scans, *BRIEF, "--upload", "--server", "http://127.0.0.1:9"]
    with start(faults("compile-hang:shape=64x2"), words) as process:
        wait_for(process, "Scan 2 of")
        os.killpg(process.pid, signal.SIGINT)
        assert "nothing was sent" in process.stderr.read()
    assert process.returncode == 1
    (path,) = saved_bundles()
    finished, stopped = read_payload(path)["scans"]
    assert path.parent.name == "kept" and finished["status"] == "ok"
    assert stopped["error"]["domain"] == "anefleet.interrupted"


def test_a_worker_cleans_up_when_its_parent_is_killed():
    script = """
        "$@" &
        until worker=$(tr -d ' ' < /proc/$!/task/$!/children) &&
            grep -qs scan "/proc/$worker/cmdline"; do sleep 0.1; done
        sleep 0.5
        kill -9 $!
        while grep -qs scan "/proc/$worker/cmdline"; do sleep 0.1; done
    """
    run(VIRTUAL_MAC, "m4-pro", "--real-clock", "--", "sh", "-c", script, "-", AGENT, *SMALL,
        "--rounds", 500, timeout=25)
