"""Consent, delivery and withdrawal, against a server that misbehaves."""
import json
import signal
import subprocess

import pytest

from support import bundles
from support.mock_server import DROP, HANG, LOSE_REPLY, MockServer, Reply
from support.programs import agent, validate
from support.volunteer import DRIVER, hand_over, on_terminal, payload_file, save, shelved

PORTAL = Reply(200, b"<html>Welcome to the airport. Please sign in.</html>")


def upload_run(home, server, **options):
    return hand_over(home, None, "--upload", "--server", server.url, **options)


def ask(home, server, **options):
    return on_terminal(DRIVER, "--payload", payload_file(home.parent), "--server", server.url,
                       **options)


def test_an_upload_sends_the_saved_bytes_and_prints_the_page(home, mock):
    done = upload_run(home, mock)
    [name] = shelved(home, "sent")
    assert [(r.method, r.path) for r in mock.requests] == [("POST", "/v1/bundles")]
    assert mock.stored == {name: (home / "sent" / f"{name}.anefleet.zst").read_bytes()}
    assert f"Its page: {mock.url}/runs/{name}\n" in done.stdout


def test_json_says_what_became_of_the_bundle(home, mock):
    done = hand_over(home, None, "--json", "--upload", env={"ANEFLEET_SERVER": mock.url + "/"})
    bundle = validate(json.loads(done.stdout), "verdict")["bundle"]
    assert (bundle["state"], bundle["url"]) == ("sent", f"{mock.url}/runs/{bundle['id']}")
    assert mock.requests[0].path == "/v1/bundles"


@pytest.mark.parametrize("answer", [b"y\n", b" YES \n"])
def test_the_question_comes_after_the_save_and_the_verdict(home, mock, answer):
    def nothing_is_sent_yet():
        assert len(shelved(home, "kept")) == 1 and not mock.requests

    status, shown = ask(home, mock, answer=answer, when_asked=nothing_is_sent_yet)
    assert status == 0 and list(mock.stored) == shelved(home, "sent") != []
    assert shown.index("Verdict: affected") < shown.index("PUBLIC") < shown.index("[y/N]")
    assert "CC0" in shown and "288 timings" in shown


@pytest.mark.parametrize("answer", [b"\n", b"n\n", b"yesterday\n", b"\x04"])
def test_anything_but_yes_is_no_and_stays_no(home, mock, answer):
    status, shown = ask(home, mock, answer=answer, typed_ahead=b"y\n")
    assert status == 0 and "Nothing was sent." in shown
    [name] = shelved(home, "kept")
    assert f"upload {name[:12]}" in agent("upload", "--server", mock.url).stderr
    assert not mock.requests

    agent("upload", name[:12], "--server", mock.url)
    assert list(mock.stored) == shelved(home, "sent") == [name]


def test_ctrl_c_at_the_question_keeps_the_bundle(home, mock):
    status, _ = ask(home, mock, answer=b"\x03")
    assert status == -signal.SIGINT and len(shelved(home, "kept")) == 1 and not mock.requests


def test_a_waiting_question_does_not_block_the_next_run(home, mock):
    ask(home, mock, answer=b"n\n", when_asked=lambda: save(home))
    assert len(shelved(home, "kept")) == 2


def test_without_a_terminal_nothing_is_sent(home, mock):
    done = hand_over(home, None, "--server", mock.url, input="y\n")
    assert "no terminal" in done.stderr and not mock.requests


def test_without_a_server_the_agent_says_so_and_the_bundle_waits(home, mock):
    assert "no server is set" in hand_over(home).stderr
    assert "no server is set" in hand_over(home, None, "--upload", status=1).stderr
    assert "no server is set" in agent("upload", status=1).stderr
    waiting = shelved(home, "unsent")
    agent("upload", "--server", mock.url)
    assert list(mock.stored) == waiting and len(waiting) == 1


@pytest.mark.parametrize("trouble", [DROP, LOSE_REPLY, Reply(408), Reply(429), Reply(500),
                                     Reply(503), Reply(200, b"{", {"Content-Length": 99})])
def test_passing_trouble_is_outlasted(home, mock, trouble):
    mock.script = [trouble] * 3
    assert upload_run(home, mock).stderr.count("trying again") == 3
    assert list(mock.stored) == shelved(home, "sent") and len(mock.stored) == 1


@pytest.mark.parametrize("trouble, attempts, words", [
    (DROP, 4, "no answer"),
    (Reply(500, b"Traceback"), 4, "status 500"),
    (Reply(503, {"error": "store_full", "message": "no room\x1b[2J"}), 4, "(store_full): no room?"),
    (Reply(429, headers={"Retry-After": 3600}), 1, "pause of 3600 s"),
    (Reply(400, {"error": "bad_field", "message": "scan 1 is odd"}), 1, "scan 1 is odd"),
    (PORTAL, 1, "not with a receipt"),
    (Reply(201, {"id": "0" * 64}), 1, "not with a receipt"),
    (Reply(200, b"x" * (2 << 20)), 1, "over the limit"),
    (Reply(307, headers={"Location": "/v1/bundles"}), 1, "status 307"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_lasting_trouble_leaves_the_bundle_for_upload(home, mock, trouble, attempts, words):
    mock.script = [trouble] * attempts
    done = upload_run(home, mock, status=1)
    [name] = shelved(home, "unsent")
    assert len(mock.requests) == attempts and "Verdict: affected" in done.stdout
    assert words in done.stderr and f"upload {name[:12]} --server {mock.url}" in done.stderr

    agent("upload", "--server", mock.url)
    assert list(mock.stored) == shelved(home, "sent") == [name]


def test_retry_after_is_respected(home, mock):
    mock.script = [Reply(429, headers={"Retry-After": 1})]
    upload_run(home, mock)
    assert mock.requests[1].at - mock.requests[0].at >= 1


def test_a_silent_server_times_out(home, mock):
    mock.script = [HANG]
    assert "timed out" in upload_run(home, mock, env={"ANEFLEET_TIMEOUT_S": 1}).stderr


def test_a_bundle_that_the_server_will_never_take_stops_waiting(home, mock):
    mock.script = [Reply(410, {"error": "withdrawn", "message": "it was withdrawn"})]
    upload_run(home, mock, status=1)
    assert len(shelved(home, "kept")) == 1 and not shelved(home, "unsent")


def test_a_page_that_is_not_an_address_is_not_printed(home, mock):
    name = save(home)
    mock.script = [Reply(201, {"id": name, "url": "https://example.org/\x1b]0;x\x07"})]
    assert "Its page" not in agent("upload", name, "--server", mock.url).stdout


def test_loopback_never_goes_through_a_proxy(home, mock):
    with MockServer() as proxy:
        upload_run(home, mock, env={"no_proxy": "", "NO_PROXY": "", "http_proxy": proxy.url})
    assert mock.stored and not proxy.requests


def test_https_needs_a_trusted_certificate(home, tmp_path):
    pem = tmp_path / "server.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem],
                   check=True, capture_output=True)
    with MockServer(pem) as server:
        assert "cannot trust the certificate" in upload_run(home, server, status=1).stderr
        assert not server.requests
        agent("upload", "--server", server.url, env={"CURL_CA_BUNDLE": pem})
        upload_run(home, server, env={"CURL_CA_BUNDLE": "", "SSL_CERT_FILE": pem})
    assert sorted(server.stored) == shelved(home, "sent") and len(server.stored) == 2


def test_one_bad_file_does_not_stop_the_rest(home, mock, pile, tmp_path):
    name = pile.add(bundles.result())
    good = pile.path / f"{name}.anefleet.zst"
    (tmp_path / "cut").write_bytes(good.read_bytes()[:-1])
    done = agent("upload", tmp_path / "cut", good, good, "--server", mock.url, status=1)
    assert "1 of 3 not sent" in done.stderr and "already has" in done.stdout
    assert list(mock.stored) == [name] and good.exists()


def withdrawn_runs(request):
    assert request.path == "/v1/withdrawals"
    return sorted(validate(bundles.unpack(request.body), "withdrawal")["run_ids"])


@pytest.mark.parametrize("by", ["bundle id", "run id", "file", "id of a deleted bundle"])
def test_withdraw_names_one_run(home, mock, by):
    document = bundles.result()
    name, other = save(home, document), save(home)
    agent("upload", name, other, "--server", mock.url)
    path = home / "sent" / f"{name}.anefleet.zst"
    if by == "id of a deleted bundle":
        path.unlink()
    word = {"bundle id": name[:8].upper(), "run id": document["run_id"], "file": path}.get(by, name)

    agent("withdraw", word, "--server", mock.url)
    assert withdrawn_runs(mock.requests[-1]) == [document["run_id"]]
    assert (shelved(home, "withdrawn"), shelved(home, "sent")) == ([name], [other])
    assert "was withdrawn" in agent("upload", name, "--server", mock.url, status=1).stderr


def test_a_download_is_not_redirected_to_plain_http(home, mock):
    save(home)
    mock.script = [Reply(302, headers={"Location": f"{mock.url}/elsewhere"})]
    assert "not saved here" in agent("withdraw", "0" * 64, "--server", mock.url, status=1).stderr
    assert len(mock.requests) == 1


def test_an_id_that_fits_two_runs_withdraws_neither(home, mock):
    for digit in "12":
        save(home, bundles.result(run_id="abcdef" + digit * 26))
    assert "several ids" in agent("withdraw", "abcdef", "--server", mock.url, status=1).stderr
    assert not mock.requests


def test_withdraw_all_covers_every_shelf_but_not_other_keys(home, mock, pile):
    documents = [bundles.result() for _ in range(3)]
    hand_over(home, documents[0])
    hand_over(home, documents[1], "--upload", "--server", mock.url)
    hand_over(home, documents[2], "--upload", status=1)
    stranger = pile.add(bundles.result())
    agent("upload", pile.path / f"{stranger}.anefleet.zst", "--server", mock.url)
    assert "another key" in agent("withdraw", stranger, "--server", mock.url, status=1).stderr

    agent("withdraw", "--all", "--server", mock.url)
    assert withdrawn_runs(mock.requests[-1]) == sorted(d["run_id"] for d in documents)
    assert len(shelved(home, "withdrawn")) == 3 and shelved(home, "sent") == [stranger]


def test_a_withdrawal_without_a_receipt_is_not_called_done(home, mock):
    hand_over(home, None, "--upload", status=1)
    mock.script = [PORTAL]
    done = agent("withdraw", "--all", "--server", mock.url, status=1)
    assert "Nothing is withdrawn yet" in done.stderr and "Withdrew" not in done.stdout
    assert not shelved(home, "withdrawn") and not shelved(home, "unsent")

    [request] = (home / "withdrawals").iterdir()
    assert "A withdrawal of these runs" in agent("show", request).stdout
    agent("upload", request, "--server", mock.url)
    assert len(withdrawn_runs(mock.requests[-1])) == 1


def test_a_damaged_bundle_does_not_stop_the_withdrawal_of_the_rest(home, mock):
    damaged, sound = save(home), save(home)
    (home / "kept" / f"{damaged}.anefleet.zst").write_bytes(b"")
    assert "not withdrawn" in agent("withdraw", "--all", "--server", mock.url, status=1).stderr
    assert shelved(home, "withdrawn") == [sound]


@pytest.mark.parametrize("words", [["withdraw"], ["withdraw", "--all", "abcdef"], ["show"],
                                   ["upload", "--server", "nonsense"]])
def test_wrong_usage(words):
    agent(*words, status=2)
