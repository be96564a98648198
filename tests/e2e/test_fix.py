"""`fix` as its user meets it: from a hit to the proof, and what a failure leaves behind."""
import hashlib
import json
import resource
import shlex
import shutil
import signal
import subprocess

import pytest

from support import faults, shipped
from support.checking import check
from support.mil import comparison, graphs, large
from support.mil.evaluator import Model
from support.mil.program import IOS18
from support.programs import AGENT, agent, on_virtual_mac, run, validate


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """The working folder, of a user who has the agent on their PATH."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PATH", str(AGENT.parent), prepend=":")
    monkeypatch.delenv("ANEFLEET_HOME")
    yield tmp_path / "work"
    shutil.rmtree(tmp_path / "work")  # some hundred MB


@pytest.fixture
def small(work):
    return graphs.of_storage("conv", "lut-row-groups", IOS18).save(work / "small.mlmodelc")


def contents(folder):
    return {path.relative_to(folder): path.is_file() and hashlib.md5(path.read_bytes()).digest()
            for path in folder.rglob("*")}


def fix(model, out, *words):
    return validate(json.loads(agent("fix", model, "--out", out, "--json", *words).stdout), "fix")


def offered(lines, command):
    """The words of the first such command among the lines, without the program."""
    return next(shlex.split(line)[1:] for line in "\n".join(lines).replace("\\\n", "").splitlines()
                if line.startswith(f"  anefleet-agent {command} "))


def speedup(profile, words):
    """Of the second model, whose outputs must be the first's exactly."""
    timed = json.loads(on_virtual_mac(profile, *words, "--json", "--rounds", 6).stdout)
    assert timed["simulated"]
    assert timed["models"][1]["outputs"] == {"agreement": "agree", "difference": 0}
    return timed["models"][1]["speedup"]["value"]


def test_from_a_slow_llama_block_to_the_proof_by_the_commands_that_are_offered(work):
    model = large.feed_forward(work / "my llama.mlmodelc", 1, functions={"prefill": 64, "infer": 1})
    before = contents(model)
    checked = check(model)
    assert len(checked["layers"]) == 6 and all(layer["hit"] for layer in checked["layers"])

    lines = shipped.shown(AGENT, *offered(shipped.shown(AGENT, "check", model.name), "fix"))
    fixed = work / "my llama-fixed.mlmodelc"
    assert contents(model) == before and "experimental" in "".join(lines)
    assert not any(layer["fixes"] for layer in check(fixed, "--fail-on-hit")["layers"])
    sizes = [(each / "weights" / "weight.bin").stat().st_size for each in (model, fixed)]
    assert sizes[1] == sizes[0] + 3 * 64  # one more record for each weight, in both functions

    proof = offered(lines, "time")
    assert lines[-1].endswith("--function infer")
    assert speedup("m4-pro", proof) > 2.5 and 0.9 < speedup("m5-max", proof) < 1.1

    assert "exists already" in agent("check", model).stdout
    again = fix(fixed, "again.mlmodelc")
    assert again["split"] == again["left"] == []
    assert contents(work / "again.mlmodelc") == contents(fixed)


@pytest.mark.parametrize("bits, width", [(8, 8192), (4, 16384)])
def test_compressed_weights_gain_too(work, bits, width):
    model = large.feed_forward(work / "m.mlmodelc", 1, 2048, width, {"main": 1}, bits)
    assert len(fix(model, "f.mlmodelc")["split"]) == 3
    assert speedup("m4-pro", ["time", model, "f.mlmodelc"]) > 1.5


def test_only_a_mac_takes_a_package(work):
    package = large.feed_forward(work / "m.mlpackage", 1, 64, 128, {"main": 1})
    words, before = ("fix", package, "--out", "f.mlmodelc", "--parts", 2), contents(work)
    assert "only a Mac can compile" in agent(*words, status=1).stderr
    refused = on_virtual_mac("m4-pro", *words, mac=["--fault", "package-refused"], status=1)
    assert "was not compiled" in refused.stderr and contents(work) == before
    proof = offered([on_virtual_mac("m4-pro", *words).stdout], "time")
    assert "and are identical" in on_virtual_mac("m4-pro", *proof).stdout
    assert len(check("f.mlmodelc")["layers"]) == 6


def test_each_stage_of_a_pipeline_is_fixed_and_links_are_followed(work, small):
    pipeline = work / "p.mlmodelc"
    shutil.copytree(small, pipeline / "model0")
    (pipeline / "model1").symlink_to(small)
    (pipeline / "model2").mkdir()
    (pipeline / "model2" / "model.espresso.net").write_text("{}")
    done = agent("fix", "p.mlmodelc/", "--out", "f.mlmodelc/", "--parts", 2)
    assert done.stdout.endswith(" time p.mlmodelc f.mlmodelc --units ane\n")
    assert "1 stage of the older" in done.stdout
    assert not any(path.is_symlink() for path in (work / "f.mlmodelc").rglob("*"))
    for stage in "model0", "model1":
        assert comparison.splits(Model(small), Model(work / "f.mlmodelc" / stage))


def test_stages_that_share_a_weight_file_still_do(work, small):
    pipeline = work / "p.mlmodelc"
    shutil.copytree(small / "weights", pipeline / "weights")
    for stage in "model0", "model1":
        (pipeline / stage).mkdir()
        (pipeline / stage / "model.mil").write_text(
            (small / "model.mil").read_text().replace("@model_path/", "@model_path/../"))
    fix(pipeline, "f.mlmodelc", "--parts", 2)
    fix(small, "alone.mlmodelc", "--parts", 2)
    assert contents(work / "f.mlmodelc/weights") == contents(work / "alone.mlmodelc/weights")
    for stage in "model0", "model1":
        assert (work / "f.mlmodelc" / stage / "model.mil").read_text().replace("/../", "/") == (
            work / "alone.mlmodelc" / "model.mil").read_text()


def test_what_it_cannot_split_it_names_and_leaves(work):
    looped = f"bool r = cond(pred = x) {{\n{shipped.conv('looped', 4096, 2048)}}} -> (x);\n"
    model = shipped.compiled(work / "m.mlmodelc", shipped.conv("grouped", 4096, 2048, groups=2)
                             + looped + shipped.conv("clear", 64, 64, groups=2))
    assert {layer["name"]: layer["reason"] for layer in fix(model, "f.mlmodelc")["left"]} == {
        "grouped": "it is in groups", "looped": "it is inside a loop or a condition"}
    assert contents(work / "f.mlmodelc") == contents(model)
    assert "anefleet-agent fix" not in agent("check", model).stdout
    assert "  - grouped (4096x2048, 2 groups): it is in groups." in shipped.shown(
        AGENT, "fix", model, "--out", "g.mlmodelc")


def test_parts_of_parts_get_names_of_their_own(work):
    model = large.feed_forward(work / "0.mlmodelc", 1, 8, 16, {"main": 1})
    for turn in 1, 2:
        fix(f"{turn - 1}.mlmodelc", f"{turn}.mlmodelc", "--parts", 2)
    comparison.require_same_outputs(Model(model), Model(work / "2.mlmodelc"))


def spoil_weights(change):
    def spoil(model):
        path = model / "weights" / "weight.bin"
        path.write_bytes(change(path.read_bytes()))
    return spoil


def spoil_text(old, new):
    def spoil(model):
        (model / "model.mil").write_text((model / "model.mil").read_text().replace(old, new))
    return spoil


@pytest.mark.parametrize("spoil, complaint", [
    (spoil_weights(lambda data: data[:-1]), "is cut short"),
    (spoil_weights(lambda data: data[:64] + bytes(4) + data[68:]), "no blob at offset 64"),
    (spoil_weights(lambda data: data[:72] + bytes(8) + data[80:]), "where model.mil expects"),
    (spoil_weights(lambda data: b"version https://git-lfs" + data), "git lfs pull"),
    (lambda model: shutil.rmtree(model / "weights"), "weight.bin: No such file"),
    (spoil_text("@model_path/", "@model_path/../small.mlmodelc/"), "is outside the model"),
    (spoil_text("->", "=>"), "model.mil: line"),
    (lambda model: (model / "model.mil").rename(model / "model.espresso.net"), "older kind"),
])
def test_a_damaged_model_is_refused_and_nothing_is_written(work, small, spoil, complaint):
    spoil(small)
    before = contents(work)
    done = agent("fix", small, "--out", "f.mlmodelc", "--parts", 2, status=1)
    assert complaint in done.stderr and contents(work) == before


@pytest.mark.parametrize("out, status, complaint", [
    ("small.mlmodelc", 1, "exists already"), ("link/weights/f.mlmodelc", 2, "must not be inside"),
    ("f.mlpackage", 2, "must end in .mlmodelc"), ("missing/f.mlmodelc", 1, "No such file"),
])
def test_a_bad_place_is_refused(work, small, out, status, complaint):
    (work / "link").symlink_to(small)
    before = contents(work)
    assert complaint in agent("fix", small, "--out", out, status=status).stderr
    assert contents(work) == before


@faults.needs_injector
@pytest.mark.parametrize("calls, mode", [
    ("write", "once"), ("write", "lasting"), ("write", "kill"), ("rename", "once"),
    ("rename", "kill"), ("alloc", "once")])
def test_a_failure_or_a_kill_leaves_the_whole_model_or_none(tmp_path, work, small, calls, mode):
    command, out = (AGENT, "fix", small, "--out", "f.mlmodelc", "--parts", 2), work / "f.mlmodelc"
    run(*command)
    whole = contents(work)
    for fault in faults.sweep(tmp_path, calls, mode):
        shutil.rmtree(out)
        done = run(*command, env=fault.env, status=None)
        assert done.returncode in (0, -signal.SIGKILL if mode == "kill" else 1), done.stderr
        if not out.exists():
            assert done.returncode != 0 and (mode == "kill" or len(list(work.iterdir())) == 1)
            run(*command)
        assert contents(work) == whole


def test_a_full_disk_is_named(work):
    model = large.feed_forward(work / "m.mlmodelc", 1, holes=True)

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2)

    done = agent("fix", model, "--out", "f.mlmodelc", preexec_fn=fill, status=1)
    assert "cannot write" in done.stderr and list(work.iterdir()) == [model]


def test_of_two_runs_for_one_place_one_writes_it(work):
    model = large.feed_forward(work / "m.mlmodelc", 1, holes=True)
    runs = [subprocess.Popen([AGENT, "fix", model, "--out", "f.mlmodelc"],
                             stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in "ab"]
    assert sorted(each.wait(60) for each in runs) == [0, 1]
    assert sorted(path.name for path in work.iterdir()) == ["f.mlmodelc", "m.mlmodelc"]
    assert len(check("f.mlmodelc")["layers"]) == 12
