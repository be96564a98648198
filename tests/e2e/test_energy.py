"""`energy`, against the virtual Mac's late 1 Hz sensor and its account of the true joules."""
import json
import signal
import subprocess

import pytest

from support import models
from support.measuring import faults, read_payload, saved_bundles
from support.programs import AGENT, VIRTUAL_MAC, agent, needs_linux, on_virtual_mac, validate
from test_volunteer import documented_fields, fields_of

pytestmark = needs_linux

SHORT = "--cycles", 1, "--seconds", 5, "--idle-seconds", 6

# Slower calls, so that there are fewer to simulate.
SLOW = "--set", "timing.floor_us=3000"


def metered(*words, profile="m4-pro", mac=(), **options):
    done = on_virtual_mac(profile, "energy", "--json", "--no-upload", *words,
                          mac=(*SLOW, "--seed", 1, *mac), **options)
    report = validate(json.loads(done.stdout), "energy")
    assert report["simulated"]
    return report["energy"], done


def true_joules(account):
    """For each program that was metered, in rising order."""
    programs = json.loads(account.read_text())["programs"]
    return sorted(program["joules"] / program["count"] for program in programs
                  if program["count"] > 2000)


def test_the_true_joules_are_recovered_within_3_percent(tmp_path):
    energy, done = metered(mac=("--account", tmp_path / "account"))
    assert done.stderr.startswith("This takes about 9 min 10 s.")
    control, probe, fix = energy["arms"]
    assert [arm["cin"] for arm in energy["arms"]] == [2016, 2048, 2080] and probe["baseline"]
    measured = sorted(arm["joules"]["value"] for arm in energy["arms"])
    assert measured == pytest.approx(true_joules(tmp_path / "account"), rel=0.03)
    assert 1 < fix["gain"]["low"] <= fix["gain"]["value"] <= fix["gain"]["high"]
    assert control["system_joules"]["value"] > control["joules"]["value"]

    (path,) = saved_bundles()
    record = read_payload(path)["energy"]
    assert len(record["blocks"]) == 18
    assert fields_of(record, "energy") <= documented_fields()
    assert record["samples"][-1][0] / 1e9 == pytest.approx(550, abs=10)
    assert json.loads(agent("show", "--json", path).stdout)["energy"] == energy
    assert "Energy for one evaluation" in agent("show", path).stdout


def test_a_32_core_chip_gets_its_own_shapes_and_the_fix_that_was_asked_for():
    energy, _ = metered(*SHORT, "--fix", "split_cin", profile="m3-ultra")
    assert [(arm["cout"], arm["kind"]) for arm in energy["arms"]][1:] == [
        (8192, "conv_fp16"), (8192, "conv_fp16_split_cin")]
    assert energy["arms"][2]["parts"] == 3, "two would be on the notch if one engine did the work"
    assert energy["arms"][0]["joules"]["low"] is None


@pytest.mark.parametrize("fault, code, words", [
    ("smc-spike", "power_implausible", "40089 W"),
    ("smc-gap", "power_gap", "unread"),
    ("smc-zero", "power_missing", "no reading"),
    ("smc-no-key", "energy_failed", "132"),
    ("smc-absent", "energy_failed", "AppleSMC"),
    ("sleep:after=2000", "slept", "slept"),
])
def test_one_flaw_rejects_the_whole_run_and_the_bundle_says_why(fault, code, words):
    energy, done = metered(*SHORT, mac=faults(fault), status=1)
    assert energy["rejected"]["code"] == code and words in done.stderr
    (path,) = saved_bundles()
    record = read_payload(path)["energy"]
    if fault == "smc-spike":
        assert record["samples"][-1][1] == 40089, "it is kept as it was read, and ends the run"


def test_compiled_models_stay_local(tmp_path):
    pair = models.conv(tmp_path, 4096, 2048), models.conv(tmp_path, 64, 64)
    energy, _ = metered(*pair, "--cycles", 1, mac=("--account", tmp_path / "account"))
    assert [arm["model"] for arm in energy["arms"]] == [str(model) for model in pair]
    measured = sorted(arm["joules"]["value"] for arm in energy["arms"])
    assert measured == pytest.approx(true_joules(tmp_path / "account"), rel=0.03)

    done = on_virtual_mac("m4-pro", "energy", pair[1], models.uncompilable(tmp_path), status=1)
    assert done.stdout.startswith("SIMULATED") and "model 2" in done.stderr
    assert not saved_bundles()


def test_ctrl_c_leaves_nothing_behind(tmp_path):
    model = models.conv(tmp_path, 8, 8)
    command = VIRTUAL_MAC, "m4-pro", "--real-clock", "--", AGENT, "energy", model
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True) as process:
        next(line for line in process.stderr if line.startswith("Measuring energy"))
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.stderr.read() and process.wait(20) == 1


@pytest.mark.parametrize("words", [
    ("--seconds", 1), ("--idle-seconds", 5), ("--cycles", 0), ("--cycles", 16, "--seconds", 600),
    ("--fix", "hope"), ("--function", "main"), ("--upload", "--no-upload"), ("a", "--upload"),
    ("a",) * 9,
])
def test_wrong_usage(words):
    agent("energy", *words, status=2)


def test_it_needs_a_mac():
    done = agent("energy", status=1)
    assert "Mac" in done.stderr and "This takes" not in done.stderr
    assert "experimental" in agent("energy", "--help").stdout.lower()
