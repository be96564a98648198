"""`time`, on the virtual Mac, which also fails a run that leaves anything behind."""
import json
import os

import pytest

from support import models
from support.measuring import BRIEF, faults, saved_bundles, watchdog_for
from support.programs import agent, needs_linux, on_virtual_mac, validate
from support.stand_ins import driver

pytestmark = needs_linux


def timed(*words, **options):
    done = on_virtual_mac("m4-pro", "time", "--json", *words, **options)
    report = validate(json.loads(done.stdout), "time")
    assert report["simulated"] and not saved_bundles()
    return report


def snapshot(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in folder.rglob("*")}


def test_two_models_are_compared(tmp_path):
    pair = models.conv(tmp_path, 4096, 2048), models.conv(tmp_path, 4096, 2016)
    slow, fast = timed(*pair)["models"]
    assert slow["us"]["value"] == pytest.approx(649, rel=0.1)
    assert fast["speedup"]["low"] <= fast["speedup"]["value"] <= fast["speedup"]["high"]
    assert fast["speedup"]["value"] == pytest.approx(649 / 202, rel=0.1)

    text = on_virtual_mac("m4-pro", "time", *pair, *BRIEF).stdout
    assert text.startswith("SIMULATED") and "times as fast as the first" in text


@pytest.mark.parametrize("route, fault", [("client", ()),
                                          ("in_memory", ("missing-class:_ANEClient",))])
def test_the_users_folder_is_only_read_and_links_are_followed(tmp_path, route, fault):
    model = models.conv(tmp_path / "theirs", 64, 64)
    (model / "weights").rename(model.parent / "elsewhere")
    (model / "weights").symlink_to("../elsewhere")
    before = snapshot(model.parent)
    assert timed(model, *BRIEF, mac=faults(*fault))["route"] == route
    assert snapshot(model.parent) == before


def test_a_function_is_found_by_name_and_all_its_tensors_are_bound(tmp_path):
    mil = driver.Mil()
    mil.function({"x": 8}, [mil.conv("x", mil.weight(8, 8), 8)])
    large = mil.conv("z", mil.weight(2048, 1024), 2048)
    mil.function({"z": 1024, "a": 16}, [large, mil.conv("a", mil.weight(4, 16), 4)], "prefill")
    model = models.save(tmp_path / "two.mlmodelc", mil.files())

    (first,), (second,) = (timed(model, *BRIEF, *words)["models"]
                           for words in [(), ("--function", "prefill")])
    assert second["us"]["value"] > 1.2 * first["us"]["value"]
    (missing,) = timed(model, "--function", "decode", status=1)["models"]
    assert "no function named decode" in missing["error"]["message"]


def test_a_model_that_does_not_compile_costs_no_other(tmp_path):
    pair = models.uncompilable(tmp_path), models.conv(tmp_path, 64, 64)
    bad, good = timed(*pair, *BRIEF, status=1)["models"]
    assert "compile" in bad["error"]["message"] and bad["us"] is None
    assert good["speedup"]["value"] == 1
    assert "Core ML can give" in on_virtual_mac("m4-pro", "time", *pair, *BRIEF, status=1).stdout


@pytest.mark.parametrize("fault, words", [
    ("compile-exception:shape=32x32", 'the step "compile" failed'),
    ("compile-hang:shape=32x32", "the Neural Engine's compiler is busy")])
def test_a_dead_worker_is_cleaned_up_and_the_model_named(tmp_path, fault, words):
    pair = models.conv(tmp_path, 64, 64), models.conv(tmp_path, 32, 32)
    done = on_virtual_mac("m4-pro", "time", *pair, mac=faults(fault), env=watchdog_for(fault),
                          status=1)
    assert f"32x32.mlmodelc: {words}" in done.stderr


def test_an_older_model_is_compiled_as_espresso(tmp_path):
    model = tmp_path / "old.mlmodelc"
    model.mkdir()
    (model / "model.espresso.net").write_text("{}")
    timed(model, mac=("--account", tmp_path / "account"), status=1)
    assert "kANEFModelEspresso" in (tmp_path / "account").read_text()


def test_nothing_is_compiled_without_room_on_the_disk(tmp_path):
    model = models.conv(tmp_path, 8, 8)
    disk = os.statvfs(tmp_path)
    with open(model / "sparse.bin", "wb") as file:
        file.truncate(disk.f_bavail * disk.f_frsize)
    assert "free disk space" in on_virtual_mac("m4-pro", "time", model, status=1).stderr


@pytest.mark.parametrize("spoil, complaint", [
    (lambda model: (model / "model.mil").unlink(), "no compiled model"),
    (lambda model: (model / "model.mil").rename(model / "Manifest.json"), "it lacks Data"),
    (lambda model: (model / "model.mil").rename(model / "model0"), "pipeline"),
    (lambda model: (model / "loop").symlink_to("."), "no such depth"),
    (lambda model: (model / "lost").symlink_to("nowhere"), "cannot read"),
    (lambda model: os.mkfifo(model / "pipe"), "neither a file nor a folder"),
    (lambda model: model.rename(model.parent / "gone"), "there is no"),
])
def test_what_is_no_model_is_refused_before_anything_runs(tmp_path, spoil, complaint):
    model = models.conv(tmp_path, 8, 8)
    spoil(model)
    assert complaint in agent("time", model, status=1).stderr


def test_it_needs_a_model_and_a_mac(tmp_path):
    agent("time", status=2)
    assert "Mac" in agent("time", models.conv(tmp_path, 8, 8), status=1).stderr
    assert "experimental" in agent("time", "--help").stdout.lower()
