"""An id is printed at one length, and is taken wherever an id is."""
import json
import re

import pytest

from support import showcase
from support.bundles import result
from support.load import QuickKey
from support.measuring import BRIEF, SMALL
from support.pages import Page
from support.programs import agent, aggregator, needs_linux, on_virtual_mac, report


@pytest.fixture
def bundle(pile):
    """One that the table lists."""
    return pile.add(result(host={"hw_model": "Mac15,13"}), QuickKey())


def test_every_short_id_has_twelve_digits(bundle, pile, tmp_path):
    aggregator("site", "--out", tmp_path / "site", pile.path)
    lists = [Page(path).text for path in (tmp_path / "site" / "lists").glob("[rs]*-1.html")]
    texts = [aggregator("table", pile.path, "--format", form).stdout for form in ("text", "md")]
    assert [re.findall(bundle[:6] + r"\w*", text) for text in lists + texts] == [[bundle[:12]]] * 4


def test_the_static_site_leads_from_a_short_id_to_its_run(bundle, pile, tmp_path):
    aggregator("site", "--out", tmp_path / "site", pile.path)
    page = Page(tmp_path / "site" / "runs" / f"{bundle[:12]}.html")
    assert f"0; url={bundle}.html" in page.values("content")


@pytest.mark.parametrize("digits", [6, 10, 12, 16, 64])
def test_the_server_takes_the_start_of_an_id_in_either_case(digits, bundle, pile, serve):
    server, typed = serve(pile.path), bundle[:digits].upper()
    whole = (pile.path / f"{bundle}.anefleet.zst").read_bytes()
    assert server.get(f"/v1/bundles/{typed}").body == whole
    assert server.get(f"/runs/{typed}.anefleet.zst").body == whole
    assert f"0; url={bundle}.html" in Page(server.get(f"/runs/{typed}.html").text).values("content")
    for wrong in (bundle[:5], bundle + "0", bundle[:11] + "g"):
        assert server.get(f"/v1/bundles/{wrong}").refusal == (404, "not_found")
        assert server.get(f"/runs/{wrong}.html").status == 404


@pytest.mark.parametrize("where", ["store", "results folder", "path"])
def test_moderate_finds_the_whole_id(where, bundle, pile, tmp_path):
    if where == "store":
        aggregator("ingest", "--db", tmp_path / "db", pile.path)
        words = ["--db", tmp_path / "db"]
    elif where == "results folder":
        showcase.add_published(pile)
        words = ["--log", pile.path / "moderation.jsonl"]
    else:
        words = ["--log", tmp_path / "moderation.jsonl", pile.path]
    missing = aggregator("moderate", "exclude", "0" * 12, *words, "--reason", "x", status=1)
    assert "no input has the id 000000000000" in missing.stderr
    done = aggregator("moderate", "exclude", bundle[:12], *words, "--reason", "x")
    assert json.loads(done.stdout)["input"] == bundle


def test_moderate_takes_a_run_id_unless_two_keys_claim_it(pile, tmp_path):
    document = result()
    words = ["moderate", "exclude", document["run_id"], pile.path, "--log", tmp_path / "log",
             "--reason", "x"]
    bundle = pile.add(document, QuickKey())
    assert json.loads(aggregator(*words).stdout)["input"] == bundle
    pile.add(document, QuickKey())
    assert "several ids start with" in aggregator(*words, status=1).stderr


@needs_linux
def test_withdraw_takes_the_short_id_of_a_bundle_that_is_no_longer_here(home, serve):
    server = serve("--allow-simulated")
    on_virtual_mac("m1", "run", *SMALL, *BRIEF, "--upload", "--server", server.url)
    short = agent("show", "--list").stdout.split()[0]
    assert len(short) == 12
    next(home.glob("sent/*")).unlink()
    agent("withdraw", short, "--server", server.url)
    assert server.get(f"/v1/bundles/{short}").status == 410
    assert report("table", "--db", server.db, "--allow-simulated")["builds"] == []
