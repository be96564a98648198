"""Files that the profiler's own code wrote from invented timings, and one real log. They are not
ours to publish, so these tests run only where that data lies beside the checkout."""
import pytest

from support.programs import OUTSIDE_DATA, aggregator, needs_outside_data, report

pytestmark = needs_outside_data

CASES = OUTSIDE_DATA / "legacy"
NOTCH, MILDER, FLAT = "m3_class_notch", "milder_1mib_slowdown", "no_notch"
STOCK = (4096, 2048)

# The chip, its macOS and its class, then the control's and the probe's us and GB/s, and the ratio.
SINGLE = {
    "01": ("M1 Max", "15.6.1", NOTCH, 458, 1381, 36.1, 12.1, 3.02),
    "02": ("M4 Pro", "15.6.1", NOTCH, 201.5, 649, 82.0, 25.9, 3.22),
    "03": ("M5", "26.0", NOTCH, 356, 746, 46.4, 22.5, 2.10),
    "04": ("M1", "15.6.1", FLAT, 520, 493, 31.8, 34.0, 0.95),
    "05": ("M5 Max", "26.0", FLAT, 189, 190, 87.4, 88.3, 1.01),
    "12": ("M4 Pro", "15.6.1", NOTCH, 201.5, 649, 82.0, 25.9, 3.22),
    "14": ("M4 Pro", "15.6.1", NOTCH, 201.5, 649, 82.0, 25.9, 3.22),
    "15": ("M4 Pro", "15.6.1", NOTCH, 201.5, 649, 82.0, 25.9, 3.22),
    "18": ("M1 Max", None, NOTCH, 458, 1381, 36.1, 12.1, 3.02),
}
SET_ASIDE = {
    "08": ("off_lattice", "--preset dual"),
    "09": ("failed", "Program Inference error"),
    "11": ("host_dominated", ""),
    "16": ("no_measurement", ""),
    "21": ("failed", "Program Inference error"),
    "22": ("failed", "stopped before it had finished"),
    "30": ("noisy", ""),
    "35": ("failed", "timed out after 120 seconds"),
}


def case(number):
    folder, = CASES.glob(f"{number}_*")
    return folder


def table_of(*numbers):
    return report("table", *map(case, numbers))


def classes(table):
    return {chip["chip"]: chip["class"] for chip in table["chips"]}


def reasons(table):
    return sorted(aside["reason"] for aside in table["set_aside"])


def ratios(table):
    return {(row["cout"], row["cin_on"]): round(row["ratio"], 2) for row in table["rows"]}


def speeds(row):
    return round(row["off_gbps"], 1), round(row["on_gbps"], 1)


@pytest.mark.parametrize("number", SINGLE)
def test_a_single_scan_gives_one_row(number):
    table = table_of(number)
    row, = table["rows"]
    assert (row["chip"], row["os_version"], row["class"], row["off_us"], row["on_us"],
            *speeds(row), pytest.approx(row["ratio"], abs=0.006)) == SINGLE[number]
    assert (row["cin_off"], row["runs"], table["chips"][0]["ane_cores"]) == (2016, 1, 16)
    assert (classes(table), reasons(table)) == ({row["chip"]: row["class"]}, [])


@pytest.mark.parametrize("number", SET_ASIDE)
def test_a_run_with_no_verdict_is_listed_once(number):
    table = table_of(number)
    aside, = table["set_aside"]
    assert aside["reason"] == SET_ASIDE[number][0] and SET_ASIDE[number][1] in aside["detail"]
    assert table["rows"] == [] and not any(classes(table).values())


def test_a_dual_run_on_16_cores_is_flat_and_pools_with_stock():
    table = table_of("06")
    assert [(row["class"], row["runs"]) for row in table["rows"]] == [(FLAT, 1)] * 5
    assert [(chip["ane_cores"], chip["machines"]) for chip in table["chips"]] == [(16, 1)]
    runs = {(row["cout"], row["cin_on"]): row["runs"] for row in table_of("05", "06")["rows"]}
    assert runs[STOCK] == 2


def test_the_ultra_is_milder_and_its_stock_scan_is_no_evidence():
    table = table_of("07")
    assert ratios(table) == {(8192, 2048): 1.61, (4096, 8192): 1.77, (4096, 4096): 1.05,
                             (8192, 4096): 1.03}
    assert (classes(table), reasons(table)) == ({"M3 Ultra": MILDER}, [])
    assert table["chips"][0]["machines"] == 1


def test_a_partial_dual_run_keeps_its_other_scans():
    table = table_of("10")
    assert ratios(table) == {(8192, 2048): 1.61, (4096, 4096): 1.05, (8192, 4096): 1.03}
    assert (classes(table), reasons(table)) == ({"M3 Ultra": MILDER}, ["failed"])
    assert round(table["chips"][0]["ratio"], 2) == 1.61


def test_the_probe_has_a_chip_and_no_timing():
    table = table_of("17")
    build, = table["builds"]
    assert (build["chip"], build["anec"]) == ("M4 Pro", "none_found")
    assert (table["rows"], reasons(table)) == ([], [])


def test_a_rosetta_run_is_in_no_comparison():
    assert report("compare", case("01"), case("18"))["cells"] == []
    assert [note["reason"] for note in table_of("18")["notes"]] == ["translated"]


def test_a_big_shape_is_a_real_notch():
    table = table_of("23")
    row, = table["rows"]
    assert ratios(table) == {(14336, 4096): 2.99}
    assert (row["class"], speeds(row)) == (NOTCH, (36.1, 12.1))
    note, = table["notes"]
    assert "host_dominated_invalid" in note["detail"]


def test_the_ordinary_cases_need_no_note():
    assert table_of(*(f"0{number}" for number in range(1, 9)))["notes"] == []


def test_noise_does_not_overturn_a_clean_run():
    assert classes(table_of("04", "30")) == {"M1": FLAT}


def test_an_update_that_changes_nothing_and_one_that_fixes_it():
    cells = report("compare", *map(case, ("02", "31", "32")))["cells"]
    assert [(cell["from"], cell["to"], cell["change"], cell["evidence"]) for cell in cells] == [
        ("15.6.1", "27.1", "unchanged", "unpaired"), ("27.1", "27.2", "fixed", "unpaired")]
    assert ratios(table_of("31")) == {STOCK: 3.21}


def test_the_first_eight_give_the_published_verdicts():
    table = table_of(*(f"0{number}" for number in range(1, 9)))
    assert classes(table) == {"M1 Max": NOTCH, "M4 Pro": NOTCH, "M5": NOTCH, "M3 Ultra": MILDER,
                              "M1": FLAT, "M5 Max": FLAT}
    assert reasons(table) == ["off_lattice"]


def test_all_together_each_case_keeps_its_outcome():
    table = report("table", CASES)
    assert reasons(table) == sorted([reason for reason, _ in SET_ASIDE.values()] + ["failed"])
    assert classes(table)["M1"] == FLAT and classes(table)["M3 Ultra"] == MILDER


def test_files_given_one_by_one_make_the_same_table(tmp_path):
    files = [*CASES.rglob("*.log"), *CASES.rglob("report.json"), *CASES.rglob("summary.json")]
    for path in sorted(files, reverse=True):
        aggregator("ingest", "--db", tmp_path / "db", path)
    assert report("table", "--db", tmp_path / "db") == report("table", *files)
    assert report("table", *files) == report("table", CASES)


@pytest.mark.parametrize("name", ["text", "md", "csv", "json"])
def test_no_path_reaches_an_output(name):
    printed = aggregator("table", CASES, "--format", name).stdout
    assert "/Users" not in printed and "volunteer/" not in printed and "[4243" not in printed


def test_the_one_real_log():
    table = report("table", "--chip", "M3", OUTSIDE_DATA / "published" / "dma-notch-m3-air.log")
    assert (classes(table), ratios(table)) == ({"M3": NOTCH}, {STOCK: 2.36})
    assert table["rows"][0]["os_version"] is None
