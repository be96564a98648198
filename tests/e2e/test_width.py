"""Arms on inputs wider than one column, from a preset to the table."""
import csv
import json

import pytest

from support import released
from support.bundles import result, scan
from support.load import QuickKey
from support.measuring import BRIEF, faults, measure
from support.programs import agent, aggregator, needs_linux, report, validate

EVERY_KIND = [{"role": "probe", "cin": 256}, {"role": "fix", "cin": 288, "cout": 200},
              {"role": "fix", "cin": 256, "kind": "conv_fp16_split_cout", "parts": 3},
              {"role": "fix", "cin": 256, "kind": "conv_fp16_split_cin"},
              {"role": "point", "cin": 256, "kind": "conv_int8"},
              {"role": "point", "cin": 256, "kind": "conv_lut4"}]


@pytest.fixture
def preset(tmp_path):
    def write(cout, width, arms):
        document = {"schema": "anefleet.preset/1", "name": "wide",
                    "scans": [{"name": "s", "cout": cout, "width": width, "arms": arms}]}
        (tmp_path / "p.json").write_text(json.dumps(validate(document, "preset")))
        return "--preset", tmp_path / "p.json"
    return write


@needs_linux
@pytest.mark.parametrize("width", [7, 32, 33])
def test_every_kind_computes_every_column(width, preset):
    payload, _ = measure("m4-pro", *preset(192, width, EVERY_KIND), *BRIEF)
    timed = payload["scans"][0]
    assert "failed_attempts" not in timed and timed["strides"]["input"]["shape"][3] == width
    assert [(arm["width"], arm["check"]) for arm in timed["arms"]] == [(width, "passed")] * 6


@needs_linux
def test_the_usual_layout_is_assumed_at_any_width(preset):
    payload, _ = measure("m4-pro", *preset(192, 33, EVERY_KIND[:1]), *BRIEF,
                         mac=faults("attributes-missing"))
    assert "error" in payload["scans"][0]["strides"]
    assert payload["scans"][0]["arms"][0]["check"] == "passed"


@needs_linux
def test_a_pair_at_width_32_gives_the_verdict_but_none_of_the_profilers_lines(preset):
    stock = [{"role": "control", "cin": 2016}, {"role": "probe", "cin": 2048}]
    _, done = measure("m4-pro", *preset(4096, 32, stock), "--rounds", 1, "--timed", 4)
    assert "FP16 weights at width 32" in done.stdout and "(simulated): affected" in done.stdout
    assert "DMA_NOTCH" not in done.stdout


@pytest.mark.parametrize("width, arms, complaint", [
    (16384, EVERY_KIND, "lower the width"),
    (32, [EVERY_KIND[0], {**EVERY_KIND[1], "cout": 4096, "width": 1}], "the width of its probe"),
])
def test_a_width_that_cannot_work_is_explained(width, arms, complaint, preset):
    assert complaint in agent(*preset(4096, width, arms), status=1).stderr


@pytest.fixture
def flat_only_when_wide(pile):
    key = QuickKey()
    for width, on_us in (64, 640), (65, 201):
        timed = scan(200, on_us)
        pile.add(result({**timed, "arms": [{**arm, "width": width} for arm in timed["arms"]]}), key)
    return pile.path


def test_wide_pairs_stay_out_of_the_rows_and_the_verdict(flat_only_when_wide):
    table = report("table", flat_only_when_wide)
    assert [(row["width"], row["class"]) for row in table["rows"] + table["wide_rows"]] == [
        (64, "m3_class_notch"), (65, "no_notch")]
    assert len(table["rows"]) == 1 and table["chips"][0]["ratio"] == pytest.approx(3.2, abs=0.01)
    lines = aggregator("table", flat_only_when_wide, "--format", "csv").stdout.splitlines()
    assert [line["width"] for line in csv.DictReader(lines)] == ["64"]


@released.needed
def test_the_last_release_is_not_misled_by_a_wide_pair(flat_only_when_wide, tmp_path):
    table = tmp_path / "table.json"
    table.write_text(aggregator("table", flat_only_when_wide, "--format", "json").stdout)
    done = released.agent("check", "--shape", "4096x2048", "--table", table, "--chip", "M4 Pro")
    assert "M4 Pro (3.20x)" in done.stdout
