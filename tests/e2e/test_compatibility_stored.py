"""What release 0.1.0 stored opens whole. Each test works on a copy of tests/fixtures/frozen/.

The frozen preset, profiler record, doctor report and watch settings are tested with their kind."""
import json
import shutil

import pytest

from support import bundles
from support.bundles import bundle_id
from support.programs import agent, aggregator, report
from support.surface import FROZEN, holds
from support.volunteer import save, shelved

RESULTS = FROZEN / "results-1"
HOME = FROZEN / "home-1"
USED, EXCLUDED, WITHDRAWAL = ((RESULTS / f"{name}.anefleet.zst").read_bytes()
                              for name in ("used", "excluded", "withdrawal"))
WITHDRAWN = FROZEN / "withdrawn-1.anefleet.zst"


def pick(document, *names):
    return tuple(document[name] for name in names)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def contents(folder):
    return sorted(path.read_bytes() for path in folder.rglob("*") if path.is_file())


@pytest.fixture(params=["store-1.db", "results-1"])
def sources(request, tmp_path):
    """Both hold the same five inputs and four rulings."""
    if request.param == "results-1":
        return shutil.copytree(RESULTS, tmp_path / "results"), "--allow-simulated"
    return "--db", shutil.copy(FROZEN / request.param, tmp_path), "--allow-simulated"


def test_a_store_and_a_results_folder_give_their_figures(sources):
    table = report("table", *sources)
    assert [pick(row, "chip", "source", "os_build", "runs", "off_us", "on_us", "ratio", "class")
            for row in table["rows"]] == [pytest.approx(row, rel=0.002) for row in [
                ("M1", "published", None, 1, 520, 493, 0.95, "no_notch"),
                ("M3", "legacy", None, 1, 400, 1000, 2.5, "m3_class_notch"),
                ("M4 Pro", "reviewed", "26B131", 1, 200, 640, 3.199, "m3_class_notch")]]
    assert [pick(entry, "input", "reason") for entry in table["set_aside"]] == [
        (bundle_id(EXCLUDED), "excluded")]
    assert report("table", *sources, WITHDRAWN) == table


def test_every_input_and_ruling_comes_out_again(sources, tmp_path):
    out = tmp_path / "out"
    aggregator("export", "--out", out, *sources)
    assert contents(out / "bundles") == sorted([USED, EXCLUDED])
    assert contents(out / "withdrawals") == [WITHDRAWAL]
    assert contents(out / "profiler") == [(RESULTS / "record.json").read_bytes()]
    for name, parse in ("published.json", json.loads), ("moderation.jsonl", json_lines):
        assert holds(parse((out / name).read_text()), parse((RESULTS / name).read_text())), name
    assert [len((out / "flat" / f"{name}.jsonl").read_text().splitlines())
            for name in ("runs", "findings", "samples")] == [4, 4, 288]


def test_a_store_is_served_and_takes_more(serve, tmp_path):
    (tmp_path / "server").mkdir()
    shutil.copy(FROZEN / "store-1.db", tmp_path / "server" / "fleet.db")
    server = serve("--allow-simulated")
    for held in USED, WITHDRAWAL:
        assert server.get(f"/v1/bundles/{bundle_id(held)}").body == held
    assert server.upload(USED).status == 200
    assert server.upload(EXCLUDED).refusal == (410, "excluded")
    assert server.upload(WITHDRAWN.read_bytes()).refusal == (410, "withdrawn")
    assert server.upload(contents(HOME / "kept")[0]).status == 201
    assert sum(row["runs"] for row in report("table", "--db", server.db,
                                             "--allow-simulated")["rows"]) == 4


def test_a_bundle_gives_its_verdict_and_its_samples():
    verdict = json.loads(agent("show", "--json", WITHDRAWN).stdout)
    assert pick(verdict, "run_id", "chip", "os_build", "verdict", "confidence", "simulated") == (
        "bca5f87b447c999d19de2deda0e20045", "M4 Pro", "26B131", "affected", "clear", True)
    (pair,) = verdict["pairs"]
    assert pick(pair, "off_us", "on_us", "ratio", "low", "high") == pytest.approx(
        (200.022, 640.034, 3.1994, 3.1974, 3.2030), rel=0.001)
    raw = agent("show", "--raw", WITHDRAWN).stdout
    assert json.loads(raw) == bundles.unpack(WITHDRAWN.read_bytes())


def test_a_home_keeps_its_runs_and_their_states(home):
    shutil.copytree(HOME, home)
    ratios = {"kept": 3.2003, "unsent": 3.2055, "sent": 3.1991, "withdrawn": 3.2028}
    listed = [line.split()[:2] for line in agent("show", "--list").stdout.splitlines()]
    assert sorted(listed) == sorted([shelved(HOME, shelf)[0][:12], shelf] for shelf in ratios)
    for start, shelf in listed:
        verdict = json.loads(agent("show", "--json", start).stdout)
        assert verdict["bundle"]["state"] == shelf
        assert verdict["ratio"] == pytest.approx(ratios[shelf], abs=0.0005)


def test_a_home_sends_what_was_agreed_and_keeps_its_key(home, serve):
    shutil.copytree(HOME, home)
    server, (unsent,) = serve("--allow-simulated"), shelved(HOME, "unsent")
    agent("upload", "--server", server.url)
    assert server.metric("inputs_stored_total") == 1
    assert [server.get(f"/v1/bundles/{unsent}").body] == contents(HOME / "unsent")
    agent("withdraw", unsent, "--server", server.url)
    assert server.get(f"/v1/bundles/{unsent}").refusal == (410, "withdrawn")
    fresh = json.loads(agent("show", "--raw", save(home)).stdout)
    assert fresh["key"] == json.loads((HOME / "key.json").read_text())["public"]


def test_a_site_folder_loses_its_stale_pages_and_nothing_else(tmp_path):
    site = shutil.copytree(FROZEN / "site-1", tmp_path / "site")
    (site / "CNAME").write_text("example.org")
    aggregator("site", "--out", site, RESULTS, "--allow-simulated")
    assert not (site / "runs" / f"{'0' * 64}.html").exists()
    assert (site / "runs" / f"{bundle_id(USED)}.anefleet.zst").read_bytes() == USED
    assert "M4 Pro" in (site / "index.html").read_text()
    assert (site / "CNAME").read_text() == "example.org"


def test_a_bundle_of_protocol_2_through_core_ml():
    (row,) = report("table", "--allow-simulated", FROZEN / "protocol-2-coreml.anefleet.zst")["rows"]
    assert pick(row, "route", "protocol", "width", "class") == ("coreml", 2, 32, "m3_class_notch")
