"""How `check` judges bits, kernels and widths, what it takes from this Mac, and its screen."""
import json
import re

import pytest

from support.checking import DECODER, check, layers_of, published_table, write
from support.programs import AGENT, VIRTUAL_MAC, on_virtual_mac, validate
from support.shipped import compiled, conv, shown

SOON = "--rounds", 6, "--timed", 4
LLAMA = {"model_type": "llama", "hidden_size": 2048, "num_attention_heads": 32, "head_dim": 64,
         "num_key_value_heads": 8, "num_hidden_layers": 2, "intermediate_size": 8192,
         "vocab_size": 999}


@pytest.fixture
def table(tmp_path):
    return published_table(tmp_path)


def on(checked, chip):
    return next(each for each in checked["layers"][0]["chips"] if each["chip"] == chip)


def remarks(checked):
    return " ".join(note["text"] for note in checked["notes"])


@pytest.mark.parametrize("shape, bits, mib, words", [
    ("8192x2048", 8, 1, "one public measurement"),
    ("8192x2048", 4, 0.5, "predicted from their stored bytes"),
    ("8192x4096", 4, 1, "predicted from their stored bytes"),
    ("8192x8192", 6, 3, "predicted from their stored bytes"),
    ("4081x2048", 16, 1, ""),  # 256 rows on each core but one
])
def test_a_share_is_whole_rows_of_stored_bits(table, shape, bits, mib, words):
    checked = check("--shape", shape, "--bits", bits, *table)
    assert on(checked, "M3")["mib_per_core"] == mib and words in remarks(checked)
    assert on(checked, "M3")["outcome"] == ("predicted_hit" if mib % 1 == 0 else "clear")


def test_a_quantised_config_is_not_told_to_pad_for_nothing(tmp_path, table):
    config = write(tmp_path, {**LLAMA, "quantization": {"bits": 4}})
    checked = check(config, *table)
    assert not checked["hit"] and not any(layer["fixes"] for layer in checked["layers"])
    assert "judged at 4 bits" in remarks(checked) and check(config, "--bits", 16, *table)["hit"]


@pytest.mark.parametrize("change, scheme, complete", [
    ({}, {"modules_to_not_convert": ["lm_head"]}, True),
    ({}, {"modules_to_not_convert": ["mlp.down_proj"]}, False),
    ({}, {"model.layers.0.mlp.down_proj": {"bits": 8}}, False),
    ({"vocab_size": 4096}, {}, False),
])
def test_a_layer_that_may_keep_more_bits_is_not_called_clear(tmp_path, change, scheme, complete):
    config = write(tmp_path, {**LLAMA, **change, "quantization_config": {"bits": 4, **scheme}})
    assert check(config)["complete"] == complete and check(config, "--bits", 4)["complete"]


def test_advice_is_clear_at_the_stored_bits_and_fits_the_engine(table):
    (pad, *_) = check("--shape", "8192x4096", "--bits", 4, *table)["layers"][0]["fixes"]
    padded = pad["layers"][0]
    assert not check("--shape", f"{padded['cout']}x{padded['cin']}", "--bits", 4, *table)["hit"]
    for shape in "65536x2048", "131072x2048":
        fixes = check("--shape", shape, *table)["layers"][0]["fixes"]
        sides = [max(part["cout"], part["cin"])
                 for fix in fixes for part in fix.get("parts") or fix["layers"]]
        assert sides and max(sides) <= 65536


def test_evidence_of_the_same_kind_and_mib_decides_first(tmp_path):
    def row(kind, cout, cin, ratio):
        return {"chip": "M3", "kind": kind, "cout": cout, "cin_on": cin, "cin_off": cin - 32,
                "ratio": ratio}

    table = "--table", write(tmp_path, {
        "schema": "anefleet.table/1", "simulated": True,
        "chips": [{"chip": "M3", "class": "m3_class_notch"}],
        "rows": [row("conv_fp16", 4096, 2048, 2.4), row("conv_int8", 4096, 4096, 1.0)]})
    assert {(shape, bits): on(check("--shape", shape, "--bits", bits, *table), "M3")["outcome"]
            for shape in ("4096x4096", "8192x2048", "8192x4096") for bits in (8, 16)} == {
        ("4096x4096", 8): "measured_miss", ("8192x2048", 8): "clear",
        ("8192x4096", 8): "predicted_hit", ("4096x4096", 16): "predicted_hit",
        ("8192x2048", 16): "predicted_hit", ("8192x4096", 16): "predicted_hit"}


@pytest.mark.parametrize("layer, outcome, words", [
    (conv("w", 4096, 512, kernel=(2, 2)), "predicted_hit", "unmeasured for groups and for kernels"),
    (conv("w", 4096, 2048, groups=2), "predicted_hit", "unmeasured for groups and for kernels"),
    (conv("w", 4096, 2048, width=64), "measured_hit", ""),
    (conv("w", 4096, 2048, width="?"), "measured_hit", "taken as narrow"),
    (conv("w", 4096, 2048, width=65), "unknown", "one result: no notch at 1024, on an M4"),
], ids=["kernel", "groups", "width 64", "flexible", "wide"])
def test_what_nobody_has_measured_is_said(tmp_path, table, layer, outcome, words):
    checked = check(compiled(tmp_path / "m", layer), *table)
    assert on(checked, "M3")["outcome"] == outcome and on(checked, "M1")["outcome"] != "unknown"
    assert words in remarks(checked) and bool(words) == bool(checked["notes"])


def test_a_size_in_doubt_is_no_hit_and_gets_no_fix(tmp_path, table):
    config = write(tmp_path, {**LLAMA, "ffn_width_mult": 2})
    checked = check(config, *table, "--fail-on-hit")
    up = layers_of(checked)["up_proj"]
    assert up["in_doubt"] and not (up["hit"] or up["fixes"] or checked["complete"])
    assert "converted Core ML model" in remarks(checked)
    assert "not complete" in " ".join(shown(AGENT, "check", config, "--fail-on-unknown", status=3))


def test_without_the_active_experts_there_is_a_verdict_and_no_time(tmp_path, table):
    config = write(tmp_path, {**LLAMA, "model_type": "mixtral", "num_local_experts": 4})
    checked = check(config, *table, "--chip", "M3", "--fail-on-unknown")
    assert checked["hit"] and checked["chips"][0]["lost_us_per_token"] is None


def test_a_chip_with_two_engines_and_no_verdict_may_use_one(table):
    forecast = on(check("--shape", "4096x2048", *table), "M6")
    assert (forecast["outcome"], forecast["cores"]) == ("unknown", 16)


def test_this_macs_saved_run_gives_its_chip_a_verdict(table, home):
    words = "--chip", "M6", *table
    on_virtual_mac("m6", "run", "--no-upload", *SOON)
    checked = check(DECODER, *words, "--fail-on-hit", status=3)
    assert checked["simulated"] and checked["chips"][0]["source"] == "this_mac"
    assert checked["chips"][0]["lost_us_per_token"] > 0 and "own simulated runs" in remarks(checked)
    assert not check(DECODER, "--chip", "M3", *table)["simulated"]
    (home / "kept").rename(home / "withdrawn")
    assert not check(DECODER, *words)["hit"]


def test_only_the_runs_of_the_newest_macos_count(table):
    words = "--shape", "4096x2048", "--chip", "M4 Pro", *table
    for day, os, depth, outcome in [(20, "26.6.2/25G83", 3, "measured_hit"),
                                    (21, "27.2.1/26B131", 1, "measured_miss")]:
        on_virtual_mac("m4-pro", "run", "--no-upload", *SOON, mac=[
            "--os", os, "--date", f"2026-12-{day}T10:00:00Z",
            "--set", f"timing.notch_depth={depth}"])
        forecast = on(check(*words), "M4 Pro")
        assert (forecast["outcome"], forecast["basis"]["source"]) == (outcome, "this_mac")


@pytest.mark.parametrize("bits, shape", [(16, "4096x2048"), (8, "4096x4096")])
def test_what_measure_finds_is_in_the_verdict(table, bits, shape):
    done = on_virtual_mac("m6", "check", "--shape", shape, "--bits", bits, "--chip", "M6", *table,
                          "--measure", "--fail-on-hit", "--json", status=3)
    checked = validate(json.loads(done.stdout), "check")
    gains = [arm["speedup"]["value"] for arm in checked["measured"]["shapes"][0]["arms"][1:]]
    assert on(checked, "M6")["outcome"] == "measured_hit" and checked["simulated"]
    assert on(checked, "M6")["basis"]["ratio"] == pytest.approx(max(gains), abs=0.001)


def test_a_layer_that_cannot_be_built_is_named_and_is_no_failure(table):
    lines = shown(VIRTUAL_MAC, "m3", "--", AGENT, "check", "--shape", "8192x8192", "--bits", 6,
                  *table, "--measure")
    assert "no result: only a 1x1 layer" in " ".join(lines)


def test_the_screen_opens_with_the_answer_and_keeps_the_rest_for_verbose(table):
    lines = shown(AGENT, "check", DECODER, *table)
    text = "\n".join(lines)
    assert lines[0] == "Slowed on 6 chips: 30 of the 71 weights meet the notch."
    places = [text.index(words) for words in
              ("gate_proj, up_proj", " ms", "M4 Pro", "pad intermediate_size", "--verbose")]
    assert places == sorted(places)
    assert len(lines) <= 30 and "o_proj" not in text and "on the notch" not in text
    verbose = shown(AGENT, "check", DECODER, *table, "--verbose")
    assert verbose[:len(lines) - 2] == lines[:-2]
    assert "o_proj" in "".join(verbose) and "on the notch" in "".join(verbose)


def test_a_pipe_gets_the_lines_of_the_first_release(table):
    text = on_virtual_mac("m4-pro", "check", "--shape", "4096x2048", "--chip", "m4-pro", *table,
                          "--measure").stdout
    assert re.sub(r" +[\d.]+ (µs|ms)|[\d.]+x( \(.*\))?(?=[ )])", "#", text).splitlines()[1:] == [
        "MiB of FP16 weights per core, and lines from the nearest notch:",
        "  Layer         Cout x Cin   Count     16 cores                 32 cores",
        "  matrix        4096x2048        1     1.000 on the notch       0.500 -8192", "",
        "matrix (4096x2048):", "  measured hit   M4 Pro (#)", "",
        "Estimated time lost per evaluation:", "  M4 Pro#", "",
        "Fixes that keep the function and clear 16 and 32 cores:",
        "  - matrix: pad Cin from 2048 to 2080 with zeros (+1.56% of those weights)",
        "  - matrix: or else split Cin as 1024 + 1024, or Cout as 2048 + 2048", "",
        "Timed on a simulated M4 Pro (Mac16,11), 16 ANE cores, macOS 27.2.1 (26B131):",
        "  original 4096x2048#", "    padded to 4096x2080#  #  a gain",
        "    Cin split in 2#  #  a gain", "    Cout split in 2#  #  a gain", "",
        "Verdict: hit on M4 Pro."]


def test_long_names_and_many_shapes_fit_the_screen(tmp_path, table, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(AGENT.parent), prepend=":")
    monkeypatch.delenv("ANEFLEET_HOME")
    model = compiled(tmp_path / "a_long_name_for_the_first_chunk_01of02.mlmodelc", "".join(
        conv(f"{'x' * 150}_{letter}{size}", 4096 * size, 1024, (1, 2), 1 + size % 2)
        for size in range(1, 12) for letter in "abcdef"))
    lines = shown(AGENT, "check", model.name, *table, "--verbose")
    assert "  and 3 more shapes" in lines
    assert f"    --out {model.stem}-fixed.mlmodelc" in lines
