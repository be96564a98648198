"""Histories of one chip through macOS updates, each through the commands and the site."""
import json

import pytest
from pytest import approx

from support import showcase
from support.bundles import scan
from support.history import (BETA_1, BETA_2, CHIP, FLAT, NOTCH, V26, V270, V272, V273, V2721,
                             History, macs, pick)
from support.programs import agent, report

FIX = f"{CHIP} on macOS 27.3: fixed at 4096×2048"
BETA_NAME = "27.3 beta 26C5047e"


@pytest.fixture
def history(pile):
    return History(pile)


def two_mib(on_us):
    return lambda: scan(400, on_us, cins=(4064, 4096), rounds=6)


def test_1_a_fix_in_the_release_is_not_outvoted_by_its_betas(history):
    five = macs(5)
    for os, times in (V2721, NOTCH), (BETA_1, NOTCH), (BETA_2, NOTCH), (V273, FLAT):
        history.run(five, os, times)
    got = history.read()
    assert got.cells == [("27.2.1", "27.3", "fixed", "confirmed")]
    assert pick(got.chip, "class", "since", "disputed", "beta") == ("no_notch", "27.3", False, None)
    got.assert_verdict("flat since 27.3 (5 Macs); notch 3.2x before")
    assert got.tile("27.3").text.startswith("flat") and "✓ fixed 4096×2048" in got.tile("27.3").text
    assert got.tile(BETA_NAME).text.startswith("notch")
    assert got.news == [FIX]
    assert [pick(want, "reason", "preset") for want in got.wanted] == [("sweep_after_fix", "sweep")]


def test_2_nor_is_a_regression(history):
    five = macs(5)
    for os, times in (V2721, FLAT), (BETA_1, FLAT), (BETA_2, FLAT), (V273, NOTCH):
        history.run(five, os, times)
    got = history.read()
    assert got.cells == [("27.2.1", "27.3", "regressed", "confirmed")]
    got.text("compare", "--fail-on-regression", status=3)
    got.text("compare", "--fail-on-slowdown", status=3)
    got.assert_verdict("notch 3.2x since 27.3 (5 Macs); flat before")
    assert "✓ regressed" in got.tile("27.3").text


def test_a_regression_is_seen_when_the_update_leaves_only_core_ml(history):
    def through_core_ml():
        plan = {"convolutions": {"ane": 1, "gpu": 0, "cpu": 0}}
        timed = scan(261, 709, rounds=6, route="coreml")
        return {**timed, "arms": [{**arm, "width": 32, "plan": plan} for arm in timed["arms"]]}

    three = macs(3)
    history.run(three, V2721, FLAT)
    history.run(three, V273, None, through_core_ml)
    got = history.read()
    assert got.cells == [("27.2.1", "27.3", "regressed", "confirmed")]
    assert got.comparison["cells"][0]["like_for_like"] is False
    got.text("compare", "--fail-on-regression", status=3)
    got.assert_verdict("notch 2.7x since 27.3 (3 Macs); flat before; through Core ML")


@pytest.fixture
def testers(history):
    twenty = macs(20)
    history.run(twenty, V2721, NOTCH)
    history.run(twenty[:3], BETA_1, FLAT)
    return twenty[:3]


def test_3_a_beta_is_called_one_and_does_not_lead(history, testers):
    got = history.read()
    assert got.chip["class"] == "m3_class_notch"
    assert pick(got.chip["beta"], "os_version", "os_build", "class", "machines") == (
        "27.3", "26C5047e", "no_notch", 3)
    assert got.cells == [("27.2.1", BETA_NAME, "fixed", "confirmed")]
    assert got.comparison["cells"][0]["beta"] is True
    assert [step["os_version"] for step in got.table["versions"]] == ["27.2.1"]
    got.assert_verdict(f"notch 3.2x; flat on {BETA_NAME} (3 Macs)")
    assert got.news == [f"{CHIP} on macOS {BETA_NAME}: fixed at 4096×2048"]
    outputs = [got.text(*words) for words in (
        ["table"], ["table", "--by-os"], ["table", "--group", "tier"], ["compare"], ["wanted"],
        ["runs"], ["explain", CHIP])]
    for text in outputs + [got.page(path).text for path in (
            "index.html", "macos.html", "chips/m4-pro.html", "lists/runs-1.html")]:
        assert text.count("27.3") == text.count("27.3 beta") > 0, text


def test_4_a_fix_that_does_not_ship_changes_nothing(history, testers):
    history.run(testers, V273, NOTCH)
    got = history.read()
    assert got.cells == [("27.2.1", "27.3", "unchanged", "confirmed")]
    got.assert_verdict("notch 3.2x")
    assert got.news == [] and "✓" not in got.tile("27.3").text


def test_5_a_machine_votes_with_its_newest_build(history):
    three = macs(3)
    history.run(three, V273, NOTCH)
    history.run(three, "27.3/26C80", FLAT)
    got = history.read()
    assert pick(got.release("27.3"), "class", "machines") == ("no_notch", 3)
    cell, = report("compare", got.path, "--by-build")["cells"]
    assert pick(cell, "from", "to", "change", "evidence") == (
        "27.3/26C71", "27.3/26C80", "fixed", "confirmed")
    got.assert_verdict("flat")
    assert "fixed ✓ confirmed" in got.page("compare/27.3-26c71-to-27.3-26c80.html").text


def test_6_an_old_reviewed_run_does_not_freeze_the_headline(history):
    trusted, twenty = macs(1), macs(20)
    history.review(trusted)
    history.run(trusted + twenty, V26, NOTCH)
    history.run(twenty, V2721, FLAT)
    got = history.read()
    assert pick(got.chip, "source", "disputed") == ("open", False)
    assert [pick(era, "from", "class", "source") for era in got.chip["eras"]] == [
        ("26.6.2", "m3_class_notch", "reviewed"), ("27.2.1", "no_notch", "open")]
    assert ("reviewed_rerun", "27.2.1") in [pick(w, "reason", "os_version") for w in got.wanted]
    got.assert_verdict("flat since 27.2.1 (20 Macs); notch 3.2x before")
    assert "no reviewed machine has run since 26.6.2" in got.page("index.html").text

    history.run(trusted, V2721, FLAT)
    assert "reviewed_rerun" not in [want["reason"] for want in history.read().wanted]


def test_7_a_published_figure_from_before_the_fix_disputes_nothing(history):
    twenty = macs(20)
    showcase.add_published(history.pile)
    history.run(twenty, V26, NOTCH)
    history.run(twenty, V2721, FLAT)
    got = history.read()
    assert not got.chip["disputed"]
    got.assert_verdict("flat since 27.2.1 (20 Macs); notch 3.2x before")


@pytest.mark.parametrize("each", [1, 4])
def test_8_machines_that_disagree_give_no_class(history, each):
    history.run(macs(each), V2721, NOTCH)
    history.run(macs(each), V2721, FLAT)
    got = history.read()
    assert pick(got.chip, "class", "ratio", "disputed") == (None, None, True)
    assert got.table["rows"] == []
    for split in got.chip, got.release("27.2.1"), *got.table["split_rows"]:
        assert pick(split, "split_low", "split_high") == approx((1.015, 3.229), abs=0.01)
    got.assert_verdict("split between 1.0x and 3.2x; disputed")
    assert got.tile("27.2.1").text.startswith("split 1.0") and "or 3.2" in got.tile("27.2.1").text


def test_9_one_machine_on_a_newer_release_is_pending(history):
    history.run(macs(1), V26, NOTCH)
    history.run(macs(1), V273, FLAT)
    got = history.read()
    assert pick(got.chip["pending"], "os_version", "class", "machines") == ("27.3", "no_notch", 1)
    got.assert_verdict("notch 3.2x; flat on 27.3 is pending (1 Mac)")
    assert "pending" in got.tile("27.3").text and "fixed, unconfirmed" in got.tile("27.3").text


def test_10_a_quorum_may_be_spread_over_releases(history):
    history.run(macs(3), V26, NOTCH)
    for os in V270, V2721, V273:
        history.run(macs(2), os, FLAT)
    history.read().assert_verdict("flat since 27.0.1 (6 Macs); notch 3.2x before")


def test_11_machines_are_paired_from_wherever_they_were(history):
    six = macs(6)
    for key, os in zip(six, ("26.4/25E246", "26.6/25G72", V26, V270, V272, V2721)):
        history.run([key], os, NOTCH)
    history.run(six, V273, FLAT)
    got = history.read()
    assert pick(got.comparison["cells"][-1], "to", "change", "evidence", "agreeing_machines",
                "paired_machines") == ("27.3", "fixed", "confirmed", 6, 6)
    got.assert_verdict("flat since 27.3 (6 Macs); notch 3.2x before")
    assert "6 of the 6 machines" in got.feed.entries[0].summary


@pytest.mark.parametrize("times, since", [(NOTCH, "27.2.1"), (FLAT, "27.2")])
def test_12_more_data_keeps_a_confirmed_fix_and_its_feed_entry(history, times, since):
    three = macs(3)
    history.run(three, V270, NOTCH)
    history.run(three, V2721, FLAT)
    before, = history.read().feed.entries
    history.run(macs(3), V272, times)
    got = history.read()
    assert [cell[1] for cell in got.cells if cell[2:] == ("fixed", "confirmed")] == [since]
    assert [entry.id for entry in got.feed.entries] == [before.id]
    got.assert_verdict(f"flat since {since} (3 Macs); notch 3.2x before")


def test_13_one_paired_machine_does_not_outweigh_two_crowds(history):
    both = macs(1)
    history.run(macs(15) + both, V270, NOTCH)
    history.run(macs(15), V2721, NOTCH)
    history.run(both, V2721, (201, 649 * 1.4))
    got = history.read()
    assert got.cells == [("27.0.1", "27.2.1", "unchanged", "unpaired")]
    got.assert_verdict("notch 3.2x")
    assert "regressed" not in got.tile("27.2.1").text


@pytest.mark.parametrize("how", [
    {"method": {"scheduled": True}}, {"route": "in_memory"}, {"method": {"protocol": 2}}])
def test_14_unlike_runs_are_paired_and_marked(history, how):
    five = macs(5)
    history.run(five, V2721, NOTCH)
    history.run(five, V273, FLAT, **how)
    got = history.read()
    assert got.cells == [("27.2.1", "27.3", "fixed", "confirmed")]
    assert got.comparison["cells"][0]["like_for_like"] is False
    got.assert_verdict("flat since 27.3 (5 Macs); notch 3.2x before")
    assert "not like for like" in got.text("compare")
    assert "not like for like" in got.page("chips/m4-pro.html").text


def test_15_an_invented_macos_enters_no_timeline(history):
    history.run(macs(500), V2721, NOTCH)
    history.run(macs(3), "999.0/", FLAT)
    got = history.read()
    assert pick(got.chip, "pending", "disputed") == (None, False)
    assert "999.0" in [row["os_version"] for row in got.table["rows"]]
    got.assert_verdict("notch 3.2x")
    assert "too new" in got.tile("999.0").text and got.wanted == []


@pytest.mark.parametrize("os, words", [
    (V2721, "notch 3.2x; disputed"),
    ("27.4/26D50", "notch 3.2x; flat on 27.4 is pending (1000 Macs)")])
def test_16_fake_keys_do_not_move_a_reviewed_release(history, os, words):
    trusted = macs(3)
    history.review(trusted)
    history.run(trusted, V2721, NOTCH)
    history.run(macs(1000), os, FLAT)
    got = history.read()
    assert pick(got.chip, "class", "source", "machines") == ("m3_class_notch", "reviewed", 3)
    got.assert_verdict(words)
    assert len(got.text("table", "--brief").splitlines()) < 50


def test_17_a_notch_that_is_left_elsewhere_is_not_gone(history, tmp_path):
    five = macs(5)
    history.run(five, V2721, NOTCH, two_mib(1500))
    history.run(five, V273, FLAT, two_mib(1500))
    got = history.read()
    assert pick(got.chip["elsewhere"], "cout", "cin_on", "ratio") == approx(
        (4096, 4096, 3.75), abs=0.02)
    words = got.chip["summary"]
    assert words.startswith("partly flat since 27.3 (5 Macs), still 3.") and "4096x4096" in words
    got.assert_verdict(words)
    assert got.tile("27.3").text.startswith("partly flat")
    assert "gone" not in got.feed.entries[0].summary + got.text("compare")

    table = tmp_path / "table.json"
    table.write_text(json.dumps(got.table))

    def check(shape, *more):
        return agent("check", "--table", table, "--chip", CHIP, "--shape", shape, *more).stdout

    assert [json.loads(check(shape, "--json"))["chips"][0]["hit"]
            for shape in ("2048x8192", "4096x2048", "2048x4096")] == [True, False, False]
    assert words in " ".join(check("2048x8192").split())


def test_18_a_slow_control_is_no_fix(history):
    five = macs(5)
    history.run(five, V2721, NOTCH)
    history.run(five, V273, (630, 649))
    got = history.read()
    assert got.chip["class"] == "no_notch"
    got.assert_verdict("everything is slow now, since 27.3 (5 Macs); notch 3.2x before")
    got.text("compare", "--fail-on-slowdown", status=3)
    got.text("compare", "--fail-on-regression", status=0)
    assert got.tile("27.3").text.startswith("all slow")
    assert "flat" not in " ".join(got.tile("27.3").values("class"))


@pytest.mark.parametrize("times, floor_us", [((223, 720), 90), ((358, 806), 247)])
def test_19_drift_in_the_times_is_not_confirmed(history, times, floor_us):
    three = macs(3)
    history.run(three, V270, NOTCH)
    history.run(three, V2721, times, floor_us=floor_us)
    got = history.read()
    assert [cell[3] for cell in got.cells] == ["unconfirmed"]
    assert got.wanted == [] and got.news == []
    got.text("compare", "--fail-on-slowdown", status=0)
    got.assert_changes_are_on_the_site()


def test_20_a_regression_shows_before_a_fix(history):
    three = macs(3)
    history.run(three, V2721, NOTCH, two_mib(404))
    history.run(three, V273, FLAT, two_mib(1500))
    got = history.read()
    assert sorted(cell[2:] for cell in got.cells) == [
        ("fixed", "confirmed"), ("regressed", "confirmed")]
    got.text("compare", "--fail-on-regression", status=3)
    tile = got.tile("27.3")
    assert tile.text.endswith("✓ regressed 4096×4096 ✓ fixed 4096×2048")
    assert tile.values("class")[0] == "tile milder"
    assert got.news == [f"{CHIP} on macOS 27.3: regressed at 4096×4096", FIX]


def test_21_a_beta_on_which_every_run_fails_is_shown(history):
    five = macs(5)
    error = {"step": "compile", "text": "The compiler said no."}
    history.run(five, V2721, NOTCH)
    history.run(five, BETA_1, None, lambda: {"name": "stock", "status": "failed", "error": error})
    got = history.read()
    broken, = got.comparison["failures"]
    assert pick(broken, "os_build", "step", "runs") == ("26C5047e", "compile", 5)
    assert [pick(want, "reason", "os_version") for want in got.wanted] == [("failing", BETA_NAME)]
    for text in (got.text("compare"), got.text("wanted"), got.text("table", "--by-os"),
                 got.text("failures"), got.tile(BETA_NAME).text,
                 got.page("compare/27.2.1-to-27.3-26c5047e.html").text):
        assert "compile" in text and "The compiler said no" in text
    got.assert_verdict("notch 3.2x")


def test_22_one_wrong_clock_dates_nothing(history):
    four = macs(4)
    history.run(four, V2721, NOTCH, started="2026-12-01T10:00:00Z")
    history.run(four[1:], V273, FLAT, started="2026-12-20T10:00:00Z")
    late, = history.run(four[:1], V273, FLAT, started="2031-01-01T10:00:00Z")
    got = history.read()
    assert got.feed.feed.updated == got.feed.entries[0].updated == "2026-12-20T10:00:00Z"
    assert report("runs", got.path)["runs"][-1]["input"] == late
    listed = got.page("lists/runs-1.html").text
    assert listed.index("2026-12-01") < listed.index("2031-01-01")


def test_23_a_chip_on_the_boundary_has_no_history_of_flips(history):
    thirty = macs(30)
    for turn, os in enumerate((V26, V270, V272, V2721, V273)):
        middle = 1.315 if turn % 2 else 1.285
        for number, key in enumerate(thirty):
            history.run([key], os, (200, 200 * (middle + (number % 7 - 3) / 100)))
    got = history.read()
    assert (len(got.chip["eras"]), *pick(got.chip, "since", "pending")) == (1, None, None)
    assert {step["class"] for step in got.table["versions"]} == {"no_notch", "milder_1mib_slowdown"}
    got.assert_verdict("flat")
    assert got.news == []


def test_24_machines_that_skip_a_release_do_not_confirm_its_change_again(history):
    forty = macs(40)
    history.run(forty, V270, NOTCH)
    history.run(forty[:15], V2721, (201, 442))
    history.run(forty, V273, (201, 442))
    got = history.read()
    assert got.cells == [("27.0.1", "27.2.1", "improved", "confirmed"),
                         ("27.2.1", "27.3", "unchanged", "confirmed")]
    got.assert_verdict("notch 2.2x")
    assert got.news == [f"{CHIP} on macOS 27.2.1: improved at 4096×2048"]


def test_25_a_fix_that_is_lost_makes_three_eras(history):
    ten = macs(10)
    for os, times in (V270, NOTCH), (V2721, FLAT), (V273, NOTCH):
        history.run(ten, os, times)
    got = history.read()
    assert [pick(era, "from", "change", "evidence") for era in got.chip["eras"]] == [
        ("27.0.1", None, None), ("27.2.1", "fixed", "confirmed"),
        ("27.3", "regressed", "confirmed")]
    got.assert_verdict("notch 3.2x since 27.3 (10 Macs); flat before")
    assert len(got.news) == 2 and got.wanted == []

    earlier = {entry.id for entry in got.feed.entries}
    history.run(ten, "27.4/26D50", FLAT)
    later = [entry.id for entry in history.read().feed.entries]
    assert len(set(later)) == 3 and earlier < set(later)
