"""The maintainer's questions: the brief table, filters, groups, runs, explain and failures."""
import csv
import json
import re

import pytest
from pytest import approx

from support import showcase
from support.bundles import result, scan
from support.history import (BETA_1, CHIP, FLAT, NOTCH, V273, V2721, History, macs, pick)
from support.programs import ROOT, aggregator, report

FORMATS = "text", "md", "csv", "json"


def failing(step, text):
    return lambda: {"name": "stock", "status": "failed", "error": {"step": step, "text": text}}


@pytest.fixture
def fleet(pile):
    """The M4 Pro is fixed by 27.3, and a beta breaks two chips."""
    history = History(pile)
    history.keys, others = macs(3), macs(3)
    history.old = history.run(history.keys, V2721, NOTCH, anec={"serialized": "--a"})
    history.new = history.run(history.keys, V273, FLAT, agent={"version": "0.2.0"})
    for os in V2721, V273:
        history.run(others, os, (356, 746), chip="M5")
        history.run(others[:1], os, (189, 190), chip="M5 Max")
    history.run(macs(1), V2721, None, lambda: scan(730, 1300, cins=(8128, 8192)), chip="M3 Ultra")
    history.failed = history.run(history.keys[:2], BETA_1, None, failing("load", "No room."))
    history.run(others[:1], BETA_1, None, failing("load", "No room."), chip="M5")
    history.run(others[:1], V273, None, failing("compile", "Too late."), chip="M5")
    history.path = pile.path
    return history


def test_the_brief_table_has_a_line_for_each_chip_and_two_sentences(fleet):
    text = aggregator("table", "--brief", "--format", "md", fleet.path).stdout
    sixteen, thirty_two = text.split("## Chips with 32 cores")
    assert re.findall(r"^\| (M[^|]*) \|", sixteen, re.M) == ["M4 Pro", "M5", "M5 Max"]
    assert re.search(r"\| M5 \| Mac17,2 \| 4096x2016/2048 \| 356 / 46.4 \| 746 / 22.5 \| 2.\d\d "
                     r"\| notch 2.1x \| 27.3 \| 3 \| open \|", sixteen)
    assert "| M3 Ultra | Mac15,14 | 4096x8128/8192 |" in thirty_two
    brief = report("table", "--brief", fleet.path)
    assert brief["classes"] == (
        "The notch is on M5; a milder slowdown on M3 Ultra; none on M4 Pro, M5 Max.")
    assert brief["compiler_flag"].endswith("was found, up to macOS 27.2.1.")
    assert brief["compiler_flag"].startswith("No compiler flag")
    assert text.endswith(f"{brief['classes']}\n\n{brief['compiler_flag']}\n")


def test_a_ratio_is_not_rounded_into_another_class(pile):
    pile.add(result(scan(200, 395)))
    assert report("table", "--brief", pile.path)["chips"][0]["verdict"] == "milder 1.97x"


def test_the_brief_table_stays_short_whatever_is_sent(pile):
    showcase.add_published(pile)
    known = {want["chip"] for want in report("wanted", pile.path)["wanted"]}
    for chip in [*known, *(f"A{number}" for number in range(60))]:
        pile.add(result(scan(), scan(400, 900, cins=(8128, 8192)), chip=chip, simulated=True),
                 *macs(1))
    words = "table", "--brief", "--allow-simulated", pile.path
    brief = report(*words)
    assert known <= {chip["chip"] for chip in brief["chips"]}
    assert len(brief["chips"]) + brief["chips_left_out"] == len(known) + 60
    for form in "text", "md":
        text = aggregator(*words, "--format", form).stdout
        assert len(text.splitlines()) < 50 and f"Left out: {brief['chips_left_out']} more" in text


def test_the_brief_table_opens_the_results(fleet, tmp_path):
    aggregator("export", "--out", tmp_path / "out", fleet.path)
    for folder in ROOT / "results", tmp_path / "out":
        assert (folder / "TABLE.md").read_text().startswith(
            aggregator("table", "--brief", "--format", "md", folder).stdout)


@pytest.mark.parametrize("command", [
    "table", "table --brief", "table --by-os", "table --group tier", "compare", "runs", "failures"])
@pytest.mark.parametrize("form", FORMATS)
def test_only_hides_the_other_chips(fleet, command, form):
    words = *command.split(), "--format", form, fleet.path
    assert "M5" in aggregator(*words).stdout
    done = aggregator(*words, "--only", " m4-pro ,Apple M3 Ultra")
    assert CHIP in done.stdout and done.stderr == ""
    assert "M5" not in re.sub(r"ssh-ed25519 \S+", "", done.stdout)  # a key is random text


def test_a_filter_changes_no_result(fleet):
    whole, part = (report("compare", fleet.path, *more) for more in ((), ("--only", CHIP)))
    assert part["cells"] == [cell for cell in whole["cells"] if cell["chip"] == CHIP]
    whole, part = (report("table", fleet.path, *more) for more in ((), ("--only", "27.2.1")))
    assert part["chips"] == whole["chips"]
    assert {row["os_version"] for row in part["rows"]} == {"27.2.1"}


@pytest.mark.parametrize("only", ["27.3", "26C71", V273])
def test_a_release_passes_a_filter_by_any_of_its_builds(fleet, only):
    for command, name in [("compare", "cells"), ("table", "versions"), ("table --brief", "chips")]:
        found = report(*command.split(), fleet.path, "--only", only)[name]
        assert [each["chip"] for each in found] == [CHIP, "M5", "M5 Max"], command
    assert len(report("table", "--group", "tier", fleet.path, "--only", only)["groups"]) == 3
    assert "every macOS" in aggregator("table", "--brief", fleet.path, "--only", only).stderr


def test_the_sentence_that_sorts_the_chips_keeps_its_doubts(pile):
    history = History(pile)
    history.run(macs(3), V2721, FLAT)
    history.run(macs(1), V273, NOTCH)
    history.run(macs(1), BETA_1, FLAT, chip="M5")
    history.run(macs(2), V2721, FLAT, chip="M3")
    history.run(macs(1), V2721, NOTCH, chip="M3")
    assert report("table", "--brief", pile.path)["classes"] == (
        "There is no notch on M3 (disputed), M4 Pro (a change is pending), M5 (on a beta).")


def test_what_looks_like_a_filter_says_so_when_it_did_nothing(fleet):
    assert '"M44"' in aggregator("table", fleet.path, "--only", "M5,M44").stderr
    assert "--only takes" in aggregator("table", fleet.path, "--only", ",", status=2).stderr
    hints = "--chip", "M1 Pro", "--os", "26.4"
    notes = aggregator("table", fleet.path, *hints).stderr
    assert "no file used --chip" in notes and "no file used --os" in notes and "--only" in notes
    (fleet.path / "run.log").write_text(showcase.PROFILER_LOG)
    assert aggregator("table", fleet.path, *hints).stderr == ""


def test_groups_compare_classes_of_chips_with_their_bandwidths(fleet):
    def groups(by):
        return {pick(group, "group", "os_version"): group
                for group in report("table", "--by-os", "--group", by, fleet.path)["groups"]}

    m5 = groups("generation")["M5", "27.3"]
    assert pick(m5, "notch", "flat", "machines", "chips") == (1, 1, 4, "M5 notch, M5 Max flat")
    assert pick(m5, "ratio_min", "ratio_max", "on_gbps_min", "on_gbps_max") == approx(
        (1.005, 2.096, 22.5, 88.3), rel=0.01)
    assert [name for name, version in groups("tier") if version == "27.2.1"] == [
        "base", "Pro", "Max", "Ultra"]
    aggregator("table", "--brief", "--by-os", fleet.path, status=2)


def test_runs_are_listed_by_each_filter(fleet):
    def ids(*words):
        return sorted(run["input"] for run in report("runs", fleet.path, *words)["runs"])

    assert len(ids()) == len(list(fleet.path.iterdir()))
    assert ids("--only", f"{CHIP},27.2.1") == sorted(fleet.old)
    assert ids("--only", f"{CHIP},27.3") == ids("--agent", "0.2.0") == sorted(fleet.new)
    assert ids("--only", f"{CHIP},26C5047e") == sorted(fleet.failed)
    assert ids("--only", CHIP, "--standing", "failed") == sorted(fleet.failed)
    assert ids("--key", fleet.keys[2].text) == sorted([fleet.old[2], fleet.new[2]])
    assert ids("--source", "reviewed") == []
    assert fleet.old[0][:12] in aggregator("runs", fleet.path).stdout
    assert "ssh-ed25519" in aggregator("runs", fleet.path, "--key", "me", status=2).stderr
    lines = csv.DictReader(aggregator("runs", fleet.path, "--format", "csv").stdout.splitlines())
    assert sorted(line["input"] for line in lines) == ids()


def test_explain_gives_a_chips_rule_eras_votes_and_runs(fleet):
    got = report("explain", "m4", "pro", fleet.path)
    assert pick(got, "rule", "since") == ("release", "27.3") and len(got["eras"]) == 2
    assert {vote["input"]: vote["vote"] for vote in got["votes"]} == {
        **dict.fromkeys(fleet.old, "earlier_era"), **dict.fromkeys(fleet.new, "decides")}
    assert {vote["key"] for vote in got["votes"]} == {key.text for key in fleet.keys}
    everything = fleet.old + fleet.new + fleet.failed
    assert sorted(run["input"] for run in got["runs"]) == sorted(everything)
    for form in "text", "md":
        text = aggregator("explain", CHIP, fleet.path, "--format", form).stdout
        assert "27.3 is its newest release with a quorum" in text and "No room." in text
        assert [text.count(run[:12]) for run in everything] == [1] * len(everything)


def test_explain_says_whether_a_run_counts(fleet):
    def explained(name):
        return pick(report("explain", name, fleet.path), "input", "counts", "standing", "vote")

    run_id = report("explain", fleet.new[0], fleet.path)["run_id"]
    for name in (fleet.new[0][:12], run_id, run_id[:12].upper(), f"a/{run_id}.anefleet.zst",
                 f"https://example.org/runs/{fleet.new[0]}.html"):
        assert explained(name) == (fleet.new[0], True, "counts", "decides")
    assert explained(fleet.old[0]) == (fleet.old[0], True, "counts", "earlier_era")
    assert explained(fleet.failed[0]) == (fleet.failed[0], False, "failed", None)
    showcase.write_log(fleet.pile, {"action": "exclude", "input": fleet.old[0], "reason": "Odd."})
    text = aggregator("explain", fleet.old[0], fleet.path).stdout
    assert "does not count" in text and "Odd." in text and fleet.keys[0].text in text


@pytest.mark.parametrize("subject, cause", [
    ("M1", "no run on M1"), ("abcdef012345", "no input has the id"), ("what", "is no chip")])
def test_explain_names_what_it_cannot_find(fleet, subject, cause):
    assert cause in aggregator("explain", subject, fleet.path, status=1).stderr


def test_failures_are_grouped_by_build_step_and_error(fleet):
    failures = report("failures", fleet.path)["failures"]
    assert [(*pick(each, "os_build", "step", "runs"), [chip["chip"] for chip in each["chips"]])
            for each in failures] == [
        ("26C71", "compile", 1, ["M5"]), ("26C5047e", "load", 3, [CHIP, "M5"])]
    assert "No room." in failures[1]["error"] and failures[1]["example"] in fleet.failed
    assert "Nothing passes" in aggregator("failures", fleet.path, "--only", "M5 Max").stdout


@pytest.mark.parametrize("command", [
    "table --brief", "table --group generation", "runs", "failures", "explain M4"])
def test_each_report_marks_what_is_simulated_and_keeps_markup_as_text(pile, command):
    showcase.add_markup(pile)
    pile.add(result(chip="M4", simulated=True, agent={"version": showcase.MARKUP}))
    words = *command.split(), pile.path, "--allow-simulated"
    assert json.loads(aggregator(*words, "--format", "json").stdout)["simulated"] is True
    assert "SIMULATED" in aggregator(*words).stdout
    assert "<img" not in aggregator(*words, "--format", "md").stdout
