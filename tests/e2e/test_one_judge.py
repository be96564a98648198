"""`show`, `table` and the site say the same of a run, and `table` and the site of a chip."""
import csv
import json
import random
import re
import statistics

import pytest

from support import generated, showcase
from support.bundles import arm, result, scan
from support.load import QuickKey
from support.measuring import measure
from support.pages import ANSWERS, Page
from support.programs import ROOT, agent, aggregator, needs_linux, report, validate

LABELS = {"no_notch": "flat", "milder_1mib_slowdown": "milder", "m3_class_notch": "notch",
          None: "no verdict"}
CHIPS = ["M1", "M4 Pro", "M3 Ultra"]

# These two say that nothing was wrong, but too little was timed. The table lists such a run only
# if it has nothing else to give.
TOO_LITTLE = {"no_lattice_pair", "off_lattice"}


def show(pile, bundle, *words):
    return agent("show", pile.path / f"{bundle}.anefleet.zst", *words).stdout


def verdict_of(pile, bundle):
    return validate(json.loads(show(pile, bundle, "--json")), "verdict")


def write_site(pile, *words):
    aggregator("site", "--out", pile.path.parent / "site", pile.path, *words)
    return pile.path.parent / "site"


def assert_figure(text, pattern, label, ratio):
    """`pattern` has {} where the text must have that label, and then that ratio if there is one."""
    found = re.search(pattern.format(label + (r" (\S+)×" if ratio else "")), text)
    assert found, (pattern, label, text)
    assert not ratio or float(found[1]) == pytest.approx(ratio, abs=0.0056)


def is_split(ratios):
    low, high = statistics.median_low(ratios), statistics.median_high(ratios)
    return low < 1.3 <= high and low < 0.92 * high


def label_of(headline):
    """Of a chip in JSON, or of a line of the CSV."""
    return "split" if headline["split_low"] else LABELS[headline["class"] or None]


def badges(page):
    return re.findall(r"<span class='badge \w+'>([^<]*)", page.source)


def answer(page):
    return re.search(r"<span class='answer \w+'>([^<]*)", page.source)[1]


def fix_rows(fixes, cout, cin):
    return sorted((fix["fix"], fix["parts"], fix["width"], fix[cout], fix[cin]) for fix in fixes)


def assert_table_agrees(shown, table, bundle):
    def own(name):
        return [row for row in table[name] if row["os_version"] == shown["os_version"]]

    reasons = {entry["reason"] for entry in table["set_aside"] if entry["input"] == bundle}
    if shown["set_aside"]:
        assert reasons == {shown["reason"]} and not own("versions") and not own("rows")
        assert all(part["set_aside"] for part in shown["pairs"] + shown["fixes"])
        return
    (headline,) = own("versions")
    assert headline["class"] == shown["class"]
    assert headline["ratio"] == pytest.approx(shown["ratio"], abs=0.0006)
    objections = {part["set_aside"] for part in shown["pairs"] + shown["fixes"]} - {None}
    assert objections - TOO_LITTLE == reasons - TOO_LITTLE - {"failed", "no_pair"}
    if shown["reason"] not in TOO_LITTLE | {None}:
        assert {"run_failed": "failed"}.get(shown["reason"], shown["reason"]) in reasons
    counted = [fix for fix in shown["fixes"] if not fix["set_aside"]]
    assert set(fix_rows(counted, "cout", "cin")) == set(
        fix_rows(own("fixes"), "cout_off", "cin_off"))
    assert bool(shown["refused"]) == bool(own("refused"))


def assert_site_agrees(shown, site, bundle):
    page, label = Page(site / "runs" / f"{bundle}.html"), LABELS[shown["class"]]
    assert answer(page) == ANSWERS[label]
    assert_figure(Page(site / "lists" / "runs-1.html").text,
                  bundle[:12] + r" (?:(?!flat|milder|notch|no verdict).)*{}", label, shown["ratio"])
    if shown["ratio"]:
        assert_figure(page.text, "{}", "Ratio", shown["ratio"])
        assert "does not count" not in page.text
    else:
        assert shown["reason"] in page.text and shown["detail"][1:] in page.text
        assert "Among its chip" not in page.text
    if shown["set_aside"]:
        assert set(badges(page)) <= {"no verdict"}


def test_all_three_say_the_same_of_each_run(pile):
    """Each run has a macOS version to itself, so the table's verdict on that is the run's."""
    rng = random.Random(1)
    bundles = [pile.add(generated.run(rng, rng.choice(CHIPS), f"30.{i}/29A{100 + i}", 0.7),
                        QuickKey()) for i in range(100)]
    table, site, seen = report("table", pile.path), write_site(pile), set()
    for bundle in bundles:
        shown = verdict_of(pile, bundle)
        assert_table_agrees(shown, table, bundle)
        assert_site_agrees(shown, site, bundle)
        seen.add(shown["class"] or shown["reason"])
    assert seen >= {*LABELS, *TOO_LITTLE, "run_failed", "chip_mismatch", "noisy", "slept"} - {None}
    assert len(seen) >= 15, seen


def tiles(site):
    """What macos.html says, by chip and version."""
    head, *rows = Page(site / "macos.html").source.split("<table class='matrix'>")[1].split(
        "</table>")[0].split("<tr>")[1:]
    versions = [Page(cell).text.replace("Not recorded", "")
                for cell in head.split("<th scope='col'>")[2:]]
    return {(Page(name).text, version): Page("<td" + cell).text
            for name, *cells in (row.split("<td") for row in rows)
            for version, cell in zip(versions, cells)}


@pytest.mark.parametrize("seed", range(6))
def test_the_table_and_the_site_say_the_same_of_each_chip(seed, pile):
    rng, keys, runs = random.Random(seed), [QuickKey() for _ in range(7)], {}
    for _ in range(36):
        chip, key = rng.choice(CHIPS), rng.choice(keys)
        os = rng.choice(["27.0.1/26A434", "27.2.1/26B131", "/"])
        runs[pile.add(generated.run(rng, chip, os), key)] = key
    reviewed = keys[:seed % 3]
    showcase.write_log(pile, *({"action": "review", "key": key.text} for key in reviewed))
    table, site = report("table", pile.path), write_site(pile)
    front = Page(re.sub("<small class='dispute'>.*?</small>", "",
                        (site / "index.html").read_text())).text

    for chip in table["chips"]:
        label, slug = label_of(chip), chip["chip"].lower().replace(" ", "-")
        assert_figure(front, chip["chip"] + " {}", label, chip["ratio"])
        assert answer(Page(site / "chips" / f"{slug}.html")) == ANSWERS[label]

    votes = {}
    for bundle, key in runs.items():
        shown = verdict_of(pile, bundle)
        if shown["ratio"]:
            cell = shown["chip"], shown["os_version"] or "", key in reviewed
            votes.setdefault(cell, {}).setdefault(key, []).append(shown["ratio"])

    by_os = aggregator("table", "--by-os", "--format", "csv", pile.path).stdout
    drawn = tiles(site)
    for line in csv.DictReader(by_os.splitlines()):
        cell, ratio = (line["chip"], line["os_version"]), float(line["ratio"] or 0)
        assert_figure(drawn[cell].replace("every run failed", "no verdict"), "^{}", label_of(line),
                      ratio)
        assert not ratio or f"{line['machines']} {line['source']}" in drawn[cell]
        # On 32 cores a machine's pairs may come from several runs, so this holds only on 16.
        if ratio and "Ultra" not in line["chip"]:
            machines = votes[(*cell, line["source"] == "reviewed")].values()
            heard = [statistics.median(own) for own in machines if not is_split(own)]
            assert ratio == pytest.approx(statistics.median(heard), abs=0.0006)


@needs_linux
def test_each_fix_has_its_own_row_and_its_own_words(pile, home, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps({
        "schema": "anefleet.preset/1", "name": "mine", "scans": [{
            "name": "s", "cout": 4096, "arms": [
                {"role": "control", "cin": 4032}, {"role": "probe", "cin": 4096},
                {"role": "fix", "cin": 4096, "kind": "conv_fp16_split_cout", "parts": 2},
                {"role": "fix", "cin": 4096, "kind": "conv_fp16_split_cout", "parts": 3},
                {"role": "fix", "cin": 4096, "cout": 4160}]}]}))
    _, done = measure("m4-pro", "--preset", tmp_path / "p.json", "--rounds", 2, "--timed", 2)
    bundle = pile.put(next(home.glob("kept/*")).read_bytes())
    fixes = report("table", pile.path, "--allow-simulated")["fixes"]
    assert [(fix["fix"], fix["parts"], fix["cout"], fix["cout_off"], fix["works"])
            for fix in fixes] == [("pad", 1, 4096, 4160, True),
                                  ("split_cout", 2, 4096, 4096, False),
                                  ("split_cout", 3, 4096, 4096, True)]
    site = write_site(pile, "--allow-simulated")
    for text in (done.stdout, aggregator("table", pile.path, "--allow-simulated").stdout,
                 Page(site / "chips" / "m4-pro.html").text,
                 Page(site / "runs" / f"{bundle}.html").text):
        for words in ("Cout split in 2 [^a-wyz]*(µs[^a-wyz]*)?no gain", "pad to 4160[x×]4096 ",
                      "Cout split in 3 [^a-wyz]*(µs[^a-wyz]*)?works"):
            assert re.search(words, text), (words, text)


def test_results_with_no_macos_version_are_judged_like_the_others(pile):
    """Three Macs are flat on both pairs that decide. Four were slow, and timed neither."""
    for _ in range(3):
        pile.add(result(scan(400, 404, 8192), scan(800, 808, cins=(8128, 8192)), chip="M3 Ultra",
                        os="/"), QuickKey())
    for _ in range(4):
        pile.add(result(chip="M3 Ultra", os="/"), QuickKey())
    (chip,) = report("table", pile.path)["chips"]
    assert (chip["class"], chip["machines"]) == ("no_notch", 3)
    site = write_site(pile)
    assert tiles(site)["M3 Ultra", ""] == "flat 1.01× 3 open"
    assert re.findall(r"class='dot (\w+)' d=", (site / "chips" / "m3-ultra.html").read_text()) == [
        "flat"] * 3


def test_a_run_that_does_not_count_has_no_verdict_anywhere(pile):
    pile.add(result(), QuickKey())
    bundle = pile.add(result(host={"hw_model": "Mac15,13"}), QuickKey())
    assert "could not tell, because it claims the chip M4 Pro, but a Mac15,13 has the M3" in show(
        pile, bundle)
    (entry,) = report("table", pile.path)["set_aside"]
    assert entry["detail"] == "It claims the chip M4 Pro, but a Mac15,13 has the M3."
    assert_site_agrees(verdict_of(pile, bundle), write_site(pile), bundle)


def test_a_copy_wears_no_badge(pile):
    original = result()
    bundles = [pile.add({**original, "run_id": digit * 32}, QuickKey()) for digit in "12"]
    site = write_site(pile)
    kept, copy = (Page(site / "runs" / f"{bundle}.html") for bundle in sorted(bundles))
    assert set(badges(kept)) == {"notch"}
    assert set(badges(copy)) == {"no verdict"} and "copied_samples" in copy.text
    assert answer(copy) == "not counted"


def test_a_refusal_without_an_error_is_one_for_both(pile):
    refused = {key: arm("fix", 4096, 2080, 1)[key] for key in ("role", "cout", "cin")}
    bundle = pile.add(result(scan(refused=[refused])), QuickKey())
    assert [entry["cin"] for entry in verdict_of(pile, bundle)["refused"]] == [2080]
    assert [row["cin_on"] for row in report("table", pile.path)["refused"]] == [2080]


def test_a_runs_page_names_what_the_compiler_refused(pile):
    error = {"step": "compile", "domain": "invented", "code": 1, "text": "No concat here."}
    refused = {"role": "fix", "cout": 4096, "cin": 2048, "kind": "conv_fp16_split_cout",
               "parts": 3, "error": error}
    bundle = pile.add(result(scan(refused=[refused])), QuickKey())
    text = Page(write_site(pile) / "runs" / f"{bundle}.html").text
    assert "4096×2048, Cout split in 3 refused compile" in text and "No concat here." in text


def test_the_site_marks_the_pairs_that_have_no_say(pile, tmp_path):
    aggregator("site", "--out", tmp_path / "real", ROOT / "results" / "published.json")
    rows = Page(tmp_path / "real" / "chips" / "m4.html").source.split("<tr>")
    marked = [Page(row).text for row in rows if "no part of the verdict" in row]
    assert [text.split(" against")[0] for text in marked] == ["2048×4096", "4096×2048, width 1024"]

    bundles = pile.add(result(scan(cins=(4032, 4096))), QuickKey()), pile.add(result(), QuickKey())
    site = write_site(pile)
    assert ["no part of the verdict" in Page(site / "runs" / f"{bundle}.html").text
            for bundle in bundles] == [True, False]
