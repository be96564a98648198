"""`check`: evidence, costs, advice and --measure. The table's figures are invented."""
import http.server
import json
import threading

import pytest

from support import faults
from support.checking import DECODER, check, layers_of, published_table, write
from support.measuring import faults as mac_faults, saved_bundles
from support.programs import AGENT, ROOT, agent, needs_linux, on_virtual_mac, run, validate


def chip(name, notch_class, cores=16, source="published"):
    return {"chip": name, "ane_cores": cores, "class": notch_class, "source": source}


def row(name, cout, cin, ratio, **more):
    """The probe's bytes would take 200 µs at the control's speed."""
    return {"chip": name, "cout": cout, "cin_off": cin - 32, "cin_on": cin, "kind": "conv_fp16",
            "source": "published", "os_version": None, "os_build": None, "ratio": ratio,
            "off_us": 200 * (cin - 32) / cin, "on_us": 200 * ratio, **more}


TABLE = {
    "schema": "anefleet.table/1", "simulated": False,
    "chips": [chip("M1", "no_notch"), chip("M2", None), chip("M4 Pro", "m3_class_notch"),
              chip("M3 Ultra", "milder_1mib_slowdown", 32)],
    "rows": [row("M1", 4096, 2048, 1), row("M4 Pro", 4096, 2048, 3),
             row("M3 Ultra", 8192, 2048, 1.6), row("M3 Ultra", 4096, 8192, 1.8),
             row("M3 Ultra", 4096, 4096, 1.05), row("M3 Ultra", 8192, 4096, 1.03)],
}


@pytest.fixture
def table(tmp_path):
    return "--table", write(tmp_path, TABLE)


def forecasts(shape, *words):
    (layer,) = check("--shape", shape, *words)["layers"]
    return {entry["chip"]: entry for entry in layer["chips"]}


def lost(report, name):
    return next(entry["lost_us_per_token"] for entry in report["chips"] if entry["chip"] == name)


@pytest.mark.parametrize("shape, m1, m2, m4_pro, ultra", [
    ("4096x2048", "measured_miss", "unknown", "measured_hit", "clear"),
    ("2048x4096", "clear", "unknown", "predicted_hit", "clear"),
    ("4096x2017", "clear", "unknown", "predicted_hit", "clear"),
    ("4096x2016", "clear", "clear", "clear", "clear"),
    ("4096x2080", "clear", "clear", "clear", "clear"),
    ("16x16", "clear", "clear", "clear", "clear"),
    ("4096x4096", "clear", "unknown", "predicted_hit", "measured_miss"),
    ("4096x4090", "clear", "unknown", "predicted_hit", "clear"),
    ("4096x8192", "clear", "unknown", "predicted_hit", "measured_hit"),
    ("8192x4096", "clear", "unknown", "predicted_hit", "measured_miss"),
    ("2048x8192", "clear", "unknown", "predicted_hit", "predicted_hit"),
    ("2048x8256", "clear", "clear", "clear", "predicted_hit"),
])
def test_a_measurement_overrides_the_formula(table, shape, m1, m2, m4_pro, ultra):
    found = forecasts(shape, *table)
    outcomes = [found[name]["outcome"] for name in ("M1", "M2", "M4 Pro", "M3 Ultra")]
    assert outcomes == [m1, m2, m4_pro, ultra]
    assert found["M2 Max"]["outcome"] == m2, "a chip that the table lacks"


def test_the_cost_follows_bytes_and_depth(table):
    assert forecasts("4096x2048", *table)["M4 Pro"]["lost_us"] == 400
    assert forecasts("4096x6144", *table)["M4 Pro"]["lost_us"] == 1200
    near = forecasts("4096x2040", *table)["M4 Pro"]
    assert (near["offset_lines"], near["depth"]) == (-64, 0.75)
    assert near["lost_us"] == pytest.approx(400 * 0.75 * 2040 / 2048, abs=0.1)
    assert "-64, 75% deep" in agent("check", "--shape", "4096x2040", *table).stdout


def test_time_lost_per_token_counts_each_weight_once(table, tmp_path):
    report = check(DECODER, *table)
    assert (lost(report, "M4 Pro"), lost(report, "M1"), lost(report, "M2")) == (24000, 0, None)
    assert lost(check(DECODER, "--fused", *table), "M4 Pro") == 24000

    experts = {**json.loads(DECODER.read_text()), "num_local_experts": 8, "num_experts_per_tok": 2}
    assert lost(check(write(tmp_path, experts), *table), "M4 Pro") == 2 * 24000


def test_the_most_trusted_row_decides(tmp_path):
    def outcome(source, *rows):
        table = {**TABLE, "chips": [chip("M5", "m3_class_notch", source=source)], "rows": rows}
        return forecasts("4096x2048", "--table", write(tmp_path, table))["M5"]["outcome"]

    def seen(ratio, version, machines, source="open", **more):
        return row("M5", 4096, 2048, ratio, source=source, os_version=version, machines=machines,
                   **more)

    old, fixed = seen(3, "27.0", 3), seen(1, "27.10", 3)
    assert outcome("open", old, fixed) == outcome("open", fixed, old) == "measured_miss"
    assert outcome("open", old, seen(1, "27.10", 1)) == "measured_hit"
    assert outcome("published", seen(1, "27.10", 1), row("M5", 4096, 2048, 3)) == "measured_hit"
    assert outcome("open", seen(1, "27.10", 9, kind="conv_int8")) == "predicted_hit"


def test_a_slow_stock_pair_brings_the_16_core_rule_to_an_ultra(tmp_path):
    table = {**TABLE, "rows": [row("M3 Ultra", 4096, 2048, 2)]}
    found = forecasts("3072x8192", "--table", write(tmp_path, table))["M3 Ultra"]
    assert (found["outcome"], found["cores"]) == ("predicted_hit", 16)


def test_a_padding_clears_every_layer_on_both_core_counts(table):
    layers = layers_of(check(DECODER, *table))
    pad, by_cin, by_cout = layers["down_proj"]["fixes"]
    assert (pad["dimension"], pad["from"], pad["to"]) == ("intermediate_size", 8192, 8320)
    assert {(entry["name"], entry["cout"], entry["cin"]) for entry in pad["layers"]} == {
        ("gate_proj", 8320, 2048), ("up_proj", 8320, 2048), ("gate_up_proj", 16640, 2048),
        ("down_proj", 2048, 8320)}
    assert [part["cin"] for part in by_cin["parts"]] == [2688, 2752, 2752]
    assert [part["cout"] for part in by_cout["parts"]] == [640, 704, 704]
    assert layers["q_proj"]["fixes"] == []


def test_attention_is_split_and_never_padded(table, tmp_path):
    wide = {**json.loads(DECODER.read_text()), "hidden_size": 4096, "head_dim": 128}
    fixes = layers_of(check(write(tmp_path, wide), *table))["q_proj"]["fixes"]
    assert [fix["fix"] for fix in fixes] == ["split_cin", "split_cout"]


def test_fail_on_hit_counts_optional_fusions_only_when_asked(table, tmp_path):
    config = write(tmp_path, {**json.loads(DECODER.read_text()), "intermediate_size": 6144})
    done = agent("check", config, "--fail-on-hit", *table)
    assert "no hit, unless layers are fused" in done.stdout
    agent("check", config, "--fail-on-hit", "--fused", *table, status=3)
    agent("check", DECODER, *table)
    assert check(DECODER, "--fail-on-hit", *table, status=3)["hit"]
    agent("check", DECODER, "--fail-on-hit", "--chip", "m1", *table)
    done = agent("check", DECODER, "--fail-on-hit", "--chip", "M1,M2", *table)
    assert "no known hit" in done.stdout


def test_the_published_results_decide(tmp_path):
    table = published_table(tmp_path)
    assert forecasts("4096x2048", *table)["M1 Max"]["outcome"] == "measured_hit"
    assert forecasts("4096x4096", *table)["M3 Ultra"]["outcome"] == "measured_miss"
    assert forecasts("8192x2048", *table)["M3 Ultra"]["lost_us"] > 0, "from a row with no times"


def test_the_built_in_table_is_that_of_the_results():
    assert forecasts("4096x2048") == forecasts("4096x2048", "--table", ROOT / "results/table.json")
    assert not check("--shape", "1x1")["simulated"]


def test_a_simulated_table_marks_the_output(tmp_path):
    table = "--table", write(tmp_path, {**TABLE, "simulated": True})
    assert check(DECODER, *table)["simulated"]
    assert agent("check", DECODER, *table).stdout.startswith("SIMULATED")


def test_the_table_can_come_from_a_url():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(TABLE).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/table.json"
        assert forecasts("4096x2048", "--table", url)["M4 Pro"]["lost_us"] == 400


@pytest.mark.parametrize("change, complaint", [
    ({"schema": "anefleet.compare/1"}, "anefleet.table/1"),
    ({"rows": None}, '"rows"'),
    ({"rows": [{"chip": "M1", "cout": -1}]}, '"cout"'),
])
def test_a_bad_table_is_refused(tmp_path, change, complaint):
    done = agent("check", DECODER, "--table", write(tmp_path, {**TABLE, **change}), status=1)
    assert complaint in done.stderr and not done.stdout


@pytest.mark.parametrize("words", [
    (), (DECODER, "--bits", "0"), (DECODER, "--shape", "1x1"), ("--shape", "4096"),
    ("--shape", "0x5"), ("--shape", "1x2x3"), ("--shape", "99999999999x1"),
    (DECODER, "--chip", "M1,Z80"), (DECODER, "--chip", ""), (DECODER, "--head-parts", "0"),
])
def test_wrong_usage(table, words):
    assert not agent("check", *words, *table, status=2).stdout


@faults.needs_injector
def test_each_allocation_may_fail(tmp_path):
    table = write(tmp_path, {**TABLE, "chips": TABLE["chips"][2:3], "rows": TABLE["rows"][1:2]})
    command = AGENT, "check", DECODER, "--table", table
    whole = run(*command).stdout
    for fault in faults.sweep(tmp_path, "alloc"):
        # These all fall inside cJSON's parse of families.json, so a few stand for the rest.
        if 50 < fault.number < 1600 and fault.number % 100:
            fault.mark.touch()
            continue
        done = run(*command, env=fault.env, status=None)
        assert (done.returncode, done.stdout) in [(0, whole), (1, "")], done.stderr


def measured(profile, *words, **options):
    done = on_virtual_mac(profile, "check", "--measure", "--json", *words, **options)
    report = validate(json.loads(done.stdout), "check")
    assert report["simulated"] and not saved_bundles()
    return [{arm["fix"]: arm for arm in shape["arms"]} for shape in report["measured"]["shapes"]]


@needs_linux
@pytest.mark.parametrize("profile, low, high", [("m4-pro", 2.5, 3.6), ("m5-max", 0.85, 1.15)])
def test_measure_times_the_original_against_each_fix(table, profile, low, high):
    (arms,) = measured(profile, "--shape", "4096x2048", *table)
    assert arms["pad"]["cin"] == 2080
    for fix in "pad", "split_cin", "split_cout":
        assert low < arms[fix]["speedup"]["value"] < high


@needs_linux
def test_measure_names_what_it_could_not_time(table):
    (arms,) = measured("m4-pro", "--shape", "4096x2048", *table,
                       mac=mac_faults("compile-refused:op=concat"))
    assert "compile" in arms["split_cout"]["error"]["message"] and arms["pad"]["speedup"]
    (arms,) = measured("m4-pro", "--shape", "262144x640", *table)
    assert arms[None]["error"]["code"] == "too_large"
    (arms,) = measured("m4-pro", "--shape", "4096x2048", *table, status=1,
                       mac=mac_faults("compile-refused"))
    assert not any(arm["speedup"] for arm in arms.values())


@needs_linux
@pytest.mark.parametrize("mac, reason", [
    (mac_faults("output-wrong"), "wrong_output"),
    (mac_faults("sleep"), "slept"),
    (("--slow", "50"), "host_dominated"),
    (("--set=timing.gbps=5000", "--set=timing.floor_us=1"), "implausible_bandwidth"),
])
def test_measure_believes_no_timings_that_a_run_would_not(table, mac, reason):
    (arms,) = measured("m4-pro", "--shape", "4096x2048", *table, mac=mac, status=1)
    assert {(arm["error"]["code"], arm["speedup"]) for arm in arms.values()} == {(reason, None)}


@needs_linux
@pytest.mark.parametrize("fault, words", [("output-wrong", "its output was wrong"),
                                          ("sleep", "the Mac slept meanwhile")])
def test_measure_keeps_its_released_reasons(table, fault, words):
    done = on_virtual_mac("m4-pro", "check", "--measure", "--shape", "4096x2048", *table,
                          mac=mac_faults(fault), status=1)
    assert f"no result: {words}\n" in done.stdout


@needs_linux
def test_measure_needs_a_mac(table):
    assert "Mac" in agent("check", DECODER, "--measure", *table, status=1).stderr
