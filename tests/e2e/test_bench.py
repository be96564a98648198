"""The benchmarks' fleet and baselines give right answers. Nothing here is timed."""
import json
import sqlite3

import pytest

from support.programs import BIN, aggregator, needs_linux, on_virtual_mac, report, run, validate

pytestmark = needs_linux

HELPER = BIN / "bench-helper"
SIZE, MACHINES = 60, 15


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    on_virtual_mac("m4-pro", "--no-upload", "--out", folder, env={"ANEFLEET_HOME": folder / "home"})
    payload = folder / "payload.json"
    payload.write_text(run("zstd", "-dc", folder / "run.anefleet.zst").stdout)
    run(HELPER, "fleet", "--count", SIZE, "--machines", MACHINES, "--out", folder / "fleet",
        payload, payload)
    return folder / "fleet"


def test_the_fleet_is_signed_distinct_and_simulated(fleet, tmp_path):
    payloads = [json.loads(run("zstd", "-dc", path).stdout) for path in fleet.iterdir()]
    validate(payloads[0], "result")
    assert len({payload["run_id"] for payload in payloads}) == SIZE
    assert 1 < len({payload["key"] for payload in payloads}) <= MACHINES

    refusing = aggregator("ingest", "--db", tmp_path / "fleet.db", fleet, status=1)
    assert refusing.stderr.count("refused (simulated)") == SIZE
    table = report("table", "--allow-simulated", fleet)
    assert sum(build["runs"] for build in table["builds"]) == SIZE
    assert {aside["reason"] for aside in table["set_aside"]} <= {"noisy", "slept", "off_lattice"}


def test_the_ingest_baseline_keeps_every_bundle_and_checks_signatures(fleet, tmp_path):
    bundles = sorted(path.read_bytes() for path in fleet.iterdir())
    run(HELPER, "bare-ingest", tmp_path / "bare.db", fleet)
    held = sqlite3.connect(tmp_path / "bare.db").execute("SELECT bytes FROM bundles")
    assert sorted(bundle for bundle, in held) == bundles

    (tmp_path / "mixed").mkdir()
    (tmp_path / "mixed" / "bundle").write_bytes(bundles[0][:512] + bundles[1][512:])
    run(HELPER, "bare-ingest", tmp_path / "other.db", tmp_path / "mixed", status=1)


def test_the_load_client_counts_only_new_receipts(fleet, serve):
    server = serve("--allow-simulated")
    upload = (HELPER, "upload", "--port", server.port, "--connections", 4, fleet)
    assert len(run(*upload).stdout.splitlines()) == SIZE
    assert "HTTP/1.1 200" in run(*upload, status=1).stderr
