"""Armour at intake, `refresh`, its replies, and requests."""
import json
import shutil
import textwrap

import pytest

from support import bundles
from support.programs import FIXTURES, ROOT, aggregator, report, validate

SITE = "https://owner.github.io/anefleet"
REQUEST = json.loads((FIXTURES / "frozen" / "request-1.json").read_text())


@pytest.fixture
def results(tmp_path):
    (tmp_path / "results").mkdir()
    shutil.copy(ROOT / "results" / "published.json", tmp_path / "results")
    return tmp_path / "results"


@pytest.fixture
def key(pile):
    return pile.key()


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def place(bundle, kind="bundles"):
    name = bundles.bundle_id(bundle)
    return f"{kind}/{name[:2]}/{name}.anefleet.zst"


def submit(results, text, *words):
    inbox, replies = results.parent / "1.txt", results.parent / "replies.json"
    inbox.write_bytes(text.encode() if isinstance(text, str) else text)
    aggregator("refresh", results, inbox, "--replies", replies, "--public-url", SITE, *words)
    (reply,) = validate(json.loads(replies.read_text()), "replies")["replies"]
    return reply


def ask(results, name="sweep", **changes):
    (results / "requests").mkdir(exist_ok=True)
    (results / "requests" / f"{name}.json").write_text(json.dumps({**REQUEST, **changes}))


def test_armour_reads_the_same_however_it_was_pasted(tmp_path, key):
    bundle = key.seal(bundles.result())
    text = bundles.armor(bundle)
    pastes = [text.replace("\n", "\r\n"), textwrap.indent(text, "> > "), f"```text\n{text}```",
              textwrap.indent(text, "    "), text.replace("\n", " "),
              *(textwrap.indent(textwrap.fill(text, width), "> ") for width in range(1, 100))]
    saved = [paste.encode() for paste in pastes]
    saved += [text.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-be"]]
    for number, paste in enumerate(saved):
        (tmp_path / f"{number}.txt").write_bytes(paste)
    lines = aggregator("verify", *tmp_path.glob("*.txt")).stdout.splitlines()
    assert [line.split()[1] for line in lines] == [bundles.bundle_id(bundle)] * len(saved)


def test_a_damaged_block_is_refused_by_name_and_the_others_are_stored(tmp_path, key):
    first, second, third = (key.seal(bundles.result()) for _ in range(3))
    lines = bundles.armor(second).splitlines(keepends=True)
    gist = tmp_path / "gist.md"
    gist.write_text(bundles.armor(first) + "".join(lines[:12] + lines[13:]) + bundles.armor(third))
    done = aggregator("ingest", "--db", tmp_path / "db", gist, status=1)
    assert done.stderr.startswith(f"{gist}: refused (bad_signature): block 2: ")
    assert done.stdout.startswith("2 added, 0 already held, 0 withdrawn, 1 refused")
    aggregator("export", "--db", tmp_path / "db", "--out", tmp_path / "out")
    assert files(tmp_path / "out")[place(third)] == third


def test_a_flood_of_damaged_blocks_gets_a_short_answer(results, key):
    good = key.seal(bundles.result())
    reply = submit(results, "-----BEGIN ANEFLEET BUNDLE-----" * 100_000 + bundles.armor(good))
    assert (reply["taken"], reply["refused"]) == (1, 16)
    assert "more of its blocks" in reply["markdown"]


def test_it_writes_what_is_generated_and_nothing_else(results, key):
    (results / "moderation.jsonl").write_text("")
    before, bundle = files(results), key.seal(bundles.result(chip="M2"))
    submit(results, bundles.armor(bundle))
    after = files(results)
    assert set(after) - set(before) == {"TABLE.md", "table.json", "chart.svg", place(bundle)}
    assert {name: after[name] for name in before} == before and after[place(bundle)] == bundle
    assert after["table.json"].decode() == aggregator("table", results, "--format", "json").stdout
    assert b"M2" in after["chart.svg"] and b"| M2 " in after["TABLE.md"]
    aggregator("refresh", results)
    assert files(results) == after


def test_a_pull_requests_bundle_is_filed_and_a_withdrawal_removes_every_copy(results, key):
    documents = [bundles.result(), bundles.result()]
    kept, gone = map(key.seal, documents)
    for name, bundle in {"mine.anefleet.zst": kept, "inbox/b.zst": gone, place(gone): kept}.items():
        (results / name).parent.mkdir(parents=True, exist_ok=True)
        (results / name).write_bytes(bundle)
    aggregator("refresh", results, "--fail-on-refusal")
    assert {name: held for name, held in files(results).items() if "zst" in name} == {
        place(kept): kept, place(gone): gone}

    (results / "again.zst").write_bytes(gone)
    withdrawal = key.withdraw(documents[1]["run_id"])
    assert "Withdrawn" in submit(results, bundles.armor(withdrawal))["markdown"]
    assert {name for name in files(results) if "zst" in name} == {
        place(kept), place(withdrawal, "withdrawals")}
    assert "was withdrawn by its owner" in submit(results, bundles.armor(gone))["markdown"]


def test_a_bad_file_fails_the_check_of_a_pull_request_and_stays(results):
    (results / "bad.anefleet.zst").write_bytes(b"not one")
    assert "bad.anefleet.zst: refused" in aggregator("refresh", results, "--fail-on-refusal",
                                                     status=3).stderr
    aggregator("refresh", results)
    assert (results / "bad.anefleet.zst").exists()


def test_a_submission_brings_nothing_that_is_unsigned(results, tmp_path):
    aggregator("refresh", results)
    before, inbox = files(results), tmp_path / "inbox"
    shutil.copytree(FIXTURES / "frozen" / "results-1", inbox,
                    ignore=shutil.ignore_patterns("*.zst"))
    done = aggregator("refresh", results, inbox, "--allow-simulated")
    assert "moderation.jsonl: refused (not_a_bundle)" in done.stderr and files(results) == before


def test_the_reply_to_a_good_run(results, key):
    bundle = key.seal(bundles.result())
    short = bundles.bundle_id(bundle)[:12]
    reply = submit(results, bundles.armor(bundle), "--newest-agent", "0.1.0")
    assert f"[{short}]({SITE}/runs/{short}.html) (M4 Pro, macOS 27.2.1/" in reply["markdown"]
    assert ": affected, 3.20x." in reply["markdown"] and "newer" not in reply["markdown"]
    assert submit(results, bundles.armor(bundle), "--newest-agent", "0.1.0") == reply
    assert (f"newer agent, 0.10.0.\n\n```sh\ncurl -fsSL {SITE}/install.sh | sh\n```"
            in submit(results, bundle, "--newest-agent", "0.10.0")["markdown"])


@pytest.mark.parametrize("spoil, cause", [
    (lambda text: "It was fast, I think", "has no block that starts with"),
    (lambda text: "", "has no block that starts with"),
    (lambda text: text[:900], "cut short"),
    (lambda text: text[40:], "BEGIN line is missing"),
    (lambda text: text[:900] + text[901:], "characters are missing"),
    (lambda text: text[:900] + text[900:1000].swapcase() + text[1000:], "(bad_signature)"),
])
def test_the_reply_to_a_bad_paste_names_the_cause(results, key, spoil, cause):
    reply = submit(results, spoil(bundles.armor(key.seal(bundles.result()))))
    assert (reply["taken"], reply["refused"]) == (0, 1) and cause in reply["markdown"]
    assert not (results / "bundles").exists()


def test_a_simulated_run_is_refused_and_a_submitters_words_stay_text(results, key):
    reply = submit(results, key.seal(bundles.result(simulated=True)))
    assert "Only runs on a real Mac" in reply["markdown"] and reply["taken"] == 0
    error = {"step": "load", "text": "@octocat [x](y) <img src=a> #1"}
    said = submit(results, key.seal(bundles.result(
        {"name": "stock", "status": "failed", "error": error}, chip="M9 *@you*")))["markdown"]
    assert "octocat" in said and not any(part in said for part in ["@", "[x]", "<img", " #1"])


def test_a_request_reaches_wanted_and_the_reply(results, key):
    validate(REQUEST, "request")
    ask(results)
    ask(results, "own", preset="https://example.org/own.json", chips=["m4-pro"], machines=1)
    wanted = [(want["chip"], want["machines"], want["command"])
              for want in report("wanted", results)["wanted"] if want["reason"] == "requested"]
    assert wanted == [("M4 Pro", 1, "anefleet-agent --preset https://example.org/own.json"),
                      ("M4 Pro", 3, "anefleet-agent --preset sweep"),
                      ("M5", 3, "anefleet-agent --preset sweep")]
    assert "anefleet-agent --preset sweep" in aggregator("wanted", results).stdout

    bundle = key.seal(bundles.result(chip="M5"))
    said = submit(results, bundle, "--newest-agent", "0.1.0")["markdown"]
    line = f"curl -fsSL {SITE}/install.sh | sh -s -- --preset sweep"
    assert f"{REQUEST['reason']}\n\n```sh\n{line}\n" in said and "own.json" not in said
    assert "--preset" not in submit(results, key.seal(bundles.result(chip="M1")))["markdown"]


@pytest.mark.parametrize("change, cause", [
    ({"preset": "https://example.org/a;rm -r ~"}, '"preset" must be'),
    ({"preset": "swep"}, '"preset" must be'), ({"chips": ["M5", "Pentium"]}, 'not "Pentium"'),
    ({"chips": []}, "names no chip"), ({"reason": "x" * 400}, '"reason" must be'),
    ({"schema": "anefleet.request/9"}, "unknown_schema"),
])
def test_a_bad_request_is_named_and_asks_for_nothing(results, change, cause):
    ask(results, **change)
    assert cause in aggregator("refresh", results, "--fail-on-refusal", status=3).stderr
    done = aggregator("wanted", results)
    assert "sweep.json: refused" in done.stderr and "requested" not in done.stdout


def test_a_folder_named_requests_still_gives_its_bundles(results, key):
    ask(results)
    (results / "requests" / "run.anefleet.zst").write_bytes(key.seal(bundles.result(chip="M2")))
    done = aggregator("table", "--format", "csv", results)
    assert "\nM2," in done.stdout and done.stderr == ""


def test_a_request_may_name_each_built_in_preset(results):
    for preset in (ROOT / "presets").glob("*.json"):
        ask(results, preset.stem, preset=preset.stem)
    aggregator("refresh", results, "--fail-on-refusal")
