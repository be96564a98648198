"""`time` and `energy` of any model: through Core ML on each unit, and what they say of outputs."""
import json

import pytest

from support import models
from support.measuring import BRIEF, faults, saved_bundles
from support.programs import agent, needs_linux, on_virtual_mac, validate
from support.stand_ins import driver

pytestmark = needs_linux

ALL_UNITS = "--units", "ane,gpu,cpu"
TWO_FUNCTIONS = models.two_functions(8, 8, "prefill", "decode")
NUMBERS = [(7 * i) % 11 - 5 for i in range(8 * 6)]


def timed(*words, **options):
    done = on_virtual_mac("m4-pro", "time", "--json", *BRIEF, *words, **options)
    return validate(json.loads(done.stdout), "time")


def text_of(*words, **options):
    text = on_virtual_mac("m4-pro", *words, **options).stdout
    assert all(len(line) <= 80 for line in text.splitlines() if "/" not in line), text
    return text


def wide(tmp_path, cin=2048):
    return models.package(tmp_path / f"wide{cin}.mlpackage", driver.plain(4096, cin, width=32))


def test_a_package_runs_on_each_unit_and_the_plan_says_where(tmp_path):
    model, account = wide(tmp_path), tmp_path / "account.json"
    report = timed(model, *ALL_UNITS, mac=["--account", account])
    assert report["route"] == "coreml" and not saved_bundles()
    for arm, units, us in zip(report["models"], ("ane", "gpu", "cpu"), (709, 436, 323)):
        assert (arm["units"], arm["operations"][units], arm["function"]) == (units, 1, "main")
        assert arm["us"]["value"] == pytest.approx(us, rel=0.1)
        assert json.loads(account.read_text())["units"][units]["through_core_ml"] > 100
    assert [arm["outputs"]["agreement"] for arm in report["models"]] == [
        "baseline", "agree", "agree"]


def test_slow_units_do_not_let_the_engines_clock_fall(tmp_path):
    slow_cpu = "--set", "timing.cpu.floor_us=50000"
    ane, _ = timed(wide(tmp_path), "--units", "ane,cpu", mac=slow_cpu)["models"]
    assert ane["us"]["value"] == pytest.approx(709, rel=0.1)


def test_a_model_that_core_ml_keeps_on_the_cpu_is_said_to_be(tmp_path):
    small = models.conv(tmp_path, 8, 8)
    text = " ".join(text_of("time", small, "--units", "ane", *BRIEF).split())
    assert "0% ane, 0% gpu, 100% cpu, of 1, so this is NOT a figure for the ane" in text
    (arm,) = timed(small, "--units", "ane", mac=faults("plan-failed"))["models"]
    assert arm["operations"] is None and arm["us"]


@pytest.mark.parametrize("troubles, route", [((), "package"), (("missing-framework",), "coreml")])
def test_with_no_units_a_package_takes_the_first_route_that_is_there(tmp_path, troubles, route):
    model = models.package(tmp_path / "small.mlpackage", driver.plain(8, 8))
    assert timed(model, models.conv(tmp_path, 8, 8), mac=faults(*troubles))["route"] == route


@pytest.mark.parametrize("words", [(), ("--units", "cpu")], ids=["private", "core ml"])
def test_a_model_of_zeros_does_not_pass_for_a_fix(tmp_path, words):
    padded = [n for row in range(8) for n in (*NUMBERS[6 * row:6 * row + 6], 0, 0)]
    variants = {"original": (8, 6, NUMBERS), "more inputs": (8, 8, padded),
                "more outputs": (9, 6, NUMBERS + [1] * 6), "zeros": (8, 6, [0] * 48),
                "other": (8, 6, NUMBERS[::-1]), "cut short": (7, 6, NUMBERS[:42])}
    folders = [models.save(tmp_path / f"{name}.mlmodelc", driver.plain(*variant, width=2))
               for name, variant in variants.items()]
    assert [arm["outputs"]["agreement"] for arm in timed(*folders, *words)["models"]] == [
        "baseline", "agree", "agree", "all_zero", "differ", "other_shape"]

    zeros_first = timed(folders[3], *folders[:2], *words)["models"]
    assert [arm["outputs"]["agreement"] for arm in zeros_first] == ["all_zero", "baseline", "agree"]

    text = text_of("time", *folders, *words, *BRIEF)
    assert "outputs: ALL ZERO" in text and "outputs: DIFFER from the baseline (RMS" in text


def test_the_function_that_ran_is_named_and_one_with_a_state_runs(tmp_path):
    model = models.package(tmp_path / "two.mlpackage", TWO_FUNCTIONS, default="decode")
    first, second = timed(model, "--units", "cpu,gpu")["models"]
    assert first["function"] == "decode" and sorted(first["functions"]) == ["decode", "prefill"]
    assert second["outputs"] == {"agreement": "agree", "difference": 0}
    for words in (), ("--units", "cpu"):
        assert "function: prefill; it also has decode\n" in text_of(
            "time", model, "--function", "prefill", *words, *BRIEF)
        (arm,) = timed(model, "--function", "train", *words, status=1)["models"]
        assert "no function named train; it has " in arm["error"]["message"]


def test_without_the_private_getter_the_function_is_still_known(tmp_path):
    model = models.package(tmp_path / "two.mlpackage", TWO_FUNCTIONS, default="decode")
    account = tmp_path / "account.json"
    mac = ["--account", account, *faults("missing-selector:MLModelDescription.-functionName")]
    (arm,) = timed(model, "--units", "cpu", mac=mac)["models"]
    (ran,) = json.loads(account.read_text())["programs"]
    assert arm["function"] == ran["function"]


def test_an_ordinary_model_takes_the_name_main(tmp_path):
    (arm,) = timed(models.conv(tmp_path, 8, 8), "--units", "cpu", "--function", "main")["models"]
    assert arm["function"] == "main"


@pytest.mark.parametrize("channels, colours", [(3, 20), (1, 10), (1, 40)])
def test_an_image_input_is_filled_too(tmp_path, channels, colours):
    model = models.package(tmp_path / "eye.mlpackage", driver.plain(4, channels, width=5),
                           images={"x": colours})
    arms = timed(model, "--units", "cpu,ane")["models"]
    assert [arm["outputs"]["agreement"] for arm in arms] == ["baseline", "agree"]


def test_energy_gives_the_speed_up_the_power_ratio_and_their_product(tmp_path):
    account = tmp_path / "account.json"
    words = "energy", wide(tmp_path), "--units", "gpu,ane", "--cycles", 1, "--seconds", 8
    mac = ["--account", account, "--seed", 1, "--set", "timing.gpu.floor_us=6000",
           "--set", "timing.floor_us=2000"]
    done = on_virtual_mac("m4-pro", *words, "--json", mac=mac)
    gpu, ane = validate(json.loads(done.stdout), "energy")["energy"]["arms"]
    assert (gpu["units"], gpu["gain"]["value"], ane["operations"]["ane"]) == ("gpu", 1, 1)
    assert ane["speedup"] * ane["power_ratio"] == pytest.approx(ane["gain"]["value"], rel=0.001)

    true_gpu, true_ane = (json.loads(account.read_text())["units"][name] for name in ("gpu", "ane"))
    watts = [unit["joules"] / unit["elapsed_ns"] for unit in (true_gpu, true_ane)]
    assert ane["power_ratio"] == pytest.approx(watts[0] / watts[1], rel=0.05)
    assert ane["speedup"] == pytest.approx(gpu["mean_us"] / ane["mean_us"], rel=0.001)
    assert " x power ratio " in text_of(*words, mac=mac)


@pytest.mark.parametrize("command", ["time", "energy"])
@pytest.mark.parametrize("words, complaint", [
    (("--units", "npu"), "ane, gpu and cpu"), (("--units", "ane,ane"), "at most once"),
    (("--units", "ane,"), "ane, gpu and cpu"),
    (("--units", "cpu", "--route", "client"), "only on the route coreml"),
    (("--route", "in_memory"), "is a package"), ((*ALL_UNITS, *"abcde"), "with that many units")])
def test_wrong_usage(tmp_path, command, words, complaint):
    model = models.package(tmp_path / "small.mlpackage", driver.plain())
    assert complaint in agent(command, model, *words, status=2).stderr


@pytest.mark.parametrize("lost", ["Manifest.json", "Data"])
def test_a_half_copied_package_is_called_one(tmp_path, lost):
    model = models.package(tmp_path / "half.mlpackage", driver.plain())
    (model / lost).rename(tmp_path / "elsewhere")
    assert f"not a whole package: it lacks {lost}" in agent("time", f"{model}/", status=1).stderr


def test_a_broken_package_costs_no_other_model(tmp_path):
    broken = models.package(tmp_path / "broken.mlpackage", driver.plain())
    (broken / "Data/com.apple.CoreML/model.mlmodel").write_bytes(b"\xff" * 9)
    bad, good = timed(broken, models.conv(tmp_path, 8, 8), "--units", "cpu", status=1)["models"]
    assert 'the step "package" failed' in bad["error"]["message"]
    assert good["outputs"]["agreement"] == "baseline"
