"""Pairs, votes and headlines, from bundles with invented figures."""
import csv
import io
import json
import statistics

import pytest
from pytest import approx

from support.bundles import arm, result, scan
from support.programs import OUTSIDE_DATA, ROOT, aggregator, needs_outside_data, report, validate

RESULTS = ROOT / "results"
NOTCH, MILDER, FLAT = "m3_class_notch", "milder_1mib_slowdown", "no_notch"


def headline(*paths, chip="M4 Pro"):
    return next(entry for entry in report("table", *paths)["chips"] if entry["chip"] == chip)


def reasons(pile):
    return sorted(entry["reason"] for entry in report("table", pile.path)["set_aside"])


def review(pile, key):
    aggregator("moderate", "--log", pile.path / "moderation.jsonl", "review", key.text)


def with_ratios(ratios):
    made = scan(rounds=len(ratios))
    made["arms"][1]["ns"] = [[round(200000 * ratio)] * 12 for ratio in ratios]
    return made


def dual(*ratios):
    """The Ultra's scans; None leaves one out."""
    shapes = [(4096, (2016, 2048)), (8192, (2016, 2048)), (4096, (8128, 8192))]
    return result(*[scan(500, 500 * ratio, cout, cins)
                    for ratio, (cout, cins) in zip(ratios, shapes) if ratio], chip="M3 Ultra")


def test_the_published_figures_give_the_published_classes():
    validate(json.loads((RESULTS / "published.json").read_text()), "published")
    table = report("table", RESULTS / "published.json")
    assert {entry["chip"]: entry["class"] for entry in table["chips"]} == {
        "M1": FLAT, "M1 Max": NOTCH, "M3": NOTCH, "M3 Ultra": MILDER, "M4 Pro": NOTCH,
        "M5": NOTCH, "M5 Max": FLAT}
    assert [build["chip"] for build in table["builds"] if build["anec"] == "none_found"] == [
        "M1", "M1 Max", "M3 Ultra", "M4 Pro", "M5", "M5 Max"]


@needs_outside_data
def test_each_published_row_keeps_its_printed_figures():
    def figure(text):
        return None if text == "-" else float(text)

    with open(OUTSIDE_DATA / "published" / "dma-notch-gist-table.tsv") as file:
        printed = [(row["chip"], *map(figure, list(row.values())[2:10]))
                   for row in csv.DictReader(file, delimiter="\t")]
    names = "chip cout cin_off cin_on off_us on_us off_gbps on_gbps ratio".split()
    rows = report("table", RESULTS / "published.json")["rows"]
    assert len(rows) == len(printed)
    assert {tuple(row[name] for name in names) for row in rows} == set(printed)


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


def spoiled(**changes):
    made = scan()
    made["arms"][1].update(changes)
    return result(made)


@pytest.mark.parametrize("reason, document", [
    ("wrong_output", spoiled(check="failed")),
    ("wrong_output", spoiled(rms_error=0.11)),
    ("slept", result(scan(conditions={"slept": True}))),
    ("host_dominated", result(scan(5000, 640))),
    ("implausible_bandwidth", result(scan(29, 90))),
    ("implausible_bandwidth", result(scan(0, 0), chip="M99")),
    ("implausible_ratio", result(scan(640, 440))),
    ("noisy", result(with_ratios([1.0] * 6 + [1.6] * 6))),
    ("no_pair", result(scan(cins=(2032, 2048)))),
    ("no_pair", result(scan(cins=(1920, 2048)))),
    ("no_pair", spoiled(kind="conv_from_the_future")),
    ("off_lattice", dual(1.0)),
    ("failed", result({"name": "s", "status": "failed", "error": {"step": "load"}})),
    ("chip_mismatch", result(host={"hw_model": "Mac13,2"})),
    ("virtual_machine", result(host={"brand": "Apple M4 Pro (Virtual)"})),
    ("unknown_chip", result(host={"brand": None, "hw_model": None})),
    ("predates_build", result(os="27.0.1/26A434", started="2026-08-28T23:00:00Z")),
])
def test_what_cannot_vote_is_listed_with_its_reason(reason, document, pile):
    name = pile.add(document)
    table = report("table", pile.path)
    assert [(entry["input"], entry["reason"]) for entry in table["set_aside"]] == [(name, reason)]
    assert table["rows"] == [] and all(entry["class"] is None for entry in table["chips"])


@pytest.mark.parametrize("expected, document", [
    (NOTCH, result(with_ratios([1.4] * 3 + [2.5] * 9))),
    (FLAT, result(with_ratios([1.2] * 8 + [1.4] * 4))),
    (NOTCH, result(os="27.0.1/26A434", started="2026-08-29T00:00:00Z")),
    (NOTCH, result(chip="M99 Max", os="40.1/39B7")),
    (MILDER, dual(1.5)),
    (MILDER, dual(1.0, 1.6, 1.8)),
    (FLAT, dual(1.0, 1.0, 1.0)),
    (None, dual(1.0, 1.0)),
    (None, result(scan(2000, 9000, 14336, (4064, 4096)))),
])
def test_a_chips_class(expected, document, pile):
    pile.add(document)
    table = report("table", pile.path)
    assert (table["chips"][0]["class"], table["set_aside"]) == (expected, [])


def test_a_partial_dual_run_gives_way_to_a_whole_one(pile):
    pile.add(dual(1.0, 3.0))
    pile.add(dual(1.0, 1.6, 1.8))
    ultra = headline(pile.path, chip="M3 Ultra")
    assert (ultra["machines"], ultra["ratio"]) == (1, approx(1.8, abs=0.01))


def test_a_machine_has_one_vote_however_often_it_runs(pile):
    eager = pile.key()
    for on_us in (200, 210, 220, 230, 240):
        pile.add(result(scan(200, on_us)), eager)
    pile.add(result(scan(200, 600)))
    pile.add(result(scan(200, 640)))
    row, = report("table", pile.path)["rows"]
    assert (row["machines"], row["runs"]) == (3, 7)
    assert (row["ratio"], row["min"]) == approx((3.0, 1.1), abs=0.01)


def test_unlike_runs_never_share_a_row(pile):
    int8 = [arm("a", 4096, cin, 300, kind="conv_int8") for cin in (4032, 4096)]
    for document in (result(), result(scan(route="in_memory")), result(scan(dialect="ios16")),
                     result(method={"protocol": 2}), result(method={"scheduled": True}),
                     result(os="27.2.1/26B7131"), result({**scan(), "arms": int8})):
        pile.add(document)
    assert [row["machines"] for row in report("table", pile.path)["rows"]] == [1] * 7
    assert headline(pile.path)["machines"] == 6


def test_of_two_bundles_of_one_run_the_smaller_id_counts(pile):
    key, first = pile.key(), result(scan(200, 600))
    ratios = {pile.add(first, key): 3.0, pile.add({**first, "scans": [scan(200, 800)]}, key): 4.0}
    row, = report("table", pile.path)["rows"]
    assert (row["runs"], row["ratio"]) == (1, approx(ratios[min(ratios)], abs=0.01))


def test_copied_samples_count_once_and_a_reviewed_key_keeps_them(pile):
    original, keys = result(), {}
    for _ in range(3):
        key = pile.key()
        original["scans"][0]["arms"][0]["ns"].reverse()
        keys[pile.add(original, key)] = key

    def listed():
        return {entry["input"] for entry in report("table", pile.path)["set_aside"]}

    assert reasons(pile) == ["copied_samples"] * 2 and listed() == set(keys) - {min(keys)}
    review(pile, keys[max(keys)])
    assert listed() == set(keys) - {max(keys)}


def test_who_leads_a_headline(pile):
    def summary():
        entry = headline(pile.path, RESULTS / "published.json")
        return entry["source"], entry["class"], entry["disputed"] and entry["other"]["source"]

    pile.add(result(scan(200, 300)))
    assert summary() == ("open", MILDER, False)
    pile.add(result(scan(200, 202)))
    assert summary() == ("published", NOTCH, "open")
    pile.add(result(scan(200, 202)))
    assert summary() == ("open", FLAT, "published")
    key = pile.key()
    pile.add(result(), key)
    review(pile, key)
    assert summary() == ("reviewed", NOTCH, "open")


def test_the_newest_version_with_three_machines_leads(pile):
    keys = [pile.key() for _ in range(3)]
    for key in keys[:2]:
        pile.add(result(os="26.6.2/25G83"), key)
    pile.add(result(scan(200, 202)), keys[0])
    assert headline(pile.path)["ratio"] == approx((3.2 + 1.01) / 2, abs=0.01)
    pile.add(result(os="26.6.2/25G83"), keys[2])
    pile.add(result(scan(200, 202)), keys[1])
    assert (headline(pile.path)["os_version"], headline(pile.path)["class"]) == ("26.6.2", NOTCH)
    pile.add(result(scan(200, 202)), keys[2])
    assert (headline(pile.path)["os_version"], headline(pile.path)["class"]) == ("27.2.1", FLAT)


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
    assert "ann" not in json.dumps(table["set_aside"])
    text = aggregator("table", "--by-os", pile.path).stdout
    assert "notch 3.20 (1 open)  no verdict" in text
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
