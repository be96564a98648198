"""The agent's home folder: the key, the lock, and a save that meets every fault."""
import fcntl
import json
import shutil
import signal
import subprocess

import pytest

from support import bundles, faults
from support.programs import FIXTURES, agent, run, validate
from support.volunteer import DRIVER, hand_over, payload_file, save, shelved

FROZEN = FIXTURES / "frozen" / "home-1"


def signers(home):
    return {bundles.unpack(path.read_bytes())["key"] for path in home.glob("*/*.anefleet.zst")}


def test_the_key_is_private_and_lasts(home):
    save(home)
    save(home)
    key = validate(json.loads((home / "key.json").read_text()), "key")
    assert signers(home) == {key["public"]}
    assert (home / "key.json").stat().st_mode & 0o777 == 0o600
    assert home.stat().st_mode & 0o777 == 0o700


def test_the_default_home_is_the_users_and_is_printed_without_their_name(home, tmp_path):
    done = hand_over(home, env={"ANEFLEET_HOME": "", "XDG_DATA_HOME": ""})
    assert len(list((tmp_path / "user").glob("**/anefleet/kept/*"))) == 1
    assert "~/" in done.stderr and str(tmp_path) not in done.stderr + done.stdout


def flip_a_digit(text):
    key = json.loads(text)
    return json.dumps({**key, "seed": "01"[key["seed"][0] == "0"] + key["seed"][1:]})


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: text[:100], flip_a_digit])
def test_a_damaged_key_is_reported_and_never_replaced(home, mock, damage):
    save(home)
    damaged = damage((home / "key.json").read_text())
    (home / "key.json").write_text(damaged)
    assert "key.json is damaged" in hand_over(home, status=1).stderr
    assert "key.json is damaged" in agent("withdraw", "--all", status=1).stderr
    assert (home / "key.json").read_text() == damaged
    agent("upload", *shelved(home), "--server", mock.url)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_that_an_editor_saved_still_works(home, encoding):
    save(home)
    (home / "key.json").write_text((home / "key.json").read_text(), encoding, newline="\r\n")
    save(home)
    assert len(signers(home)) == 1


def test_an_unwritable_home_fails_at_once(home):
    home.write_text("a file where the folder should be, which stops even root")
    done = hand_over(home, status=1)
    assert "ANEFLEET_HOME" in done.stderr and not done.stdout


def test_a_failed_save_still_gives_the_verdict_and_the_out_folder(home, mock, tmp_path):
    home.mkdir()
    (home / "kept").touch()
    done = hand_over(home, None, "--out", tmp_path / "out", "--upload", "--server", mock.url,
                     status=1)
    assert "Verdict: affected" in done.stdout and "cannot make the folder" in done.stderr
    assert not mock.requests
    agent("show", tmp_path / "out" / "run.anefleet.zst")


def test_a_second_agent_is_turned_away(home):
    home.mkdir()
    with open(home / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another anefleet-agent is measuring" in hand_over(home, status=1).stderr
    assert not (home / "key.json").exists()
    save(home)


def test_agents_started_together_make_one_key(home, tmp_path):
    crowd = [subprocess.Popen([DRIVER, "--payload", payload_file(tmp_path)], text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for _ in range(8)]
    said = [process.communicate()[1] for process in crowd]
    assert all("is saved" in words or "is measuring" in words for words in said)
    assert len(shelved(home)) == sum(process.returncode == 0 for process in crowd)
    assert signers(home) == {json.loads((home / "key.json").read_text())["public"]}


def tiny_result():
    """Few samples, since each is an allocation to fail."""
    arms = [{"role": role, "cout": 4096, "cin": cin, "check": "passed", "ns": [[ns]]}
            for role, cin, ns in [("control", 2016, 200000), ("probe", 2048, 640000)]]
    return bundles.result({"name": "16c_stock_1mib", "status": "ok", "route": "client",
                           "arms": arms})


def contents(folder):
    return {path.relative_to(folder): path.read_bytes()
            for path in folder.glob("**/*") if path.is_file()}


@faults.needs_injector
@pytest.mark.parametrize("calls, mode", [
    ("alloc", "once"), ("alloc", "lasting"), ("write", "once"), ("write", "lasting"),
    ("write", "kill"), ("rename", "once"), ("rename", "lasting"), ("rename", "kill")])
def test_each_fault_in_the_save_leaves_a_whole_result_or_a_clean_error(tmp_path, calls, mode):
    payload, work = payload_file(tmp_path, tiny_result()), tmp_path / "work"

    def attempt(env, with_key):
        shutil.rmtree(work, ignore_errors=True)
        (work / "home").mkdir(parents=True)
        if with_key:
            shutil.copy(FROZEN / "key.json", work / "home")
        return run(DRIVER, "--payload", payload, "--out", work / "out", status=None,
                   env={"ANEFLEET_HOME": work / "home", **env})

    # With a given key, every file has one right content.
    right = attempt({}, with_key=True)
    whole = contents(work)
    for fault in faults.sweep(tmp_path, calls, mode):
        done, found = attempt(fault.env, with_key=True), contents(work)
        if done.returncode == 0:
            assert (found, done.stdout) == (whole, right.stdout), fault.number
        elif mode == "kill":
            assert done.returncode == -signal.SIGKILL
            assert all(whole[name] == found[name] for name in found if name.suffix != ".tmp")
        else:
            assert done.returncode == 1 and "anefleet-agent: " in done.stderr, fault.number
            assert found.items() <= whole.items(), fault.number
            assert calls != "alloc" or "memory" in done.stderr, (fault.number, done.stderr)


@faults.needs_injector
@pytest.mark.parametrize("calls, mode", [("write", "once"), ("write", "kill"), ("rename", "once"),
                                         ("rename", "kill")])
def test_a_fault_in_the_first_run_never_leaves_half_a_key(home, tmp_path, calls, mode):
    for fault in faults.sweep(tmp_path, calls, mode):
        shutil.rmtree(home, ignore_errors=True)
        hand_over(home, tiny_result(), env=fault.env, status=None)
        save(home, tiny_result())
        assert len(signers(home)) == 1
