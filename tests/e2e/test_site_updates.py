"""The site over macOS updates: comparisons of any two systems, the feed, and finding a run."""
import itertools
import re

import pytest

from support import showcase
from support.bundles import result, scan
from support.history import (BETA_1, BETA_2, CHIP, FLAT, NOTCH, V26, V270, V273, V2721, History,
                             macs, pick, rows_of)
from support.pages import Page
from support.programs import report

SYSTEMS = {"27.2.1": "27.2.1", "27.3-26c5047e": BETA_1, "27.3": "27.3", "27.3-26c71": V273,
           "27.3-26c80": "27.3/26C80"}


@pytest.fixture
def history(pile):
    return History(pile)


def test_any_two_systems_compare_as_the_command_does_in_either_order(history):
    four = macs(4)
    history.run(four, V2721, NOTCH)
    history.run(four[:2], BETA_1, (201, 440))
    history.run(four, V273, (630, 649))
    history.run(four[1:], "27.3/26C80", FLAT)
    got = history.read()
    offered = {link.split("/")[-1] for path in (got.site / "compare").iterdir()
               for link in Page(path).values("href") if "compare/" in link}
    assert offered == {path.name for path in (got.site / "compare").iterdir()}
    changes = set()
    for start, end in itertools.permutations(SYSTEMS, 2):
        if "27.3" in (start, end) and {start, end} & {"27.3-26c71", "27.3-26c80"}:
            continue  # a release against one of its own builds
        cell, = report("compare", got.path, "--from", SYSTEMS[start], "--to", SYSTEMS[end])["cells"]
        _, row = rows_of(got.page(f"compare/{start}-to-{end}.html").source, "Changes on each chip")
        change, evidence, ratios = (Page(text).text for text in row[2:5])
        assert change == cell["change"].replace("_", " ")
        assert f"{cell['evidence']} {cell['agreeing_machines']} of" in evidence
        assert [float(word[:-1]) for word in ratios.split() if "×" in word] == pytest.approx(
            pick(cell, "from_ratio", "to_ratio"), abs=0.006)
        changes.add(cell["change"])
    assert changes == {"fixed", "improved", "control_slower", "regressed", "shifted"}


def test_feed_entries_stay_as_agreeing_data_arrives(history):
    three, seen = macs(3), []
    history.run(three, V270, NOTCH)
    for keys, os in (three, BETA_1), (three, BETA_2), (three, V273), (macs(5), V273):
        history.run(keys, os, FLAT)
        entries = history.read().feed.entries
        assert set(seen) <= {entry.id for entry in entries}
        seen = [entry.id for entry in entries]
    assert [entry.title.split(" on macOS ")[1].split(":")[0] for entry in entries] == [
        "27.3", "27.3 beta 26C5058d", "27.3 beta 26C5047e"]


@pytest.mark.parametrize("before, after, change", [
    ((201, 442), NOTCH, "regressed"), (NOTCH, (201, 442), "improved")])
@pytest.mark.parametrize("same_macs", [0, 1])
def test_so_does_that_of_a_change_inside_an_era(history, before, after, change, same_macs):
    three, others = macs(3), macs(3)
    history.run(three, V26, before)
    history.run(three, V2721, after)
    entry, = history.read().feed.entries
    history.run(three[:same_macs] + others, V270, after)
    history.run(others, V2721, after)
    got = history.read()
    assert [each.id for each in got.feed.entries] == [entry.id]
    assert got.cells == [("26.6.2", "27.0.1", change, "confirmed"),
                         ("27.0.1", "27.2.1", "unchanged", "confirmed")]


def test_one_odd_run_does_not_move_a_change_to_an_earlier_release(history):
    five = macs(5)
    history.run(five, V26, NOTCH)
    history.run(five[:1], V270, (201, 560))
    history.run(five, V2721, (201, 442))
    assert [cell[1:] for cell in history.read().cells] == [
        ("27.0.1", "improved", "unconfirmed"), ("27.2.1", "improved", "confirmed")]


def test_the_matrix_has_a_key_to_all_that_it_shows(history):
    two = macs(2)
    history.run(two + macs(1), V2721, NOTCH)
    history.run(two, V273, FLAT)
    got = history.read()
    assert got.tile("27.3").text.endswith("pending fixed, unconfirmed 4096×2048")
    assert "✓" not in got.tile("27.3").text and got.news == []
    key = got.page("macos.html").text.split(" Key ")[1]
    assert all(word in key for word in ("notch", "flat", "pending", "unconfirmed", "✓"))


def test_only_a_run_behind_its_chips_verdict_is_said_to_count(history):
    (steady, torn, updated), expected = macs(3), {}

    def expect(words, key, os, times, *makers, **more):
        expected[history.run([key], os, times, *makers, **more)[0]] = words

    history.run(macs(3) + [steady, steady], V2721, NOTCH)
    expect("counts. Its machine's vote is one of those", steady, V2721, NOTCH)
    expect("is on record. Its machine's other runs on this build outweigh it", steady, V2721, FLAT)
    expect("is on record. Its machine's vote is on a beta", steady, BETA_1, NOTCH)
    expect("is on record. Its macOS is too far", steady, "999.0/", NOTCH)
    expect("is on record. It casts no vote", steady, V26, None, lambda: scan(cins=(4064, 4096)))
    expect("is on record. Its machine votes with a newer build", updated, V273, NOTCH)
    history.run([updated], "27.3/26C80", NOTCH)
    history.run([torn], V2721, NOTCH, chip="M1")
    expect("is on record. Its machine's own runs disagree", torn, V2721, FLAT, chip="M1")
    history.run([torn], V2721, NOTCH, chip="M3")
    expect("counts. Its chip's machines disagree", steady, V2721, FLAT, chip="M3")
    got = history.read()
    listed = got.page("lists/runs-1.html").text
    for name, words in expected.items():
        assert f"This run {words}" in got.page(f"runs/{name}.html").text
        status = re.search(name[:12] + ".*? open (counts|on record)", listed)[1]
        assert (status == "counts") == words.startswith("counts")


def test_a_run_is_placed_among_all_of_its_chips_machines(history):
    three = macs(3)
    history.run(three, V26, (201, 500))
    history.run(three[:1], V270, (201, 700))
    alone_on_its_build, = history.run(macs(1), V2721, NOTCH)
    alone, = history.run(three[:1], V2721, NOTCH, chip="M1")
    got = history.read()
    assert "Of 3 other machines with this chip, 2 have a lower" in got.page(
        f"runs/{alone_on_its_build}.html").text
    assert "No other machine has" in got.page(f"runs/{alone}.html").text


def test_a_chip_with_a_signed_run_is_not_said_to_have_none(history):
    showcase.add_published(history.pile)
    history.run(macs(1), BETA_1, NOTCH)
    history.run(macs(1), V2721, NOTCH, chip="M2", host={"hw_model": "Mac16,11"})
    got = history.read()
    front = got.page("index.html").text
    unmeasured, unsigned = front.split("Not measured yet")[1].split("rests on unsigned figures")
    assert CHIP in unsigned and "no signed run" not in front.lower()
    assert "M2 could not tell" in front and "M2 M2 Pro" not in unmeasured
    assert "Runs have come in" in got.page("chips/m2.html").text


def test_a_run_is_found_by_its_run_id_too(history, serve):
    document = result()
    name = history.pile.add(document)
    got, server = history.read(), serve(history.pile.path)
    for short in name[:12], document["run_id"][:12]:
        assert f"0; url={name}.html" in got.page(f"runs/{short}.html").values("content")
    assert f"url={name}.html" in server.get(f"/runs/{document['run_id']}.html").text
    for path in got.site.rglob("*.html"):
        action, = Page(path).values("action")
        assert (path.parent / action).resolve() == got.site / "find.html"
