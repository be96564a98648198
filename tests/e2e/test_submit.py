"""The agent with a repository and no server: the clipboard, the form and withdrawals."""
import pytest

from support import bundles
from support.mock_server import Reply
from support.programs import AGENT, VIRTUAL_MAC, agent, needs_linux, on_virtual_mac
from support.volunteer import desktop, on_terminal, prose, save, shelved

pytestmark = needs_linux

GITHUB = "https://github.com/Some-One/anefleet"
FORM = "/issues/new?template=result.yml"


def saved(home, name):
    (path,) = home.glob(f"*/{name}.anefleet.zst")
    return path.read_bytes()


def run_and_answer(answer, *words, mac=()):
    status, shown = on_terminal(VIRTUAL_MAC, "m4-pro", *mac, "--", AGENT, "--rounds", 1, *words,
                                answer=answer)
    assert status == 0, shown
    return shown


@pytest.mark.parametrize("repository, site", [
    (GITHUB, "https://some-one.github.io/anefleet"),
    (GITHUB + ".git/", "https://some-one.github.io/anefleet"),
    ("https://github.com/Org/org.github.io", "https://org.github.io"),
])
def test_a_yes_copies_the_armour_and_opens_the_form(home, repository, site):
    shown = run_and_answer(b"y\n", "--repository", repository)
    (name,) = shelved(home, "unsent")
    assert desktop("clipboard") == bundles.armor(saved(home, name))
    assert desktop("opened") == repository.removesuffix(".git/") + FORM + "\n"
    assert f"{site}/runs/{name[:12]}.html" in shown and "BEGIN" not in shown


def test_a_no_touches_neither(home):
    run_and_answer(b"\n", "--repository", GITHUB)
    assert (desktop("clipboard"), desktop("opened"), len(shelved(home, "kept"))) == ("", "", 1)


@pytest.mark.parametrize("env, mac", [({"SSH_CONNECTION": "a 1 b 22"}, []),
                                      ({}, ["--fault", "no-clipboard"])])
def test_over_ssh_or_with_no_clipboard_it_prints_the_text_and_the_address(home, env, mac):
    name = save(home)
    done = on_virtual_mac("m4-pro", "upload", name, "--repository", GITHUB, env=env, mac=mac)
    assert done.stdout == bundles.armor(saved(home, name)) and GITHUB + FORM in done.stderr
    assert desktop("clipboard") == desktop("opened") == ""


def test_with_no_browser_it_says_where_to_paste(home):
    done = on_virtual_mac("m4-pro", "upload", save(home), "--repository", GITHUB,
                          mac=["--fault", "open-failed"])
    assert f"paste and submit it at {GITHUB}{FORM}" in prose(done.stderr) and desktop("clipboard")


def test_a_server_comes_first(home, mock):
    name = save(home)
    agent("upload", name, "--server", mock.url, env={"ANEFLEET_REPOSITORY": GITHUB})
    assert list(mock.stored) == [name]


def test_a_run_is_unsent_until_the_repository_has_its_very_bytes(home, mock):
    name, repository = save(home), f"{mock.url}/owner/name"
    agent("upload", name, "--repository", repository)
    for reply in Reply(404), Reply(200, b"Please sign in"):
        mock.script = [reply]
        done = agent("upload", "--repository", repository)
        assert done.stdout == bundles.armor(saved(home, name))
    mock.script = [Reply(200, saved(home, name))]
    assert "No bundle is waiting" in agent("upload", "--repository", repository).stderr
    assert shelved(home, "sent") == [name]
    assert {request.path for request in mock.requests} == {
        f"/owner/name/raw/HEAD/results/bundles/{name[:2]}/{name}.anefleet.zst"}


def test_what_an_issue_cannot_hold_is_left_for_the_next_or_for_a_pull_request(home):
    def of_size(rounds):
        arms = [bundles.arm(role, 4096, cin, 600, rounds, 0.2)
                for role, cin in [("control", 2016), ("probe", 2048)]]
        return save(home, bundles.result({**bundles.scan(), "name": "noisy", "arms": arms},
                                         *(bundles.scan(rounds=rounds) for _ in range(5))))

    first, second, huge = of_size(100), of_size(100), of_size(250)
    done = agent("upload", first, second, "--repository", GITHUB, status=1)
    assert done.stdout == bundles.armor(saved(home, first)) and "same issue" in done.stderr
    assert "pull request" in agent("upload", huge, "--repository", GITHUB, status=1).stderr


def test_a_withdrawal_goes_the_same_way_and_can_be_printed_again(home):
    name = save(home)
    done = on_virtual_mac("m4-pro", "withdraw", name, "--repository", GITHUB)
    (withdrawal,) = shelved(home, "withdrawals")
    assert "Nothing is withdrawn until then" in done.stdout and shelved(home, "withdrawn") == [name]
    assert desktop("clipboard") == bundles.armor(saved(home, withdrawal))
    assert agent("show", "--armor", withdrawal[:12]).stdout == desktop("clipboard")
    assert "was withdrawn" in agent("upload", name, "--repository", GITHUB, status=1).stderr


def test_a_withdrawal_is_not_lost_before_it_arrives(home, mock, monkeypatch):
    monkeypatch.setenv("ANEFLEET_REPOSITORY", f"{mock.url}/owner/name")
    agent("withdraw", save(home))
    (name,) = shelved(home, "withdrawals")
    withdrawal = saved(home, name)

    mock.script = [Reply(404), Reply(404)]
    assert agent("upload").stdout == bundles.armor(withdrawal)
    assert "nothing was removed" in agent("uninstall", "--purge", status=1).stderr

    mock.script = [Reply(200, withdrawal), Reply(200, withdrawal)]
    assert "No bundle is waiting" in agent("upload").stderr
    agent("uninstall", "--purge")
    assert not home.exists() and {request.path for request in mock.requests} == {
        f"/owner/name/raw/HEAD/results/withdrawals/{name[:2]}/{name}.anefleet.zst"}


def test_show_reads_armour_too(home, tmp_path):
    name, text = save(home), tmp_path / "pasted.txt"
    text.write_text("> " + agent("show", "--armor", name).stdout, encoding="utf-16")
    assert agent("show", text).stdout == agent("show", name).stdout
    text.write_text(bundles.armor(saved(home, name))[:-40])
    assert "cut short" in agent("show", text, status=1).stderr


@pytest.mark.parametrize("address", ["owner/name", "http://example.org/a/b", GITHUB + "?tab=about"])
def test_a_bad_address_is_named_before_any_measuring(home, address):
    assert address in on_virtual_mac("m4-pro", "--repository", address, status=2).stderr
    assert not home.exists()
