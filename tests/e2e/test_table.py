"""What `table` prints, from invented bundles. tests/unit/ has the rules case by case."""
import csv
import io
import json
import statistics
from collections import Counter

import pytest
from pytest import approx

from support.bundles import arm, result, scan
from support.programs import OUTSIDE_DATA, ROOT, aggregator, needs_outside_data, report, validate

RESULTS = ROOT / "results"
NOTCH, MILDER, FLAT = "m3_class_notch", "milder_1mib_slowdown", "no_notch"


def headline(*paths, chip="M4 Pro"):
    return next(entry for entry in report("table", *paths)["chips"] if entry["chip"] == chip)


def midway(first, second):
    return approx((first + second) / 2, abs=0.0006)


def test_the_published_figures_give_the_published_classes():
    validate(json.loads((RESULTS / "published.json").read_text()), "published")
    table = report("table", RESULTS / "published.json")
    assert {entry["chip"]: (entry["class"], entry["ratio"], entry["machines"])
            for entry in table["chips"]} == {
        "M1": (FLAT, 0.95, 1), "M1 Max": (NOTCH, 3.02, 1), "M3": (NOTCH, midway(2.63, 2.36), 2),
        "M3 Ultra": (MILDER, 1.77, 1), "M4": (MILDER, midway(1.74, 1.84), 2),
        "M4 Pro": (NOTCH, 3.22, 1), "M5": (NOTCH, midway(2.09, 2.22), 2),
        "M5 Max": (FLAT, 1.01, 1)}
    assert [build["chip"] for build in table["builds"] if build["anec"] == "none_found"] == [
        "M1", "M1 Max", "M3 Ultra", "M4 Pro", "M5", "M5 Max"]


def test_each_published_pair_with_a_ratio_is_a_row():
    names = "cout cin_off cin_on off_us on_us ratio".split()
    runs = json.loads((RESULTS / "published.json").read_text())["runs"]
    rows = report("table", RESULTS / "published.json")["rows"]
    assert Counter((row["chip"], *map(row.get, names)) for row in rows) == Counter(
        (run["chip"], *map(pair.get, names))
        for run in runs for pair in run["pairs"] if pair["ratio"])


@needs_outside_data
def test_each_row_of_the_gists_table_keeps_its_printed_figures():
    def figure(text):
        return None if text == "-" else float(text)

    with open(OUTSIDE_DATA / "published" / "dma-notch-gist-table.tsv") as file:
        printed = [(row["chip"], *map(figure, list(row.values())[2:10]))
                   for row in csv.DictReader(file, delimiter="\t")]
    names = "chip cout cin_off cin_on off_us on_us off_gbps on_gbps ratio".split()
    rows = report("table", RESULTS / "published.json")["rows"]
    assert printed and set(printed) <= {tuple(row[name] for name in names) for row in rows}


def test_a_row_agrees_with_an_independent_computation(pile):
    control, probe = arm("x", 4096, 2016, 300, noise=0.1), arm("y", 4096, 2048, 800, noise=0.1)
    pile.add(result({**scan(), "arms": [probe, arm("control", 4096, 2080, 999), control]}))
    ratios = sorted(statistics.median(on) / statistics.median(off)
                    for off, on in zip(control["ns"], probe["ns"]))
    on_ns = statistics.median(sum(probe["ns"], []))
    row, = report("table", pile.path)["rows"]
    assert (row["cin_off"], row["cin_on"]) == (2016, 2048)
    assert [row["ratio"], row["low"], row["high"]] == approx(
        [statistics.median(ratios), ratios[2], ratios[9]], abs=0.0006)
    assert row["on_gbps"] == approx(2 * 4096 * 2048 / on_ns, abs=0.06)


def test_a_machine_has_one_vote_however_often_it_runs(pile):
    eager = pile.key()
    for on_us in (200, 210, 220, 230, 240):
        pile.add(result(scan(200, on_us)), eager)
    pile.add(result(scan(200, 600)))
    pile.add(result(scan(200, 640)))
    row, = report("table", pile.path)["rows"]
    assert (row["machines"], row["runs"]) == (3, 7)
    assert (row["ratio"], row["min"]) == approx((3.0, 1.1), abs=0.01)


def test_what_cannot_vote_is_listed_by_its_id(pile):
    listed = {pile.add(result(scan(conditions={"slept": True}))): "slept",
              pile.add(result(host={"hw_model": "Mac13,2"})): "chip_mismatch",
              pile.add(result(scan(500, 500), chip="M3 Ultra")): "off_lattice"}
    table = report("table", pile.path)
    assert {entry["input"]: entry["reason"] for entry in table["set_aside"]} == listed
    assert table["rows"] == [] and all(entry["class"] is None for entry in table["chips"])


def test_who_leads_a_headline(pile):
    def summary():
        entry = headline(pile.path, RESULTS / "published.json")
        return entry["source"], entry["class"], entry["disputed"] and entry["other"]["source"]

    pile.add(result(scan(200, 300)))
    assert summary() == ("open", MILDER, False)
    pile.add(result(scan(200, 202)))
    assert summary() == ("published", NOTCH, "open")
    pile.add(result(scan(200, 202)))
    assert summary() == ("published", NOTCH, "open")  # an opposed vote is no part of a quorum
    pile.add(result(scan(200, 202)))
    assert summary() == ("open", FLAT, "open")
    key = pile.key()
    pile.add(result(), key)
    aggregator("moderate", "--log", pile.path / "moderation.jsonl", "review", key.text)
    assert summary() == ("reviewed", NOTCH, "open")


def test_sweeps_fixes_and_refusals_are_tabulated(pile):
    def us(cin):
        return (200 + 400 * max(0, 1 - abs(cin - 2048) * 8 / 192)) * cin / 2016

    points = [arm("point", 4096, cin, us(cin)) for cin in (2024, 2032, 2040, 2056, 2064, 2080)]
    fixes = [arm("fix", 4096, 2048, 210, kind="conv_fp16_split_cin"), arm("fix", 4096, 2080, 600)]
    refused = [{"role": "fix", "cout": 4096, "cin": 2048, "kind": "conv_fp16_split_cout"}]
    pile.add(result(scan(200, us(2048), arms=points)))
    pile.add(result(scan(200, 630, arms=fixes, refused=refused)))
    table = report("table", pile.path)
    window, = table["windows"]
    assert (window["depth"], window["width_lines"]) == approx((3, 192), rel=0.02)
    assert {fix["fix"]: (round(fix["speedup"], 1), fix["works"]) for fix in table["fixes"]} == {
        "pad": (approx(1.05, abs=0.06), False), "split_cin": (3.0, True)}
    assert [row["kind"] for row in table["refused"]] == ["conv_fp16_split_cout"]


def test_by_os_shows_failures_and_how_the_compilers_options_changed(pile):
    failed = {"name": "s", "status": "failed", "error": {"step": "load", "text": "at /Users/ann/x"}}
    pile.add(result(os="27.0.1/26A434", anec={"serialized": "--a --b"}))
    pile.add(result(failed, anec={"serialized": "--a --split-kernel-dma"}))
    table = report("table", pile.path)
    assert [(b["os_build"], b["failed_runs"], b["anec"]) for b in table["builds"]] == [
        ("26A434", 0, "none_found"), ("26B131", 1, "flag_found")]
    assert "/Users/ann" not in json.dumps(table["set_aside"])
    text = aggregator("table", "--by-os", pile.path).stdout
    assert "notch 3.20 (1 open)  failed" in text
    assert "added --split-kernel-dma; removed --b" in text


def test_a_submitters_text_stays_text(pile):
    pile.add(result(chip='=1+1,"<b>|[x](http://e)\x1b[2J\n\u202e'))

    def printed(form):
        return aggregator("table", pile.path, "--format", form).stdout

    assert not {"\x1b", "\u202e"} & set(printed("text") + printed("md") + printed("json"))
    assert '| =1+1,"&#60;b&#62;\\|\\[x\\](http&#58;//e)?\\[2J ? |' in printed("md")
    row, = csv.DictReader(io.StringIO(printed("csv")))
    assert row["chip"] == "'=1+1,\"<b>|[x](http://e)?[2J ?" and row["cout"] == "4096"


@pytest.mark.parametrize("words, status, message", [
    ("table", 2, "give a PATH"),
    ("table results --format xml", 2, "text|md|csv|json"),
    ("table results --os 16.0", 2, "real macOS version"),
    ("table no-such-folder", 1, "no-such-folder"),
    ("table --db no-such.db", 1, "no-such.db"),
    ("compare results --from 27.0", 2, "go together"),
    ("compare results --f x", 2, "ambiguous"),
    ("tabel", 2, "no command"),
])
def test_wrong_use_is_explained(words, status, message):
    assert message in aggregator(*words.split(), status=status, cwd=ROOT).stderr
