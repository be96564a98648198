"""The profiler's lines and files, as a script written for the profiler reads them."""
import json
import statistics

import pytest

from support import bundles
from support.bundles import arm, result, scan
from support.programs import OUTSIDE_DATA, needs_outside_data, validate
from support.volunteer import hand_over

DUAL = [("16c_stock_1mib", 4096, (2016, 2048), 516, 524),
        ("32c_1mib_cin2048", 8192, (2016, 2048), 500, 805),
        ("32c_1mib_cin4096", 4096, (4032, 4096), 500, 525),
        ("32c_2mib_cin8192", 4096, (8128, 8192), 748, 1324),
        ("32c_2mib_cin4096", 8192, (4032, 4096), 742, 764)]
NO_FLAG = {"serialized": "--split-kernel-section=false"}


def dual():
    scans = [scan(off, on, cout, cins, name=name) for name, cout, cins, off, on in DUAL]
    return result(*scans, bundles.floor(), chip="M3 Ultra", method={"preset": "dual"})


def read(path):
    return validate(json.loads(path.read_text()), "profiler-output")


def lines(done, word):
    return [line.split()[1:] for line in done.stdout.splitlines()
            if line.startswith(f"DMA_NOTCH_{word} ")]


def json_after(text, mark):
    return json.JSONDecoder().raw_decode(text, text.index(mark) + len(mark) - 1)[0]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "deep" / "out"


def test_the_stock_lines_and_report(home, out):
    document = result(scan(200, 640), bundles.floor(), simulated=True)
    done = hand_over(home, document, "--out", out)
    assert done.stdout.startswith(
        f"DMA_NOTCH_RUN run_id={document['run_id']} simulated=true os=27.2.1/26B131 "
        "hw_model=Mac16,11 chip=M4 Pro\nDMA_NOTCH_COMPILE 2016 cout 4096 cores 16\n")
    [[status, ratio, name]] = lines(done, "RESULT")
    assert (status, name) == ("passed_kernel_dma_profile", "m3_class_notch")
    assert float(ratio) == pytest.approx(3.2, rel=0.002)

    report = read(out / "report.json")
    assert report["anefleet"] == {
        "run_id": document["run_id"], "chip": "M4 Pro", "os_version": "27.2.1",
        "os_build": "26B131", "simulated": True,
        "bundle_id": bundles.bundle_id((out / "run.anefleet.zst").read_bytes())}
    assert report["passed"] and report["ratio_2048_over_2016"] == pytest.approx(float(ratio))
    for point, measured, line in zip(report["points"], document["scans"][0]["arms"],
                                     lines(done, "TIME"), strict=True):
        samples = [ns / 1000 for one_round in measured["ns"] for ns in one_round]
        us = statistics.median(samples)
        assert point["eval_us_samples"] == samples
        assert [float(word) for word in line] == pytest.approx(
            [point["cin"], us, 2 * 4096 * point["cin"] / us / 1000])
        assert point["median_eval_us"] == pytest.approx(us)


def test_a_flat_chips_report_holds_no_other_macs_result(home, out):
    hand_over(home, result(scan(200, 203)), "--out", out)
    assert "reference" not in (out / "report.json").read_text()
    assert read(out / "report.json")["compiler"]["has_1mib_kernel_dma_split_flag"] is None


def test_the_pair_is_found_by_shape(home):
    three = scan(arms=[arm("point", 4096, 2080, 206)])
    three["arms"].reverse()
    assert lines(hand_over(home, result(three)), "RESULT")[0][2] == "m3_class_notch"


def test_shapes_that_are_no_pair_get_no_class(home, out):
    done = hand_over(home, result(scan(cins=(1000, 3000))), "--out", out)
    assert len(lines(done, "TIME")) == 2 and not lines(done, "RESULT")
    assert read(out / "report.json")["class_name"] is None


def test_an_invalid_pair_does_not_pass(home, out):
    done = hand_over(home, result(scan(58000, 640)), "--out", out)
    assert lines(done, "RESULT")[0][::2] == ["stopped_no_retry", "host_dominated_invalid"]
    assert lines(done, "SET_ASIDE") == [["host_dominated"]]
    assert not read(out / "report.json")["passed"]


def test_times_of_a_wrong_output_are_not_printed(home, out):
    document = result()
    document["scans"][0]["arms"][1]["check"] = "failed"
    assert not lines(hand_over(home, document, "--out", out, status=1), "TIME")
    assert "not the expected one" in read(out / "report.json")["error"]


def test_dual_has_a_summary_and_a_folder_for_each_scan(home, out):
    done = hand_over(home, dual(), "--out", out)
    summary = read(out / "summary.json")
    assert json_after(done.stdout, "DMA_NOTCH_SUMMARY [") == summary["scans"]
    assert [(s["name"], s["cores"], s["class_name"][:6]) for s in summary["scans"]] == list(zip(
        [name for name, *_ in DUAL], [16, 32, 32, 32, 32],
        ["no_not", "milder", "no_not", "milder", "no_not"]))
    assert summary["scans"][0]["set_aside"] == "off_lattice"
    for name, cout, *_ in DUAL:
        assert read(out / name / "report.json")["cout"] == cout


def test_dual_with_a_failed_scan_exits_1_and_keeps_the_rest(home, out):
    document = dual()
    document["scans"][2] = {"name": DUAL[2][0], "status": "failed", "error": {"step": "load"}}
    done = hand_over(home, document, "--out", out, status=1)
    assert len(lines(done, "RESULT")) == 4 and "Verdict: affected, mildly" in done.stdout
    assert set(read(out / "summary.json")["scans"][2]) == {"name", "error"}


def test_a_failed_floor_fails_nothing(home):
    hand_over(home, result(scan(), {"name": "floor", "status": "failed", "error": {"step": "x"}}))


def test_a_run_that_fails_before_any_scan_leaves_a_report(home, out):
    hand_over(home, {**result(error={"step": "open"}), "scans": []}, "--out", out, status=1)
    assert read(out / "report.json")["status"] == "stopped_no_retry"


def test_a_scans_name_never_becomes_a_path(home, out):
    hand_over(home, result(scan(name="../up"), method={"preset": "dual"}), "--out", out)
    assert [path.name for path in out.parent.iterdir()] == ["out"]


@pytest.mark.parametrize("anec, status, flag", [(NO_FLAG, "probed", False),
                                                ({"serialized": None}, "probe_failed", None)])
def test_the_probe_is_printed_and_saved(home, out, anec, status, flag):
    done = hand_over(home, result(anec=anec), "--probe-anec", "--out", out)
    probe = read(out / "anec_probe" / "probe.json")
    assert (probe["status"], probe["has_1mib_kernel_dma_split_flag"]) == (status, flag)
    assert json_after(done.stdout, "\n{") == probe


def test_out_may_exist_but_is_never_overwritten(home, out):
    out.mkdir(parents=True)
    hand_over(home, None, "--out", out)
    before = (out / "run.anefleet.zst").read_bytes()
    assert "another folder" in hand_over(home, None, "--out", out, status=1).stderr
    assert (out / "run.anefleet.zst").read_bytes() == before


def member_paths(value, path=""):
    if isinstance(value, list):
        return set().union(*(member_paths(item, path) for item in value))
    if isinstance(value, dict):
        return {path}.union(*(member_paths(item, f"{path}/{name}") for name, item in value.items()))
    return {path}


@needs_outside_data
@pytest.mark.parametrize("case, name, document", [("02_m4pro_stock", "report.json", result()),
                                                  ("07_m3ultra_dual", "summary.json", dual())])
def test_only_canned_members_of_the_profilers_own_files_are_missing(home, out, case, name,
                                                                    document):
    hand_over(home, document, "--out", out)
    theirs = json.loads((OUTSIDE_DATA / "legacy" / case / "results" / name).read_text())
    missing = member_paths(theirs) - member_paths(read(out / name))
    assert all(path.startswith(("/reference_", "/compiler/")) for path in missing)
