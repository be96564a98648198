"""`site`, and the same pages from `serve`. What needs a browser is in tests/site/."""
import itertools
import functools
import hashlib
import json
import re
import shutil
from urllib.parse import urldefrag
from xml.etree import ElementTree

import pytest

from support import faults, showcase
from support.bundles import Pile, arm, bundle_id, floor, result, scan
from support.load import QuickKey, fresh
from support.pages import Page
from support.programs import FIXTURES, ROOT, aggregator, needs_linux, on_virtual_mac, report, run
from support.server import NO_LIMITS, eventually

ATOM = {"": "http://www.w3.org/2005/Atom"}
FRONT_PAGE_LIMIT = 150_000
CREDITED = set(re.findall(r'https://[^ ,"]+', (ROOT / "results" / "published.json").read_text()))
REPOSITORY, PAGES = "https://github.com/owner/name", "https://owner.github.io/name"


def write(out, *words, **options):
    aggregator("site", "--out", out, *words, **options)
    return out


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


@functools.cache
def pages(site):
    return {path: Page(path) for path in site.rglob("*.html")}


def check_links(site):
    """Every link but a credit is relative and leads somewhere. Every file is reached, but for a
    short id's and the preview's picture."""
    parsed, reached = pages(site), {site / "preview.png"}
    for path, page in parsed.items():
        for link in set(page.values("href", "src")) - CREDITED:
            assert re.fullmatch(r"(?!/)[\w./#-]+", link), (path, link)
            name, fragment = urldefrag(link)
            target = (path.parent / name).resolve() if name else path
            assert target.is_file() and site in target.parents, (path, link)
            assert not fragment or fragment in parsed[target].values("id"), (path, link)
            reached.add(target)
    short = {path.with_stem(path.stem[:12]) for path in reached if path.match("runs/*.html")}
    assert reached | short == {path for path in site.rglob("[!.]*") if path.is_file()}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    pile = Pile(tmp_path_factory.mktemp("fleet"))
    showcase.fill(pile)
    return pile.path


@pytest.fixture(scope="module")
def site(fleet):
    return write(fleet.parent / "site", fleet, *showcase.OPTIONS)


@pytest.fixture
def day_one(pile, tmp_path):
    showcase.add_published(pile)
    return write(tmp_path / "site", pile.path)


def test_every_link_leads_somewhere(site):
    check_links(site)


def test_day_one_is_complete(day_one):
    check_links(day_one)
    front = Page(day_one / "index.html").text
    assert "M4 Pro notch 3.22× – 1 published" in front
    assert "M4 Pro published 82.0 25.8 3.22× notch" in front
    assert "M3 Ultra milder 1.77× 1 published" in Page(day_one / "macos.html").text
    assert "--preset sweep" in Page(day_one / "chips" / "m4-pro.html").text
    assert "no result for this chip" in Page(day_one / "chips" / "m2.html").text
    for page in pages(day_one).values():
        assert not re.search(r"SIMULATED|\{\{|\b(nan|inf|null)\b", page.source)


def test_every_chip_has_its_answer_and_the_authors_their_links(day_one):
    front = Page(day_one / "index.html")
    answers = dict(re.findall(r"\.html'><b>([^<]+)</b> <span>([^<]+)", front.source))
    assert len(answers) == len(list((day_one / "chips").iterdir())) == 21
    assert [answers[chip] for chip in ("M3", "M4", "M1", "M2")] == [
        "affected", "mildly affected", "not affected", "not measured yet"]
    assert "between Cin 2016 and 2080" in front.text
    assert len(CREDITED & set(front.values("href"))) == 2
    assert CREDITED <= set(Page(day_one / "method.html").values("href"))
    assert "https://github.com/dusterbloom/higgs" in Page(day_one / "chips/m4.html").values("href")


def test_a_shared_link_has_a_preview(pile, tmp_path):
    run_id = pile.add(result(simulated=True))
    site = write(tmp_path / "site", pile.path, "--allow-simulated", "--public-url", PAGES)
    for path, words in (("index.html", "1 has a verdict and 1 is slowed"),
                        ("chips/m4-pro.html", ": affected."),
                        (f"runs/{run_id}.html", ": affected."),
                        (f"runs/{run_id[:12]}.html", ": affected.")):
        tags = {found.get("property"): found.get("content") for _, found in Page(site / path).tags}
        assert tags["og:title"].startswith("SIMULATED: ")
        assert tags["og:description"].startswith("SIMULATED: ") and words in tags["og:description"]
        assert tags["og:image"] == f"{PAGES}/preview.png"
    assert (site / "preview.png").read_bytes() == (
        ROOT / "aggregator/site/static/preview.png").read_bytes()


def test_a_request_is_shown_with_its_reason_and_its_command(pile, tmp_path, serve):
    (pile.path / "requests").mkdir()
    (pile.path / "requests" / "moved.json").write_text(json.dumps({
        "schema": "anefleet.request/1", "preset": "https://example.org/p.json",
        "chips": ["M2", "M5"], "reason": showcase.MARKUP}))
    site = write(tmp_path / "site", pile.path, "--public-url", PAGES)
    asked = (f"{showcase.MARKUP} curl -fsSL {PAGES}/install.sh | sh -s -- "
             "--preset https://example.org/p.json")
    assert [Page(site / path).text.count(asked) for path in (
        "index.html", "chips/m5.html", "chips/m1.html")] == [1, 1, 0]
    assert f"these chips: M2 , M5 . {showcase.MARKUP}" in Page(serve(pile.path).get("/").text).text


def test_no_input_at_all_still_makes_a_site(pile, tmp_path):
    check_links(write(tmp_path / "site", pile.path))


def test_the_front_page_says_what_the_table_says(site, fleet):
    front = Page(site / "index.html").text
    labels = {"no_notch": "flat", "milder_1mib_slowdown": "milder", "m3_class_notch": "notch"}
    chips = report("table", fleet, *showcase.OPTIONS)["chips"]
    assert {chip["source"] for chip in chips} == {"reviewed", "open", "legacy", "published"}
    for chip in chips:
        dispute = (re.escape(chip["remarks"]) + " " if chip["remarks"] else
                   r"disputed : \w+ has \S+ " if chip["disputed"] else "")
        found = re.search(rf"{re.escape(chip['chip'])} {labels[chip['class']]} {dispute}"
                          rf"(\S+)× \S+ {chip['machines']} {chip['source']}", front)
        assert float(found[1]) == pytest.approx(chip["ratio"], abs=0.006)


def test_the_command_names_no_address_unless_given_one(day_one, pile, tmp_path):
    assert "make && build/bin/anefleet-agent" in Page(day_one / "index.html").text
    assert "http" not in Page(day_one / "index.html").text
    hosted = write(tmp_path / "hosted", pile.path, "--public-url", "https://example.org/ane/")
    command = "curl -fsSL https://example.org/ane/install.sh | sh"
    assert command in Page(hosted / "index.html").text
    assert f"{command} -s -- --preset fixes" in Page(hosted / "chips" / "m1.html").text


def test_a_fleet_with_no_server_points_to_its_repository(pile, tmp_path):
    run_id, out = pile.add(result()), tmp_path / "site"
    (out / "dl").mkdir(parents=True)
    release = {"install.sh": b"installer", "dl/agent": b"agent"}
    for name, content in release.items():
        (out / name).write_bytes(content)
    for words, command in (((), f"anefleet-agent --repository {REPOSITORY} "),
                           (("--public-url", PAGES), f"curl -fsSL {PAGES}/install.sh | sh ")):
        front = Page(write(out, pile.path, "--repository", f"{REPOSITORY}.git/", *words)
                     / "index.html")
        assert command in front.text and "shows your GitHub name" in front.text
        assert "git history keeps" in front.text and "before it sends" not in front.text
        assert set(front.values("href")) >= {REPOSITORY, *(
            f"{REPOSITORY}/issues/new?template={form.name}"
            for form in (ROOT / ".github" / "ISSUE_TEMPLATE").glob("[mr]*.yml"))}
    assert files(out).items() >= release.items()
    assert f"0; url={run_id}.html" in Page(out / "runs" / f"{run_id[:12]}.html").values("content")


@pytest.mark.parametrize("words", [(), ("--out", ""), ("--out", "x", "--public-url", "http://;"),
                                   ("--out", "x", "--repository", "owner/name")])
def test_wrong_usage(words, pile, tmp_path):
    aggregator("site", pile.path, *words, status=2, cwd=tmp_path)
    assert not (tmp_path / "x").exists()


def test_any_two_versions_have_a_comparison(site):
    assert sorted(path.stem for path in (site / "compare").iterdir()) == sorted(
        map("-to-".join, itertools.permutations(["26.4", "27.0", "27.0.1", "27.2.1"], 2)))
    text = Page(site / "compare" / "27.0.1-to-27.2.1.html").text
    assert "M4 Pro 4096×2048 against 4096×2016 fixed ✓ confirmed 36 of 36 agree" in text
    assert "M2 4096×2048 against 4096×2016 control slower unconfirmed 2 of 2 agree" in text


def test_only_confirmed_changes_are_marked_and_announced(site):
    assert Page(site / "macos.html").text.count("✓ fixed") == 2
    assert "✓ control" not in Page(site / "macos.html").text
    entries = ElementTree.parse(site / "changes.atom").findall("entry", ATOM)
    assert {entry.findtext("title", None, ATOM): entry.findtext("updated", None, ATOM)
            for entry in entries} == {
        "SIMULATED: M4 Pro on macOS 27.2.1: fixed at 4096×2048": "2026-12-22T10:00:00Z",
        f"SIMULATED: {showcase.MARKUP} on macOS 27.2.1: fixed at 4096×2048": "2026-12-25T10:00:00Z"}
    assert len({entry.findtext("id", None, ATOM) for entry in entries}) == 2
    for path, place in (entry.find("link", ATOM).get("href").split("#") for entry in entries):
        assert place in Page(site / path).values("id")


def test_markup_stays_text(site):
    shown = 0
    for path, page in pages(site).items():
        assert re.fullmatch(r"[a-z0-9./-]+", str(path.relative_to(site)))
        assert (page.count("img"), page.count("script"), page.count("i")) == (1, 1, 0), path
        assert not page.values("onerror", "style"), path
        assert "default-src 'none'" in page.values("content")[0]
        assert "{{" not in page.text
        shown += showcase.MARKUP in page.text
    assert shown >= 10


def test_names_that_differ_only_in_what_a_path_cannot_hold(pile, tmp_path):
    names = ["X/1", "X.1", "x 1", "../../x", "index", "芯片", "M4 Pro!"]
    for name in names:
        pile.add(result(chip=name), QuickKey())
    site = write(tmp_path / "site", pile.path)
    check_links(site)
    titles = {Page(path).text.split(" · ")[0] for path in (site / "chips").iterdir()}
    assert titles >= {*names, "M4 Pro"}


def test_every_page_and_chart_says_that_it_is_simulated(site):
    for path, page in pages(site).items():
        assert "banner" in page.values("class"), path
        charts = [found for found in page.values("class") if found.startswith("chart ")]
        assert page.values("class").count("stamp middle") == len(charts), path


def test_simulated_runs_stay_out_unless_allowed(fleet, tmp_path):
    aggregator("ingest", "--db", tmp_path / "db", fleet, *showcase.OPTIONS)
    site = write(tmp_path / "site", "--db", tmp_path / "db")
    assert sorted(path.suffix for path in (site / "runs").iterdir()) == [".html", ".html", ".json"]
    assert "SIMULATED" not in (site / "index.html").read_text()
    check_links(site)


def test_the_chart_is_a_file_of_its_own(fleet, tmp_path):
    aggregator("site", "--chart", tmp_path / "chart.svg", fleet, *showcase.OPTIONS)
    chart = ElementTree.parse(tmp_path / "chart.svg").getroot()
    text = " ".join(chart.itertext())
    assert "M3 Ultra" in text and "SIMULATED" in text and "prefers-color-scheme" in text
    assert not any("href" in name for element in chart.iter() for name in element.attrib)


def test_the_order_of_the_inputs_changes_nothing(site, fleet, tmp_path):
    bundles = sorted(fleet.glob("*.zst"), reverse=True)
    aggregator("ingest", "--db", tmp_path / "db", "--allow-simulated", *bundles[::2])
    again = write(tmp_path / "site", "--db", tmp_path / "db", *bundles, fleet, *showcase.OPTIONS)
    assert files(again) == files(site)


def test_a_run_page_says_whether_it_counts_and_why(pile, tmp_path):
    failed = {"name": "x", "status": "failed",
              "error": {"step": "load", "text": "no /Users/ada/model.mil here"}}
    key, copied, redone = QuickKey(), result(), result()
    expected = {
        pile.add(result()): ["This run counts.", "Samples by round", "Among its chip's machines"],
        pile.add(result(scan(58000, 58100))): ["does not count", "host_dominated", "plug it in"],
        pile.add(result(failed)): ['because the step "load" failed: no <path> here. run_failed '
                                   "Next:", "doctor --json", "zstd must be installed"],
        pile.add(result(showcase.sweep(2), showcase.fixes())): [
            "from about Cin 4064 to 4128", "4-bit palette refused compile", "4096×4160 8"],
        pile.add(result(scan(), failed)): ["Part of this run counts.", "no <path> here"],
        pile.add(result(chip="M1", host={"hw_model": "Mac16,11"})): ["chip_mismatch"],
        pile.add(result(scan(200, 640, arms=[arm("fix", 4096, 2080, 205)]))): [
            "pad to 4096×2080 works 3.1"],
        max(pile.add(copied), pile.add(copied)): ["does not count", "copied_samples"],
        max(pile.add(redone, key), pile.add({**redone, "again": 1}, key)): ["is a duplicate"]}
    site = write(tmp_path / "site", pile.path)
    for run_id, phrases in expected.items():
        text = Page(site / "runs" / f"{run_id}.html").text
        assert all(phrase in text for phrase in phrases) and "/Users" not in text, text


def test_extreme_figures_still_draw(pile, tmp_path):
    key = QuickKey()
    for os in showcase.OLD, showcase.NEW:
        for off_us, on_us, rounds in (0, 0, 1), (0, 640, 6), (0.001, 9e8, 6), (200, 640, 512):
            pile.add(result(scan(off_us, on_us, rounds=rounds), floor(0), chip="M9", os=os), key)
    site = write(tmp_path / "site", pile.path)
    check_links(site)
    for path, page in pages(site).items():
        assert not re.search(r"(?<![a-zA-Z])(nan|inf)\b", page.source), path
        assert len(page.source) < 50_000


def test_a_profiler_run_has_a_page_and_its_record(site):
    [record] = (site / "runs").glob("*.json")
    assert hashlib.sha256(record.read_bytes()).hexdigest() == record.stem
    text = Page(record.with_suffix(".html")).text
    assert "M1 Pro affected This run counts." in text and "the profiler said m3_class_notch" in text


def test_the_commands_on_a_run_page_verify_its_download(pile, tmp_path):
    run_id = pile.add(result())
    runs = write(tmp_path / "site", pile.path) / "runs"
    script = next(words for words in Page(runs / f"{run_id}.html").words if "ssh-keygen" in words)
    script = script if shutil.which("shasum") else script.replace("shasum -a 256", "sha256sum")
    printed = run("sh", "-ec", script, cwd=runs).stdout
    assert printed.startswith(run_id) and 'Good "anefleet-result-v1" signature' in printed


def test_a_chip_page_shows_each_kind_of_finding(site):
    page = Page(site / "chips" / "m4-pro.html")
    assert page.values("class").count("chart curve") == 2 and page.count("circle") == 2 * 13
    assert "invitation" not in page.values("class")
    for phrase in ("from about Cin 2016 to 2080 . Depth 3.20×", "Cout split works 2.89×",
                   "Cin split no gain", "4096×2048, 4-bit palette", "2.00 0.80 2.50×",
                   "The model could not be compiled.", "added --fspatial-split=auto"):
        assert phrase in page.text


def test_a_sweep_of_one_side_gives_one_edge(pile, tmp_path):
    sweep = showcase.sweep(1)
    run_id = pile.add(result({**sweep, "arms": [a for a in sweep["arms"] if a["cin"] <= 2048]}))
    site = write(tmp_path / "site", pile.path)
    for path in "chips/m4-pro.html", f"runs/{run_id}.html":
        assert "begins at about Cin 2016 , and its end was not found" in Page(site / path).text


@needs_linux
def test_a_run_of_the_real_agent_has_its_page(tmp_path):
    on_virtual_mac("m4-pro", "--no-upload", "--rounds", 6, "--out", tmp_path / "run")
    run_id = bundle_id((tmp_path / "run" / "run.anefleet.zst").read_bytes())
    site = write(tmp_path / "site", tmp_path / "run" / "run.anefleet.zst", "--allow-simulated")
    text = Page(site / "runs" / f"{run_id}.html").text
    assert "affected This run counts." in text and "ok client ios18 nominal ac no no" in text


def test_writing_again_removes_what_is_gone_and_nothing_else(pile, tmp_path):
    key, withdrawn = QuickKey(), result()
    gone, kept = [pile.add(withdrawn, key), pile.add(result(chip="Rude name"))], pile.add(result())
    site = write(tmp_path / "site", pile.path)
    theirs = [site / "CNAME", site / "runs" / "notes.html"]
    for path in theirs:
        path.write_text("theirs")
    pile.put(key.withdraw(withdrawn["run_id"]))
    showcase.write_log(pile, {"action": "exclude", "input": gone[1], "reason": "spam"})
    written = files(write(site, pile.path))
    assert [path.read_text() for path in theirs] == ["theirs"] * 2
    assert f"runs/{kept}.html" in written
    assert not any(word in name for name in written for word in (*gone, "rude"))
    assert not any(gone[0].encode() in text or b"Rude" in text for text in written.values())


def test_a_file_that_is_not_ours_is_never_overwritten(pile, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text("mine")
    done = aggregator("site", "--out", tmp_path / "site", pile.path, status=1)
    assert "index.html is not part of an earlier site" in done.stderr
    assert files(tmp_path / "site") == {"index.html": b"mine"}


@pytest.mark.parametrize("line", ["../victim", "runs/../../victim", ".git/config"])
def test_a_manifest_cannot_reach_out_of_the_site(line, day_one, pile):
    victim = (day_one / line).resolve()
    victim.parent.mkdir(exist_ok=True)
    victim.write_text("")
    (day_one / ".anefleet-site").write_text(f"anefleet.site/1\n{line}\n")
    assert "no path of a site" in aggregator("site", "--out", day_one, pile.path, status=1).stderr
    assert victim.exists()


@pytest.mark.parametrize("newline, encoding", [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_the_first_format_of_the_manifest_is_read(newline, encoding, pile, tmp_path):
    site = shutil.copytree(FIXTURES / "frozen" / "site-1", tmp_path / "site")
    manifest = site / ".anefleet-site"
    manifest.write_text(manifest.read_text(), encoding, newline=newline)
    check_links(write(site, pile.path))


def test_inventions_cannot_swell_the_site(pile, tmp_path):
    showcase.add_published(pile)
    showcase.add_inventions(pile, 600)
    site = write(tmp_path / "site", pile.path, "--allow-simulated")
    assert (site / "index.html").stat().st_size < FRONT_PAGE_LIMIT
    assert (site / "chips" / "m5-max.html").exists()
    assert len(list((site / "chips").iterdir())) <= 48
    assert len(list((site / "compare").iterdir())) == 48 * 47
    assert max(path.stat().st_size for path in site.rglob("*.html")) < FRONT_PAGE_LIMIT
    lists = [Page(path) for path in (site / "lists").glob("runs-*.html")]
    listed = [link for page in lists for link in page.values("href") if "/runs/" in link]
    assert len(lists) == 6 and len(listed) == len(set(listed)) == 600


def test_the_server_sends_the_same_pages(site, fleet, serve):
    server = serve(fleet, *showcase.OPTIONS, *NO_LIMITS)
    for name, content in files(site).items():
        if not name.startswith("."):
            assert server.get(f"/{name}").body == content, name
    assert server.get("/").body == (site / "index.html").read_bytes()
    for path in ("chips/m99.html", "lists/runs-0.html", "lists/runs-01.html", "runs/x.html",
                 "compare/26.4-to-26.4.html", "compare/26.4-to-26.5.html",
                 "compare/26.4-to-27.2.1-26B131.html", f"runs/{'0' * 64}.html", "runs/"):
        assert server.get(f"/{path}").status == 404, path


def test_a_run_has_its_page_at_once_and_loses_it_at_once(serve):
    server, key, document = serve(*NO_LIMITS), QuickKey(), result()
    withdrawn, excluded = key.seal(document), fresh()
    paths = {bundle: f"/runs/{bundle_id(bundle)}" for bundle in (withdrawn, excluded)}
    for bundle, path in paths.items():
        server.upload(bundle)
        assert "Samples by round" in server.get(f"{path}.html").text
        assert server.get(f"{path}.anefleet.zst").body == bundle
    eventually(lambda: "This run counts." in server.get(f"{paths[excluded]}.html").text)
    server.withdraw(key.withdraw(document["run_id"]))
    aggregator("moderate", "--db", server.db, "exclude", bundle_id(excluded), "--reason", "spam")
    for path in paths.values():
        assert [server.get(path + end).status for end in (".html", ".anefleet.zst")] == [410, 410]


@faults.needs_injector
@pytest.mark.parametrize("mode", ["lasting", "kill"])
def test_a_site_that_was_cut_short_is_completed_by_the_next_run(mode, pile, tmp_path):
    pile.add(result())
    whole = files(write(tmp_path / "whole", pile.path))
    for number, fault in enumerate(faults.sweep(tmp_path, "write", mode)):
        site = shutil.copytree(FIXTURES / "frozen" / "site-1", tmp_path / f"site-{number}")
        done = aggregator("site", "--out", site, pile.path, env=fault.env, status=None)
        written = files(site if done.returncode == 0 else write(site, pile.path))
        assert written.items() >= whole.items()
        assert not any(name.endswith("0" * 64 + ".html") for name in written)
