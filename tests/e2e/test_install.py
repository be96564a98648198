"""install.sh on its own, from a static host. The agent is a script that says how it was called."""
import functools
import http.server
import os
import platform
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from support.programs import AGENT, ROOT, VIRTUAL_MAC, needs_linux, run

pytestmark = needs_linux

TARGETS = ["macos-arm64", "linux-x86_64", "linux-arm64"]
SHELLS = [["dash"], ["bash", "--posix"], ["zsh", "-f"]]
STAND_IN = """#!/bin/sh
printf '%s\\n' {target} "${{ANEFLEET_SERVER-unset}}" "$(cat)" "$@"
exit "${{STATUS:-0}}"
"""


class Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if not self.path.startswith("/moved/"):
            return super().do_GET()
        self.send_response(302)
        self.send_header("Location", self.path.removeprefix("/moved"))
        self.end_headers()

    def log_message(self, *_):
        pass


class Host(http.server.HTTPServer):
    def __init__(self, dist):
        super().__init__(("127.0.0.1", 0), functools.partial(Files, directory=dist))
        self.dist, self.asked = dist, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        (dist / "dl").mkdir(parents=True)
        for target in TARGETS:
            self.agent(target).write_text(STAND_IN.format(target=target))
        self.release(self.url, self.url)

    def agent(self, target="macos-arm64"):
        return self.dist / "dl" / f"anefleet-agent-{target}"

    def release(self, url, server):
        run("tools/release/installer.sh", self.dist, "1.2.3", url, server, cwd=ROOT)

    def install(self, *words, mac=("m4-pro",), shell=("sh",), **options):
        """`curl | sh -s -- WORDS`, on a virtual Mac or, without `mac`, on this system."""
        machine = [VIRTUAL_MAC, *mac, "--"] if mac else []
        script = (self.dist / "install.sh").read_text()
        return run(*machine, *shell, "-s", "--", *words, input=script, **options)


@pytest.fixture
def host(tmp_path):
    with Host(tmp_path / "dist") as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def path_with(folder, *programs):
    """A PATH with these, and the few programs that the script and the stand-in agent need."""
    folder.mkdir()
    for name in ["sh", "cat", "curl", "mkdir", "mktemp", "chmod", "mv", "rm", *programs]:
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": folder}


@pytest.mark.parametrize("shell", SHELLS, ids=" ".join)
def test_it_keeps_the_agent_and_passes_arguments_and_status_on(host, home, shell):
    words = ["--no-upload", "--label", "it's a $(label) *"]
    done = host.install(*words, shell=shell, env={"STATUS": 3}, status=3)
    assert done.stdout.splitlines() == ["macos-arm64", host.url, "", *words]
    assert done.stderr == f"anefleet 1.2.3 is kept at {home}/bin/anefleet-agent\n"
    assert files_in(home) == ["bin/anefleet-agent"]
    assert home.stat().st_mode & 0o077 == 0
    assert files_in(Path.home()) == []


def test_the_default_home_is_the_platforms(host, monkeypatch):
    monkeypatch.delenv("ANEFLEET_HOME")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    host.install()
    host.install(mac=None)
    assert files_in(Path.home()) == [".local/share/anefleet/bin/anefleet-agent",
                                     "Library/Application Support/anefleet/bin/anefleet-agent"]


def test_a_newer_agent_replaces_the_old_by_rename(host, home, tmp_path):
    host.install()
    os.link(home / "bin" / "anefleet-agent", tmp_path / "old")
    host.agent().write_text(STAND_IN.format(target="newer"))
    host.release(host.url, host.url)
    assert host.install().stdout.startswith("newer\n")
    assert "macos-arm64" in (tmp_path / "old").read_text()


def test_a_curlrc_changes_nothing(host):
    (Path.home() / ".curlrc").write_text('-w "\\n"\n')
    assert host.install().stdout.startswith("macos-arm64\n")


@pytest.mark.parametrize("shell", SHELLS[:2], ids=" ".join)
def test_with_no_home_it_says_what_to_set(host, home, shell):
    def install(*unset, **options):
        return host.install(shell=["env", "-uHOME", *unset, *shell], **options)

    assert install("-uANEFLEET_HOME", status=1).stderr == (
        "anefleet: HOME is not set, so set ANEFLEET_HOME to a folder for the agent.\n")
    assert install().stdout.startswith("macos-arm64\n") and files_in(home) == ["bin/anefleet-agent"]


def on_path(*folders):
    return {"PATH": ":".join([*(str(Path.home() / name) for name in folders), os.environ["PATH"]])}


@pytest.mark.parametrize("shell", SHELLS, ids=" ".join)
@pytest.mark.parametrize("folders, chosen",
                         [(["bin", ".local/bin"], ".local/bin"), (["bin"], "bin")])
def test_it_links_the_agent_into_a_folder_on_the_path(host, home, shell, folders, chosen):
    for _ in range(2):
        done = host.install(shell=shell, env=on_path(*folders))
        assert done.stderr == f"anefleet 1.2.3 is kept at ~/{chosen}/anefleet-agent\n"
    assert files_in(Path.home()) == [f"{chosen}/anefleet-agent"]
    assert (Path.home() / chosen / "anefleet-agent").readlink() == home / "bin" / "anefleet-agent"


def test_another_program_of_that_name_is_left_alone(host, home):
    theirs = Path.home() / "bin" / "anefleet-agent"
    theirs.parent.mkdir()
    theirs.write_text("built from source")
    assert str(home) in host.install(env=on_path("bin")).stderr
    assert "stays" in run(AGENT, "uninstall").stdout and theirs.read_text() == "built from source"


@pytest.mark.parametrize("words, left",
                         [([], ["key.json", "notes.txt"]), (["--purge"], ["notes.txt"])])
def test_uninstall_takes_away_what_was_installed(host, home, words, left):
    shutil.copy(AGENT, host.agent())
    host.release(host.url, "")
    env = on_path("bin")
    host.install("--rounds", 1, env=env)
    (home / "notes.txt").write_text("mine")
    for command in ["watch", "on"], ["uninstall", *words]:
        done = run(VIRTUAL_MAC, "m4-pro", "--fault", "battery", "--", "anefleet-agent", *command,
                   env=env)
    assert "Turned the watch off" in done.stdout and "Removed ~/bin/anefleet-agent" in done.stdout
    assert [name for name in files_in(home) if not name.startswith("kept/")] == left
    assert (home / "kept").exists() == (not words)
    assert not os.path.lexists(Path.home() / "bin/anefleet-agent") and files_in(Path.home()) == []


def test_a_rosetta_shell_gets_the_arm64_agent(host):
    assert host.install(mac=["m1", "--fault", "rosetta"]).stdout.startswith("macos-arm64\n")


@pytest.mark.parametrize("mac, sentence", [
    (["intel"], "this is an Intel Mac, which has no Neural Engine to measure."),
    (["m1", "--os", "12.7.6/21H1320"], "the agent needs macOS 13 or later."),
])
def test_an_unfit_mac_is_refused_in_one_sentence(host, home, mac, sentence):
    assert host.install(mac=mac, status=1).stderr == f"anefleet: {sentence}\n"
    assert not host.asked and not home.exists()


def test_linux_gets_its_own_agent_and_runs_it_only_when_asked(host):
    target = {"x86_64": "linux-x86_64", "aarch64": "linux-arm64"}[platform.machine()]
    assert host.install("check", mac=None).stdout.splitlines() == [target, host.url, "", "check"]
    bare = host.install(mac=None)
    assert bare.stdout == "" and "Measuring needs a Mac" in bare.stderr


def test_a_release_without_this_target_says_so(host):
    host.agent().unlink()
    host.release(host.url, host.url)
    assert "no agent for macos-arm64" in host.install(status=1).stderr


def test_the_server_can_differ_from_the_download_host(host):
    def server(**env):
        return host.install(env=env).stdout.splitlines()[1]

    host.release(host.url, "https://results.example.org")
    assert server() == "https://results.example.org"
    assert server(ANEFLEET_SERVER="https://mine.example.org") == "https://mine.example.org"
    host.release(host.url, "")
    assert server() == "unset"


def test_the_temporary_folder_is_never_used(host, tmp_path):
    """So it does not matter whether programs may run from there."""
    assert host.install(mac=None, env={"TMPDIR": tmp_path / "no-such-folder"}).returncode == 0


@pytest.mark.parametrize("kept, added", [(None, "\n"), (-10, ""), (0, "")])
def test_a_corrupt_download_is_never_run_and_the_old_agent_stays(host, home, kept, added):
    host.install()
    good = host.agent().read_text()
    host.agent().write_text(good[:kept] + added)
    done = host.install(status=1)
    assert (done.stdout, "SHA-256 is wrong" in done.stderr) == ("", True)
    assert files_in(home) == ["bin/anefleet-agent"]
    assert (home / "bin" / "anefleet-agent").read_text() == good


def test_a_missing_download_leaves_nothing(host, home):
    host.agent().unlink()
    assert "could not download" in host.install(status=1).stderr
    assert files_in(home) == []


@pytest.mark.parametrize("tool", ["shasum", "sha256sum"])
def test_either_hash_tool_will_do(host, tmp_path, tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    assert host.install(env=path_with(tmp_path / "path", tool)).stdout.startswith("macos-arm64\n")


def test_it_stops_if_it_cannot_check_the_download(host, home, tmp_path):
    done = host.install(env=path_with(tmp_path / "path"), status=1)
    assert (done.stdout, "cannot check the download" in done.stderr) == ("", True)
    assert files_in(home) == []


@pytest.mark.parametrize("url, complaint", [
    ("", "without an address"),
    ("http://example.org", "without HTTPS"),
    ("http://127.0.0.1.example.org", "without HTTPS"),
    ("http://127.0.0.1:80@example.org", "with a user name"),
    ("ftp://127.0.0.1", "without HTTPS"),
])
def test_only_loopback_may_do_without_https(host, tmp_path, url, complaint):
    env = path_with(tmp_path / "path", "sha256sum")
    (env["PATH"] / "curl").unlink()  # so that nothing is contacted even if the script is wrong
    host.release(url, url)
    assert complaint in host.install(env=env, status=1).stderr


def test_a_redirect_to_plain_http_is_not_followed(host):
    host.release(host.url + "/moved", "")
    assert "could not download" in host.install(status=1).stderr
    assert host.asked == ["/moved/dl/anefleet-agent-macos-arm64"]


@pytest.mark.unsanitized
@pytest.mark.parametrize("shell", SHELLS[:2], ids=" ".join)
def test_no_truncated_prefix_runs_anything(host, tmp_path, shell):
    def traces_a_command(text):
        done = subprocess.run([shutil.which(shell[0]), *shell[1:], "-x"], input=text,
                              capture_output=True, env={"PATH": str(tmp_path / "nothing")})
        return done.stdout != b"" or any(line.startswith(b"+") for line in done.stderr.splitlines())

    script = (host.dist / "install.sh").read_bytes().rstrip()
    assert traces_a_command(script)
    assert [size for size in range(len(script)) if traces_a_command(script[:size])] == []
