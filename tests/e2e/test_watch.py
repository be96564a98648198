"""The launchd job, on the virtual Mac, whose launchctl starts a job only when it is kickstarted."""
import concurrent.futures
import json
import os
import plistlib
import shutil
import socket

import pytest

from support import bundles
from support.measuring import watchdog_for
from support.mock_server import Reply
from support.programs import (AGENT, FIXTURES, VIRTUAL_MAC, agent, needs_linux, on_virtual_mac, run,
                              validate)
from support.volunteer import desktop, hand_over, on_terminal, save, shelved

pytestmark = needs_linux

BEFORE, AFTER = ("--os", "26.6.2/25G83"), ("--os", "27.2.1/26B131")
WAITING = (*BEFORE, "--fault", "battery")


@pytest.fixture
def plist(tmp_path):
    return tmp_path / "user" / "Library" / "LaunchAgents" / "anefleet.watch.plist"


def watch(*words, mac=BEFORE, **options):
    return on_virtual_mac("m4-pro", "watch", *words, mac=mac, **options)


def next_hour(*mac, **options):
    launchctl = f'"$ANEFLEET_SYSROOT/bin/launchctl" kickstart gui/{os.getuid()}/anefleet.watch'
    return run(VIRTUAL_MAC, "m4-pro", *mac, "--", "sh", "-c", launchctl, **options)


def builds(home):
    documents = [bundles.unpack(path.read_bytes()) for path in home.glob("*/*.anefleet.zst")]
    return sorted(d["host"]["os_build"] for d in documents if d["method"].get("scheduled"))


def test_one_scheduled_run_now_and_one_after_each_update(home, mock):
    save(home, bundles.result(os=BEFORE[1]))  # from a terminal, so no baseline, and not to be sent
    assert "has had its run" in watch("on", "--upload", "--server", mock.url).stdout
    next_hour(*BEFORE)
    assert builds(home) == ["25G83"]
    next_hour(*AFTER)
    next_hour(*AFTER)
    assert builds(home) == ["25G83", "26B131"]
    assert sorted(mock.stored) == shelved(home, "sent") and len(mock.requests) == 2
    assert "Verdict (simulated): affected" in (home / "watch.log").read_text()


@pytest.mark.parametrize("fault, words", [("battery", "mains"), ("just-booted", "just started"),
                                          ("high-load", "busy")])
def test_it_waits_for_a_good_time(home, fault, words):
    assert words in watch("on", mac=(*BEFORE, "--fault", fault)).stdout
    assert builds(home) == []


def test_the_load_of_a_quiet_mac_does_not_hold_it_up(home):
    watch("on", mac=(*BEFORE, "--set", "conditions.load=8"))
    assert builds(home) == ["25G83"]


def test_nothing_is_sent_unless_that_was_agreed(home, mock):
    assert "sends nothing" in watch("on", "--server", mock.url).stdout
    assert len(shelved(home, "kept")) == 1 and not mock.requests


@pytest.mark.parametrize("answer, agreed", [(b"y\n", True), (b"\n", False)])
def test_the_question(home, mock, answer, agreed):
    status, shown = on_terminal(VIRTUAL_MAC, "m4-pro", *WAITING, "--", AGENT, "watch", "on",
                                "--server", mock.url, answer=answer)
    assert status == 0 and "PUBLIC" in shown
    assert validate(json.loads((home / "watch.json").read_text()), "watch")["upload"] == agreed


def test_a_run_that_did_not_arrive_is_sent_again_for_a_few_days(home, mock):
    mock.script = [Reply(200, b"<html>Please sign in</html>")]
    watch("on", "--upload", "--server", mock.url, mac=(*BEFORE, "--date", "2026-12-01T10:00:00Z"))
    next_hour(*BEFORE, "--date", "2026-12-09T10:00:00Z")
    assert len(shelved(home, "unsent")) == 1
    next_hour(*BEFORE, "--date", "2026-12-01T11:00:00Z")
    assert list(mock.stored) == shelved(home) == shelved(home, "sent")


def test_a_build_that_always_fails_is_tried_three_times(home):
    broken = (*BEFORE, "--fault", "missing-framework", "--fault", "missing-core-ml")
    watch("on", mac=broken)
    for status in (1, 1, 0):
        next_hour(*broken, status=status)
    assert builds(home) == ["25G83"] * 3
    assert "had 3 runs that could not tell" in watch("status", mac=broken).stdout


@pytest.mark.parametrize("version, tried_again", [("0.1.0", True), ("0.10.0", False)])
def test_a_newer_agent_tries_again(home, version, tried_again):
    failed = {"name": "stock", "status": "failed", "error": {"step": "load"}}
    for _ in range(3):
        hand_over(home, bundles.result(failed, os=BEFORE[1], method={"scheduled": True},
                                       agent={"version": version}), status=1)
    watch("on")
    assert len(builds(home)) == 3 + tried_again


@pytest.mark.parametrize("fault", ["compiler-busy", "compile-hang:shape=256x256"])
def test_a_busy_compiler_costs_no_try(home, plist, fault):
    watch("on", mac=WAITING)
    done = on_virtual_mac("m4-pro", "watch-job", mac=(*BEFORE, "--fault", fault),
                          env=watchdog_for(fault), status=1)
    assert "compiler is busy" in done.stderr and builds(home) == []
    next_hour(*BEFORE)
    assert builds(home) == ["25G83"]


def test_the_job_names_absolute_paths_as_they_are(tmp_path, plist):
    odd = "R&D <{log}> 'é'"
    watch("on", mac=WAITING, env={"ANEFLEET_HOME": odd}, cwd=tmp_path)
    job = plistlib.loads(plist.read_bytes())
    assert job["ProgramArguments"] == [str(AGENT.resolve()), "watch-job"]
    assert job["EnvironmentVariables"] == {"ANEFLEET_HOME": str(tmp_path / odd)}
    assert job["ProcessType"] == "Interactive" and job["RunAtLoad"]
    assert job["StartCalendarInterval"]["Minute"] in range(60)


@pytest.mark.parametrize("started_as", ["bin/anefleet-agent", "anefleet-agent"])
def test_it_survives_an_upgrade_behind_a_link(home, tmp_path, plist, started_as):
    link = tmp_path / "bin" / "anefleet-agent"
    for folder in link.parent, tmp_path / "1":
        folder.mkdir()
    link.symlink_to(shutil.copy(AGENT, tmp_path / "1"))
    run(VIRTUAL_MAC, "m4-pro", *WAITING, "--", started_as, "watch", "on", cwd=tmp_path,
        env={"PATH": f"{link.parent}:{os.environ['PATH']}"})
    assert plistlib.loads(plist.read_bytes())["ProgramArguments"][0] == str(link)

    link.unlink()
    link.symlink_to((tmp_path / "1").rename(tmp_path / "2") / "anefleet-agent")
    next_hour(*BEFORE)
    assert builds(home) == ["25G83"]


def test_the_job_keeps_the_proxy_and_shows_nobody_its_password(home, plist):
    """The proxy is the only host that is contacted, and it refuses to connect onwards."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://ann:s3cret@127.0.0.1:{proxy.getsockname()[1]}"
        said = watch("on", "--upload", "--server", "https://fleet.invalid", mac=WAITING,
                     env={"https_proxy": address}).stdout
        with concurrent.futures.ThreadPoolExecutor() as pool:
            job = pool.submit(next_hour, *BEFORE, status=None)
            proxy.settimeout(60)
            with proxy.accept()[0] as connection:
                asked = connection.recv(4096)
                connection.sendall(b"HTTP/1.1 403 No\r\n\r\n")
            proxy.close()
            job.result()
    assert asked.startswith(b"CONNECT fleet.invalid:443") and b"YW5uOnMzY3JldA==" in asked
    assert "keeps your" in said and "https_proxy" in said
    assert "s3cret" not in said + plist.read_text() + (home / "watch.log").read_text()
    assert (home / "watch.json").stat().st_mode & 0o077 == 0
    assert "waits to be submitted" in desktop("notifications")


def test_the_job_keeps_the_certificates_by_their_absolute_path(home, tmp_path, mock):
    watch("on", "--upload", "--server", mock.url, mac=WAITING, cwd=tmp_path,
          env={"CURL_CA_BUNDLE": "ca.pem"})
    settings = validate(json.loads((home / "watch.json").read_text()), "watch")
    assert settings["environment"]["CURL_CA_BUNDLE"] == str(tmp_path / "ca.pem")


def notifications():
    return [json.loads(line)["message"] for line in desktop("notifications").splitlines()]


@pytest.mark.parametrize("on_us, changed", [(202, True), (640, False)])
def test_it_tells_of_a_verdict_that_changed(home, on_us, changed):
    save(home, bundles.result(bundles.scan(on_us=on_us), os=BEFORE[1], simulated=True,
                              started="2026-09-01T10:00:00Z"))
    watch("on", mac=AFTER)
    assert len(notifications()) == changed
    for message in notifications():
        assert message.startswith("SIMULATED M4 Pro, macOS 27.2.1: affected, 3.")
        assert message.endswith("on macOS 26.6.2 this Mac was not affected (1.0x).")


def test_with_a_repository_it_tells_once_of_a_run_that_waits(home):
    repository = "https://github.com/owner/anefleet"
    assert "leave out --upload" in watch("on", "--upload", "--repository", repository,
                                         status=1).stderr
    watch("on", "--repository", repository)
    next_hour(*BEFORE)
    (message,), (name,) = notifications(), shelved(home, "kept")
    command = f"upload {name[:12]} --repository {repository}"
    assert message.endswith(command) and command in watch("status").stdout
    assert desktop("clipboard") == desktop("opened") == ""


def test_on_twice_and_off_twice_leave_no_trace(home, tmp_path):
    for word in ("on", "on", "off", "off"):
        watch(word, mac=WAITING)
    assert [path for path in tmp_path.glob("**/*") if path.is_file()] == []
    assert watch("status").stdout == "The watch is off.\n"


def test_with_nobody_at_the_screen_nothing_is_left(tmp_path):
    assert "logged in" in watch("on", mac=("--fault", "no-gui-domain"), status=1).stderr
    assert [path for path in tmp_path.glob("**/*") if path.is_file()] == []


def test_settings_of_the_first_release_still_read(home):
    shutil.copytree(FIXTURES / "frozen" / "home-1", home)
    said = watch("status").stdout
    assert "publishes its runs at https://example.org" in said and "not running the job" in said


def test_what_cannot_work_installs_nothing(plist):
    assert "Apple Silicon" in agent("watch", "on", status=1).stderr
    on_virtual_mac("vm", "watch", "on", status=1)
    assert "no server" in watch("on", "--upload", status=1).stderr
    for words in ([], ["maybe"], ["off", "--upload"], ["on", "--upload", "--no-upload"]):
        watch(*words, status=2)
    assert not plist.exists()
