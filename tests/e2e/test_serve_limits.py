"""Each of the server's limits, met on loopback. Forwarded addresses are from the ranges that are
kept for documentation, and are only ever written in a header."""
import contextlib
import http.client
import os
import resource
import select
import socket

import pytest

from support.bundles import result
from support.load import QuickKey, assert_held, fresh
from support.programs import needs_linux, on_virtual_mac
from support.server import NO_LIMITS, PATIENCE_S, Reply, eventually


@pytest.fixture
def dial():
    """Opens a bare connection, and sends the first bytes."""
    with contextlib.ExitStack() as sockets:
        def connect(server, first=b""):
            bare = socket.create_connection((server.host, server.port), PATIENCE_S)
            sockets.enter_context(bare).sendall(first)
            return bare
        yield connect


def post_head(length, more=""):
    headers = f"Host: x\r\nContent-Length: {length}\r\n{more}"
    return f"POST /v1/bundles HTTP/1.1\r\n{headers}\r\n".encode()


def reply_on(bare):
    response = http.client.HTTPResponse(bare)
    response.begin()
    return Reply.read(response)


def is_closed(bare):
    try:
        return bool(select.select([bare], [], [], 0)[0]) and bare.recv(1) == b""
    except ConnectionError:
        return True


def padded(size, key=None):
    """A good bundle of a little more than that many bytes."""
    return fresh(key, padding=os.urandom(size).hex())


def sent_from(server, forwarded_for):
    return server.upload(fresh(), {"X-Forwarded-For": forwarded_for}).status


def test_a_key_has_a_rate_that_a_replay_does_not_use_up(serve):
    server, key, document = serve("--key-rate", 2), QuickKey(), result()
    first = key.seal(document)
    assert [server.upload(first).status for _ in range(4)] == [201, 200, 200, 200]
    assert server.upload(fresh(key)).status == 201

    refused = server.upload(fresh(key))
    assert refused.refusal == (429, "key_rate")
    assert 1700 < int(refused.headers["Retry-After"]) <= 1800
    assert server.upload(first).status == 200
    assert server.upload(fresh()).status == 201
    assert server.withdraw(key.withdraw(document["run_id"])).status == 201


def test_an_address_has_a_rate_that_junk_and_bulk_use_up(serve):
    server = serve("--address-rate", 4)
    assert server.upload(b"junk").status == 400
    assert server.upload(padded(140_000)).status == 201
    assert server.upload(fresh()).refusal == (429, "address_rate")
    assert server.get("/v1/table.json").status == 200


@pytest.mark.parametrize("words", [(), ("--proxy", "192.0.2.1")])
def test_the_forwarded_address_of_a_stranger_is_ignored(serve, words):
    server = serve("--address-rate", 1, *words)
    assert [sent_from(server, f"198.51.100.{host}") for host in (1, 2)] == [201, 429]


def test_behind_a_proxy_each_client_has_its_own_rate(serve):
    server = serve("--address-rate", 1, "--proxy", "127.0.0.1,192.0.2.1")
    cases = [
        ("198.51.100.1", 201),
        ("198.51.100.2", 201),
        ("203.0.113.9, 198.51.100.1", 429),  # the client wrote the first itself
        ("198.51.100.1, 192.0.2.1", 429),  # through both proxies
        ("::ffff:198.51.100.2", 429),
        ("2001:db8:0:100::1", 201),
        ("2001:db8:0:1ff::2", 429),  # the same /56
        ("2001:db8:0:200::1", 201),
        ("nonsense", 201),  # counted as the proxy's own
        ("other nonsense", 429),
    ]
    assert [(header, sent_from(server, header)) for header, _ in cases] == cases


def test_costly_requests_use_up_only_their_own_share_of_the_processor(serve):
    server = serve("--address-cpu", 1, "--proxy", "127.0.0.1")
    greedy = {"X-Forwarded-For": "198.51.100.1"}
    costly = fresh(padding=[0] * 400_000)
    eventually(lambda: server.upload(costly, greedy).status == 429)
    assert server.get("/v1/table.json", greedy).status == 200
    # The share grows back all the while, so it may have room for a page or two.
    eventually(lambda: server.upload(costly, greedy).status == 429
               and server.get("/nothing", greedy).status == 429)
    assert sent_from(server, "198.51.100.2") == 201


@pytest.mark.parametrize("head", [post_head(2**40), post_head(2**21, "Expect: 100-continue\r\n")])
def test_a_huge_body_is_refused_before_it_is_sent(serve, dial, head):
    assert reply_on(dial(serve(), head)).refusal == (413, "too_large")


def test_a_body_with_no_end_is_cut_off(serve):
    server = serve()
    with pytest.raises(ConnectionError):
        server.upload(bytes(2**20) for _ in range(100))
    assert server.upload(fresh()).status == 201


def test_a_huge_head_is_refused(serve, dial):
    bare = dial(serve(), b"GET / HTTP/1.1\r\nCookie: " + b"x" * 33_000 + b"\r\n\r\n")
    assert reply_on(bare).status == 431


def test_large_bodies_are_held_only_so_many_at_once(serve, dial):
    server, large = serve(*NO_LIMITS), padded(100_000)
    held = []
    while server.upload(large).status != 503:
        assert len(held) < 200
        held.append(dial(server, post_head(2**20) + bytes(70_000)))
    assert len(held) >= 128
    assert server.upload(fresh()).status == 201
    for bare in held:
        bare.close()
    eventually(lambda: server.upload(large).status in (200, 201))


@pytest.mark.parametrize("flag, refusal", [("--max-connections", (503, "busy")),
                                           ("--address-connections", (429, "address_connections"))])
def test_a_connection_past_the_limit_is_told_so(serve, dial, flag, refusal):
    server, request = serve(flag, 3), b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
    held = [dial(server, request) for _ in range(3)]
    assert [reply_on(bare).status for bare in held] == [200] * 3
    assert server.upload(fresh()).refusal == refusal

    flood = [dial(server) for _ in range(100)]
    eventually(lambda: all(map(is_closed, flood)))
    held[0].sendall(request)
    assert reply_on(held[0]).status == 200
    held[0].close()
    eventually(lambda: server.get("/healthz").status == 200)


def test_a_proxy_may_have_more_connections_than_a_client(serve, dial):
    server = serve("--address-connections", 1, "--proxy", "127.0.0.1")
    held = [dial(server, b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n") for _ in range(3)]
    assert [reply_on(bare).status for bare in held] == [200] * 3


def test_few_open_files_mean_few_connections(serve):
    server = serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)))
    assert "only 50 connections" in server.log


def test_silent_and_dripping_clients_are_cut_off(serve, dial):
    server = serve("--timeout", 1)
    silent = dial(server)
    drips = [dial(server, b"GET / HTTP/1.1\r\nX-Slow: "), dial(server, post_head(100_000))]

    def drip():
        for bare in drips:
            with contextlib.suppress(ConnectionError):
                bare.send(b"x")
        return all(map(is_closed, [silent, *drips]))

    eventually(drip)
    assert server.metric("connections_timed_out_total") == 3


def test_a_client_that_does_not_read_is_cut_off(serve, dial, tmp_path):
    (tmp_path / "dl").mkdir()
    (tmp_path / "install.sh").write_text("\nurl=''\n")
    with open(tmp_path / "dl" / "large", "wb") as large:
        large.truncate(2**27)
    server = serve("--timeout", 1, "--release", tmp_path)
    dial(server, b"GET /dl/large HTTP/1.1\r\nHost: x\r\n\r\n").recv(1)
    eventually(lambda: server.metric("connections") == 1)


def test_a_store_at_its_limit_takes_only_withdrawals(serve):
    server, key, document = serve("--max-store", 1), QuickKey(), result()
    first = key.seal(document)
    server.upload(first)
    eventually(lambda: server.upload(padded(50_000)).status != 201)
    assert server.upload(fresh()).refusal == (503, "store_full")
    assert server.upload(first).status == 200
    assert server.withdraw(key.withdraw(document["run_id"])).status == 201
    assert server.log.count("--max-store") == 1


@needs_linux
def test_on_a_full_disk_the_agent_keeps_its_bundle_and_nothing_is_lost(serve, home):
    server, stored = serve("--allow-simulated"), []
    unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (300_000, unlimited[1]))
    while (reply := server.upload(bundle := fresh())).status == 201:
        stored.append(bundle)
    assert stored and reply.status == 503 and str(server.db.parent) not in reply.text
    assert server.get("/v1/table.json").json()["rows"][0]["runs"] == len(stored)

    on_virtual_mac("m1", "--upload", "--server", server.url, "--rounds", 6, status=None)
    [kept] = (home / "unsent").iterdir()
    stored.append(kept.read_bytes())

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    on_virtual_mac("m1", "upload", "--server", server.url)
    assert_held(server, stored)
    assert server.log.count("storing uploads") == 2  # when it failed, and when it recovered
