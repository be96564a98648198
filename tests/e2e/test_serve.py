"""The server's routes. Every reply is also checked against schemas/openapi.json on its way."""
import json
import os
import random
import socket
import sqlite3

import pytest

from support import bundles, openapi
from support.bundles import bundle_id, result, scan
from support.load import Crowd, QuickKey, assert_held, fresh
from support.programs import ROOT, aggregator, needs_linux, on_virtual_mac
from support.server import NO_LIMITS, eventually

PUBLIC_URL = "https://anefleet.example.org"
OLD, NEW = "27.0.1/26A434", "27.2.1/26B131"


def runs(server):
    return sum(row["runs"] for row in server.get("/v1/table.json").json()["rows"])


def download(server, bundle):
    return server.get(f"/v1/bundles/{bundle_id(bundle)}")


def moderate(server, *words):
    aggregator("moderate", "--db", server.db, *words)


@pytest.fixture
def release(tmp_path):
    folder = tmp_path / "dist"
    (folder / "dl" / "folder").mkdir(parents=True)
    (folder / "install.sh").write_text("#!/bin/sh\n# url='no'\nurl=''\nserver=$url\nurl='later'\n")
    (folder / "dl" / "anefleet-agent-macos-arm64").write_bytes(os.urandom(700_000))
    return folder


def test_a_bundle_sent_twice_counts_once_and_comes_back_the_same(serve, pile):
    server, bundle = serve(), pile.key().seal(result())
    first, second = server.upload(bundle), server.upload(bundle)
    assert (first.status, second.status) == (201, 200)
    assert first.json() == second.json() == {"id": bundle_id(bundle)}
    assert runs(server) == 1
    assert download(server, bundle).body == bundle


def test_the_same_bundle_on_many_connections_is_stored_once(serve):
    server = serve()
    assert len(Crowd(server, [fresh()] * 64, connections=16).join().receipts) == 64
    assert server.metric('replies_total{status="201"}') == runs(server) == 1


def test_a_body_may_come_in_chunks(serve):
    bundle = fresh()
    assert serve().upload(iter([bundle[:100], bundle[100:]])).status == 201


@needs_linux
def test_the_agent_uploads_and_is_told_its_page(serve):
    server = serve("--allow-simulated", "--public-url", PUBLIC_URL)
    done = on_virtual_mac("m4-pro", "--upload", "--server", server.url, "--rounds", 6)
    assert f"{PUBLIC_URL}/runs/" in done.stdout + done.stderr
    table = server.get("/v1/table.json").json()
    assert table["simulated"] and table["chips"][0]["class"] == "m3_class_notch"


def test_what_is_wrong_with_a_bundle_is_named(serve):
    server, key = serve(), QuickKey()
    good, document = fresh(key), json.dumps({**result(), "key": key.text}).encode()
    many_samples = scan(arms=[{**bundles.arm("point", 4096, 2000, 1), "ns": [[1] * 1000] * 501}])
    cases = [
        (b"", 400, "not_a_bundle"),
        (b"hello", 400, "not_a_bundle"),
        (good[:300], 400, "not_a_bundle"),
        (good[:-1], 400, "bad_signature"),
        (good[:-1] + bytes([good[-1] ^ 1]), 400, "bad_signature"),
        (good + b"\0", 400, "bad_signature"),
        (good.ljust(2**20 + 1, b"\0"), 413, "too_large"),
        (iter([good, bytes(2**20)]), 413, "too_large"),
        (key.sign(bundles.pack(b" " * 2**23 + document)), 413, "too_large"),
        (key.sign(bundles.pack(document, "--long=27")), 413, "too_large"),
        (key.sign(b"no zstd frame at all"), 400, "bad_compression"),
        (key.sign(bundles.pack(b"[" * 33 + b"]" * 33)), 400, "too_deep"),
        (QuickKey().sign(good[512:]), 400, "wrong_key"),
        (key.seal(result(*[scan(rounds=1)] * 65)), 413, "too_large"),
        (key.seal(result(many_samples)), 413, "too_large"),
        (fresh(schema="anefleet.result/2"), 400, "unknown_schema"),
        (fresh(simulated=True), 400, "simulated"),
        (key.withdraw("0" * 32), 400, "wrong_route"),
    ]
    assert [server.upload(body).refusal for body, *_ in cases] == [case[1:] for case in cases]
    assert server.withdraw(good).refusal == (400, "wrong_route")
    assert server.metric("inputs_stored_total") == 0


def test_a_read_right_after_a_receipt_shows_the_upload(serve):
    server = serve()
    for count in range(1, 21):
        server.upload(fresh())
        assert runs(server) == count


def test_the_table_is_rebuilt_with_nobody_asking(serve):
    server = serve()
    server.upload(fresh())
    eventually(lambda: server.metric("table_inputs") == 1)


def test_a_withdrawal_holds_before_or_after_its_bundle_and_only_for_its_key(serve):
    server, key = serve(), QuickKey()
    early, late = result(), result()
    server.upload(key.seal(early))
    assert server.withdraw(QuickKey().withdraw(early["run_id"])).status == 201
    assert runs(server) == 1

    withdrawal = key.withdraw(early["run_id"], late["run_id"])
    assert server.withdraw(withdrawal).json() == {"id": bundle_id(withdrawal)}
    assert server.withdraw(withdrawal).status == 200
    assert download(server, withdrawal).body == withdrawal
    for bundle in key.seal(early), key.seal(late):
        assert server.upload(bundle).refusal == (410, "withdrawn")
        assert download(server, bundle).refusal == (410, "withdrawn")
    assert runs(server) == 0


def test_moderation_takes_effect_while_serving(serve):
    server, key, document = serve(), QuickKey(), result()
    alone, signed = fresh(), key.seal(document)
    server.upload(alone)
    server.upload(signed)
    assert runs(server) == 2

    moderate(server, "exclude", bundle_id(alone), "--reason", "made up")
    moderate(server, "exclude", key.text, "--reason", "a flood")
    assert runs(server) == 0
    for reply in (download(server, alone), download(server, signed), server.upload(alone),
                  server.upload(fresh(key))):
        assert reply.refusal == (410, "excluded")
    assert "made up" in download(server, alone).json()["message"]
    assert server.withdraw(key.withdraw(document["run_id"])).status == 201

    moderate(server, "undo", 1, "--reason", "it was real")
    assert download(server, alone).body == alone
    assert runs(server) == 1


def test_ingest_and_backup_work_while_serving(serve, pile, tmp_path):
    server = serve(*NO_LIMITS)
    pile.put(fresh())
    crowd = Crowd(server, [fresh() for _ in range(300)], connections=4)
    eventually(lambda: crowd.receipts)
    before = list(crowd.receipts)
    aggregator("backup", "--db", server.db, "--out", tmp_path / "copy.db")
    aggregator("ingest", "--db", server.db, pile.path)
    assert len(crowd.join().receipts) == 300
    eventually(lambda: runs(server) == 301)
    assert_held(serve("--db", tmp_path / "copy.db"), before)


@pytest.mark.parametrize("seed", range(2))
def test_a_table_kept_up_to_date_is_the_table_made_afresh(serve, seed):
    rng, server = random.Random(seed), serve(*NO_LIMITS)
    keys, sent = [QuickKey() for _ in range(4)], []

    def send(key, document):
        sent.append((key, document))
        server.upload(key.seal(document))

    def new_run():
        return result(scan(on_us=rng.randrange(200, 700)), os=rng.choice([OLD, NEW]))

    steps = [lambda key, old: send(rng.choice(keys), new_run())] * 4 + [
        lambda key, old: send(key, {**new_run(), "run_id": old["run_id"]}),
        lambda key, old: send(rng.choice(keys), {**new_run(), "scans": old["scans"]}),
        lambda key, old: server.withdraw(key.withdraw(old["run_id"])),
    ]
    rulings = {6: ("review", keys[0].text), 12: ("exclude", keys[1].text), 18: ("undo", 2)}
    send(keys[0], new_run())
    for number, step in enumerate(rng.sample(steps * 4, len(steps) * 4)):
        step(*rng.choice(sent))
        if number in rulings:
            moderate(server, *rulings[number], "--reason", "a test")
        printed = aggregator("table", "--format", "json", "--db", server.db).stdout
        eventually(lambda: server.get("/v1/table.json").text == printed)


def test_reports_are_what_the_commands_print(serve, pile):
    for key in QuickKey(), QuickKey(), QuickKey():
        pile.put(key.seal(result(scan(), os=OLD)))
        pile.put(key.seal(result(scan(on_us=204), os=NEW)))
    server = serve(ROOT / "results", pile.path)
    for path, words in {
            "table.json": "table --format json",
            "table.csv": "table --format csv",
            "table.md": "table --format md",
            "table.txt": "table",
            "table.md?by=os": "table --format md --by-os",
            "compare": "compare --format json",
            "compare?format=text&from=&to=": "compare",
            "compare?by=build&format=md": "compare --by-build --format md",
            "compare?from=27.2.1&to=27.0.1": "compare --from 27.2.1 --to 27.0.1 --format json",
            f"compare?from={OLD}&to=26B131&format=text": f"compare --from {OLD} --to 26B131",
            "wanted": "wanted --format json",
            "wanted?format=csv": "wanted --format csv"}.items():
        printed = aggregator(*words.split(), "--db", server.db).stdout
        assert server.get(f"/v1/{path}").text.replace("\r\n", "\n") == printed, path
    assert server.get("/v1/compare").json()["cells"][0]["change"] == "fixed"


def test_a_wrong_request_is_told_why(serve):
    server = serve()
    for query in ("from=27", "from=26&to=26", "from=26&to=27&by=build", "from=x&to=27",
                  "from=26B131&to=27.2.1/26B131", "format=%3Cb%3E%ff", "by=os"):
        assert server.get(f"/v1/compare?{query}").refusal == (400, "bad_query")
    for path in "/v1/", "/v1/moderate", "/v1/bundles/abc", f"/v1/bundles/{'0' * 64}", "/" * 500:
        assert server.get(path).refusal == (404, "not_found")
    for method, path, allowed in ("GET", "/v1/bundles", "POST"), ("DELETE", "/", "GET, HEAD"):
        reply = server.request(method, path)
        assert (reply.refusal, reply.headers["Allow"]) == ((405, "wrong_method"), allowed)


def test_an_etag_changes_only_with_the_content(serve):
    server, key = serve(), QuickKey()
    server.upload(fresh())
    whole = server.get("/v1/table.json")
    tag = whole.headers["ETag"]
    server.withdraw(key.withdraw("0" * 32))
    for held in tag, f'"other", W/{tag}':
        assert server.get("/v1/table.json", {"If-None-Match": held}).status == 304
    head = server.request("HEAD", "/v1/table.json")
    assert (head.body, int(head.headers["Content-Length"])) == (b"", len(whole.body))

    server.upload(fresh())
    assert server.get("/v1/table.json", {"If-None-Match": tag}).status == 200


def test_one_connection_serves_one_request_after_another(serve):
    connection, bundle = serve().connect(), fresh()
    connection.connect()
    first_socket = connection.sock
    for method, path, body, headers, status in [
            ("POST", "/v1/bundles", bundle, {}, 201),
            ("GET", "/v1/table.json", None, {"If-None-Match": "*"}, 304),
            ("POST", "/v1/bundles", bytes(2**21), {}, 413),
            ("HEAD", "/v1/wanted", None, {}, 200),
            ("GET", "/healthz", b"ignored", {}, 200),
            ("POST", "/v1/bundles", bundle, {"If-None-Match": "*"}, 200)]:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.read()
        assert (response.status, connection.sock) == (status, first_socket)


def test_the_site_is_mounted_under_its_policy(serve):
    server, key, document = serve("--public-url", PUBLIC_URL + "/"), QuickKey(), result()
    url = server.upload(key.seal(document)).json()["url"]
    page = url.removeprefix(PUBLIC_URL)
    assert page == f"/runs/{bundle_id(key.seal(document))}.html"
    for path, status in ("/", 200), (page, 200), ("/nothing", 404):
        reply = server.get(path)
        assert (reply.status, reply.headers.get_content_type()) == (status, "text/html")
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert reply.headers["X-Content-Type-Options"] == "nosniff"

    server.withdraw(key.withdraw(document["run_id"]))
    assert server.get(page).status == 410


def test_a_page_is_made_once_whatever_its_query(serve):
    server = serve()
    for number in range(5):
        server.get(f"/?{number}")
        server.get(f"/v1/compare?x={number}")
        server.get(f"/v1/table.json?x={number}")
    assert server.metric("renders_total") == 2


def test_the_installer_points_to_the_public_url_and_never_to_the_host_header(serve, release):
    script = (release / "install.sh").read_text()
    public, private = serve("--release", release, "--public-url", PUBLIC_URL), serve(
        "--release", release)
    for server, url in (public, PUBLIC_URL), (private, private.url):
        served = server.get("/install.sh", {"Host": "other.example.org"}).text
        assert served == script.replace("url=''", f"url='{url}'")

    (release / "install.sh").write_text(script.replace("''", "'https://files.example.org'"))
    assert "url='https://files.example.org'" in private.get("/install.sh").text
    assert "files.example.org" not in public.get("/install.sh").text


def test_downloads_stay_inside_their_folder(serve, release):
    (release / "secret").write_text("secret")
    (release / "dl" / ".hidden").write_text("secret")
    (release / "dl" / "link").symlink_to(release / "secret")
    os.mkfifo(release / "dl" / "pipe")
    server, name = serve("--release", release), "anefleet-agent-macos-arm64"
    assert server.get(f"/dl/{name}").body == (release / "dl" / name).read_bytes()
    for name in ("../secret", "..%2fsecret", "%2e%2e/secret", "folder/../../secret", "..\\secret",
                 str(release / "secret"), "link", "pipe", "folder", ".hidden", "..", "", "x" * 300):
        assert server.get(f"/dl/{name}").refusal == (404, "not_found"), name


def test_without_a_release_there_is_no_installer(serve):
    server = serve()
    assert server.get("/install.sh").status == server.get("/dl/SHA256SUMS").status == 404


def test_every_described_operation_answers(serve, release):
    server, bundle = serve("--release", release), fresh()
    bodies = {"/v1/bundles": bundle, "/v1/withdrawals": QuickKey().withdraw("0" * 32)}
    for template, operations in openapi.DESCRIPTION["paths"].items():
        (method, operation), = operations.items()
        path = template.format(id=bundle_id(bundle), name="anefleet-agent-macos-arm64")
        reply = server.request(method.upper(), path, bodies.get(path))
        assert reply.status in (200, 201), path
        assert openapi.check(method, path, reply) == operation["operationId"]
        assert f"`{method.upper()} {template.format(id='ID', name='NAME')}`" in (
            ROOT / "docs" / "server.md").read_text()


def test_metrics_are_prometheus_text_and_each_is_in_the_manual(serve):
    server = serve()
    server.upload(fresh())
    server.upload(b"")
    lines = [line.split() for line in server.get("/metrics").text.splitlines()]
    typed = {words[2] for words in lines if words[:2] == ["#", "TYPE"]}
    samples = {words[0]: float(words[1]) for words in lines if words[0] != "#"}
    assert {name.split("{")[0] for name in samples} == typed
    assert samples['anefleet_replies_total{status="400"}'] == samples["anefleet_commits_total"] == 1
    manual = (ROOT / "docs" / "operating.md").read_text()
    assert [name for name in typed if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("words, named", [((), 0), (("--log", "requests"), 0),
                                          (("--log", "addresses"), 2)])
def test_the_log_names_nobody_unless_asked(serve, words, named):
    server = serve("--proxy", "127.0.0.1", *words)
    server.upload(b"junk")
    server.get("/v1/%0Aforged%1b[31m", {"X-Forwarded-For": "192.0.2.7"})
    with socket.create_connection((server.host, server.port)) as rude:
        rude.sendall(b"not HTTP at all\r\n\r\n")
        rude.recv(1000)
    server.stop()
    assert server.log.count("127.0.0.1") + server.log.count("192.0.2.7") == named
    assert ("POST /v1/bundles 400" in server.log) == bool(words)
    assert "\nforged" not in server.log and "\x1b" not in server.log


@pytest.mark.parametrize("words, status, message", [
    (("--listen", "8080"), 2, "HOST:PORT"),
    (("--listen", "127.0.0.1:65536"), 2, "HOST:PORT"),
    (("--public-url", "anefleet.example.org"), 2, "--public-url"),
    (("--public-url", "https://example.org/';id'"), 2, "--public-url"),
    (("--public-url", "https:///"), 2, "--public-url"),
    (("--proxy", "127.0.0.1,nginx"), 2, "nginx"),
    (("--timeout", "0"), 2, "--timeout"),
    (("--release", "nowhere"), 1, "nowhere/install.sh"),
    (("nowhere",), 1, "nowhere"),
])
def test_a_wrong_setting_stops_it_before_it_serves(tmp_path, words, status, message):
    done = aggregator("serve", "--db", tmp_path / "fleet.db", "--listen", "127.0.0.1:0", *words,
                      status=status)
    assert message in done.stderr and done.stdout == ""


def test_a_port_in_use_is_named(serve):
    server = serve()
    where = f"127.0.0.1:{server.port}"
    assert where in aggregator("serve", "--db", server.db, "--listen", where, status=1).stderr


def test_a_newer_store_is_refused_untouched(serve):
    server = serve()
    server.stop()
    store = sqlite3.connect(server.db)
    store.execute("PRAGMA user_version = 999")
    store.close()
    before = server.db.read_bytes()
    done = aggregator("serve", "--db", server.db, "--listen", "127.0.0.1:0", status=1)
    assert "999" in done.stderr and server.db.read_bytes() == before


def test_a_table_large_enough_to_go_out_from_a_file_is_whole(serve):
    server = serve(*NO_LIMITS)
    for run in range(24):
        scans = [scan(rounds=1, route=f"route{run}_{number}") for number in range(60)]
        assert server.upload(QuickKey().seal(result(*scans))).status == 201
    printed = aggregator("table", "--format", "json", "--db", server.db).stdout
    assert len(printed) > 512 * 1024
    eventually(lambda: server.get("/v1/table.json").text == printed)

    again = server.get("/v1/table.json")
    assert again.text == printed
    assert server.get("/v1/table.json", {"If-None-Match": again.headers["ETag"]}).status == 304
