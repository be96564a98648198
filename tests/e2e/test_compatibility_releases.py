"""The programs of release 0.1.0 and the current ones work together. Every run is simulated."""
import json
import shutil

import pytest

from support import outputs, released, showcase
from support.checking import DECODER
from support.outputs import SOME, STEADY, printed
from support.programs import ROOT, aggregator, needs_linux, on_virtual_mac, report

pytestmark = released.needed


def classes(table):
    return {chip["chip"]: chip["class"] for chip in table["chips"]}


def assert_uploads_and_withdraws(run_agent, server):
    verdict = printed(run_agent("m4-pro", "run", "--json", *SOME, "--upload", "--server",
                                server.url, mac=STEADY))
    name = verdict["bundle"]["id"]
    assert verdict["bundle"]["state"] == "sent"
    assert verdict["bundle"]["url"] == f"https://example.org/runs/{name}.html"
    table = server.get("/v1/table.json").json()
    (row,) = table["rows"]
    assert table["simulated"] and classes(table) == {"M4 Pro": "m3_class_notch"}
    assert row["ratio"] == pytest.approx(verdict["ratio"], abs=0.002)

    run_agent("m4-pro", "withdraw", name, "--server", server.url)
    assert server.get(f"/v1/bundles/{name}").refusal == (410, "withdrawn")
    assert server.get("/v1/table.json").json()["rows"] == []


@needs_linux
def test_an_old_agent_uploads_to_the_server_and_withdraws(serve):
    server = serve("--allow-simulated", "--public-url", "https://example.org")
    assert_uploads_and_withdraws(released.on_virtual_mac, server)


@needs_linux
def test_the_agent_uploads_to_an_old_server_and_withdraws(tmp_path):
    with released.server(tmp_path / "old", "--allow-simulated", "--public-url",
                         "https://example.org") as server:
        assert_uploads_and_withdraws(on_virtual_mac, server)


def old_check(table, *words, **options):
    return printed(released.agent("check", "--json", "--table", table, *words, **options))


def outcomes(checked):
    (layer,) = checked["layers"]
    return {chip["chip"]: chip for chip in layer["chips"]}


def test_an_old_agent_reads_the_table_of_the_published_results(tmp_path):
    table, path = report("table", ROOT / "results" / "published.json"), tmp_path / "table.json"
    path.write_text(json.dumps(table))
    checked = old_check(path, "--shape", "4096x2048", "--fail-on-hit", status=3)
    assert classes(checked).items() >= classes(table).items() and not checked["simulated"]
    found = outcomes(checked)
    assert [found[chip]["outcome"] for chip in ("M1", "M1 Max", "M3", "M4 Pro", "M5 Max")] == [
        "measured_miss", "measured_hit", "measured_hit", "measured_hit", "measured_miss"]
    assert found["M4 Pro"]["basis"]["ratio"] == pytest.approx(3.2, rel=0.1)
    assert old_check(path, DECODER, "--chip", "M3")["chips"][0]["lost_us_per_token"] > 0
    old_check(path, "--shape", "4096x2016", "--fail-on-hit")


def test_an_old_agent_reads_a_servers_table_of_a_fleet_with_fixes(tmp_path, serve):
    server = serve(outputs.fleet(tmp_path), *showcase.OPTIONS)
    assert server.get("/v1/table.json").json()["fixes"]
    checked = old_check(f"{server.url}/v1/table.json", "--shape", "4096x2048")
    found = outcomes(checked)
    assert checked["simulated"] and found["M2 Max"]["outcome"] == "unknown"
    # The newest macOS decides, and the time of a fix is not taken for that of the shape.
    for chip, outcome, ratio in ("M4 Pro", "measured_miss", 1.04), ("M1", "measured_hit", 2.72):
        assert (found[chip]["outcome"], found[chip]["basis"]["os_version"]) == (outcome, "27.2.1")
        assert found[chip]["basis"]["ratio"] == pytest.approx(ratio, rel=0.15)
    assert found["M1"]["lost_us"] == pytest.approx(877, rel=0.2)


def test_the_results_folder_of_the_release_gives_its_table(tmp_path):
    def figures(table):
        return {tuple(row[name] for name in ("chip", "cout", "cin_on", "off_us", "on_us", "ratio"))
                for row in table["rows"]}

    results = shutil.copytree(released.SOURCE / "results", tmp_path / "results")
    old, new = json.loads((results / "table.json").read_text()), report("table", results)
    assert (classes(new), figures(new), new["set_aside"]) == (classes(old), figures(old), [])


def test_a_store_and_an_export_of_the_release_lose_nothing(tmp_path):
    """The frozen store is small. This one has sweeps, fixes, energy, failures and many keys."""
    fleet, db, export = outputs.fleet(tmp_path), tmp_path / "fleet.db", tmp_path / "export"
    released.aggregator("ingest", "--db", db, fleet, *showcase.OPTIONS)
    released.aggregator("export", "--db", db, "--out", export, "--no-samples", "--allow-simulated")
    whole = aggregator("table", "--format", "json", fleet, *showcase.OPTIONS).stdout
    for source in ["--db", db], [export]:
        assert aggregator("table", "--format", "json", "--allow-simulated", *source).stdout == whole
