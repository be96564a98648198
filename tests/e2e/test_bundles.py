"""The bundle format, against stock zstd and ssh-keygen, and each way of refusing one."""
import csv
import json
import random
import subprocess

import pytest

from support import bundles
from support.bundles import arm, pack, result, scan
from support.programs import ROOT, aggregator, needs_linux, on_virtual_mac, report, run, validate


def test_a_bundle_made_with_stock_tools_is_accepted(pile):
    key = pile.key()
    name = pile.add(result(future_field={"kept": True}), key)
    assert aggregator("verify", *pile.path.iterdir()).stdout.startswith(f"ok {name} {key.text} ")


@needs_linux
def test_stock_tools_read_and_verify_the_agents_bundle(tmp_path):
    on_virtual_mac("m4-pro", "--no-upload", "--rounds", 1, "--out", tmp_path / "out")
    bundle = (tmp_path / "out" / "run.anefleet.zst").read_bytes()
    document = validate(bundles.unpack(bundle), "result")
    (tmp_path / "sig").write_bytes(bundle[8:512])
    (tmp_path / "allowed").write_text(f"mac {document['key']}\n")
    verify = ["ssh-keygen", "-Y", "verify", "-f", tmp_path / "allowed", "-I", "mac",
              "-n", bundles.RESULT, "-s", tmp_path / "sig"]
    assert subprocess.run(verify, input=bundle[512:], capture_output=True).returncode == 0
    assert subprocess.run(verify, input=bundle[513:], capture_output=True).returncode != 0


def text_of(key, **changes):
    return json.dumps({**result(), "key": key.text, **changes}).encode()


def with_samples(ns):
    return result(scan(arms=[{**arm("point", 4096, 2040, 1), "ns": ns}]))


REFUSALS = {
    "changed": ("bad_signature", lambda key, good: good[:-1] + bytes([good[-1] ^ 1])),
    "truncated": ("bad_signature", lambda key, good: good[:-9]),
    "header only": ("not_a_bundle", lambda key, good: good[:512]),
    "empty": ("not_a_bundle", lambda key, good: b""),
    "padding": ("bad_signature", lambda key, good: good[:511] + b" " + good[512:]),
    "namespace": ("bad_signature", lambda key, good: key.sign(good[512:], "file")),
    "other use": ("unknown_schema", lambda key, good: key.sign(good[512:], bundles.WITHDRAWAL)),
    "re-signed": ("wrong_key", lambda key, good: bundles.Key(key.path.parent).sign(good[512:])),
    "two frames": ("bad_compression", lambda key, good: key.sign(good[512:] * 2)),
    "not zstd": ("bad_compression", lambda key, good: key.sign(text_of(key))),
    "packed size": ("too_large", lambda key, good: key.seal(
        result(junk=random.Random(1).randbytes(1 << 20).hex()))),
    "unpacked size": ("too_large", lambda key, good: key.seal(result(junk=" " * (8 << 20)))),
    "window": ("too_large", lambda key, good: key.sign(pack(text_of(key), "--long=27"))),
    "nesting": ("too_deep", lambda key, good: key.seal(result(x=json.loads("[" * 32 + "]" * 32)))),
    "repeated key": ("bad_json", lambda key, good: key.sign(
        pack(text_of(key)[:-1] + b', "simulated": true}'))),
    "scans": ("too_large", lambda key, good: key.seal(result(*[scan(rounds=1)] * 65))),
    "samples": ("too_large", lambda key, good: key.seal(with_samples([[1] * 500001]))),
    "negative sample": ("bad_field", lambda key, good: key.seal(with_samples([[-1]]))),
    "empty round": ("bad_field", lambda key, good: key.seal(with_samples([[]]))),
    "no date": ("bad_field", lambda key, good: key.seal(result(started="yesterday"))),
    "later schema": ("unknown_schema", lambda key, good: key.seal(
        result(schema="anefleet.result/2"))),
    "simulated": ("simulated", lambda key, good: key.seal(result(simulated=True))),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_bad_bundle_is_refused_with_its_reason_and_stops_nothing(case, pile, tmp_path):
    reason, spoil = REFUSALS[case]
    key = pile.key()
    bad = pile.path / "from-ann.anefleet.zst"
    bad.write_bytes(spoil(key, key.seal(result())))
    pile.add(result())

    verified = aggregator("verify", bad, *pile.path.glob("[0-9a-f]" * 8 + "*"), status=1)
    assert f"from-ann.anefleet.zst: refused ({reason})" in verified.stderr
    assert verified.stdout.count("ok ") == 1
    table = report("table", pile.path)
    assert [entry["reason"] for entry in table["set_aside"]] == [reason]
    assert table["chips"][0]["machines"] == 1 and "from-ann" not in json.dumps(table)
    aggregator("ingest", "--db", tmp_path / "db", pile.path, status=1)
    assert report("table", "--db", tmp_path / "db")["rows"] == table["rows"]


@pytest.mark.parametrize("command", ["table", "table --by-os", "compare", "wanted"])
def test_every_output_with_a_simulated_run_says_so(command, pile):
    pile.add(result(simulated=True, os="27.0.1/26A434"))
    pile.add(result(simulated=True))

    def printed(form):
        return aggregator(*command.split(), pile.path, "--allow-simulated", "--format", form).stdout

    assert "SIMULATED" in printed("text") and "SIMULATED" in printed("md")
    assert json.loads(printed("json"))["simulated"] is True
    assert {line["simulated"] for line in csv.DictReader(printed("csv").splitlines())} == {"true"}


def test_a_simulated_run_in_a_store_counts_only_when_allowed(pile, tmp_path):
    pile.add(result(simulated=True))
    aggregator("ingest", "--db", tmp_path / "db", pile.path, "--allow-simulated")
    table = report("table", "--db", tmp_path / "db")
    assert (table["rows"], table["set_aside"][0]["reason"]) == ([], "simulated")


def test_the_documented_recipe_verifies_a_bundle(pile, tmp_path):
    (tmp_path / "run.anefleet.zst").write_bytes(pile.key().seal(result()))
    recipe = (ROOT / "docs" / "bundle.md").read_text().split("```sh\n")[1].split("```")[0]
    assert 'Good "anefleet-result-v1" signature' in run("sh", "-ec", recipe, cwd=tmp_path).stdout
