"""A fork is launched with a tag, and volunteers run the released Mach-O from its Pages site."""
import json
import re
import shutil
from pathlib import Path

import pytest
from rig import DIST, RIG, RUN_MACHO
from support import bundles
from support.fork import Fork, StepFailed, git
from support.pages import Page
from support.programs import FIXTURES, ROOT, VIRTUAL_MAC, run
from support.volunteer import on_terminal, prose, screen

VERSION = json.loads((DIST / "dl" / "manifest.json").read_text())["version"]
TAG = f"refs/tags/v{VERSION}"
OBJECTS = (RIG / "work" / "macos-arm64").relative_to(ROOT)

# Linux cannot start a Mach-O, so this `sh` hands what the installer execs to the loader.
SHELL = f"""#!/bin/bash
exec() {{ builtin exec '{RUN_MACHO}' "$@"; }}
source /dev/stdin
"""


class Volunteer:
    def __init__(self, folder, profile):
        self.profile, self.home = profile, folder / profile
        self.bin = self.home / "bin"
        self.bin.mkdir(parents=True)
        (self.bin / "sh").write_text(SHELL)
        (self.bin / "sh").chmod(0o755)

    def type(self, line):
        """Answers yes to any question, and returns the screen."""
        status, shown = on_terminal(
            "env", "-u", "ANEFLEET_HOME", f"HOME={self.home}", VIRTUAL_MAC, self.profile,
            "--libraries", RIG / "virtual-mac", "--", "/bin/sh", "-c", f"PATH=~/bin:$PATH; {line}",
            answer=b"y\n")
        assert status == 0, shown
        return shown

    def agent(self, words):
        return self.type(f"{RUN_MACHO} ~/bin/anefleet-agent {words}")

    def sees(self, name):
        return (self.home / "Library" / "VirtualDesktop" / name).read_text()


@pytest.fixture
def fork(tmp_path):
    """The build starts from the objects of the release beside it, and makes the Mac's agent."""
    def lend_objects(folder):
        if git(folder, "ls-files", "Makefile") and not made.github.dispatches:
            shutil.copytree(ROOT / OBJECTS, folder / OBJECTS, symlinks=True,
                            copy_function=shutil.copy)

    paths = [path for path in git(ROOT, "ls-files", "--cached", "--others",
                                  "--exclude-standard").splitlines()
             if not path.startswith(("results/", "tests/")) and (ROOT / path).exists()]
    with Fork(tmp_path, [*paths, "results/published.json", "results/table.json"]) as made:
        made.environment.update(SWEEP_ALLOW_SIMULATED="1",
                                MAKEFLAGS=f"TARGETS=macos-arm64 WORK={OBJECTS.parent}")
        made.after_checkout = lend_objects
        yield made


def words_of(fork, address):
    return " ".join(Page(fork.page(address)).text.split())


def chips(fork):
    table = json.loads((fork.pull() / "table.json").read_text())
    return {chip["chip"]: chip["machines"] for chip in table["chips"]
            if chip["source"] != "published"}


def launch(fork, downloads):
    fork.push(TAG)
    with pytest.raises(StepFailed, match="Issues are off"):
        fork.play("release.yml", TAG)
    fork.turn_on()
    fork.play("release.yml", TAG)
    assert fork.github.dispatches == [{"workflow": "sweep.yml", "ref": "main", "inputs": {}}]
    fork.sweep()

    (release,) = fork.github.all_releases()
    downloads.mkdir()
    for asset in release["assets"]:
        run("curl", "-q", "-fsSL", "-o", downloads / asset["name"], asset["browser_download_url"])
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=downloads).stdout
    assert len(checked.splitlines()) == len(release["assets"]) - 1
    (line,) = re.findall(r"^curl .*", release["body"], re.M)
    assert line == f"curl -fsSL {fork.site}/install.sh | sh" and line in words_of(fork, "")
    return line


def test_launch_day(fork, tmp_path):
    one_line = launch(fork, tmp_path / "downloads")
    form = fork.github.address("web", "/issues/new?template=result.yml")
    assert form in Page(fork.page("")).values("href")

    request = json.loads((FIXTURES / "frozen" / "request-1.json").read_text())
    (fork.pull() / "requests").mkdir()
    (fork.work / "results" / "requests" / "sweep.json").write_text(
        json.dumps({**request, "chips": ["M5"], "preset": "sweep"}))
    fork.push()

    # Three volunteers say yes. Each then has the armour on the clipboard, and the form open.
    macs = [Volunteer(tmp_path, profile) for profile in ["m4-pro", "m5", "m3-ultra"]]
    addresses = []
    for mac in macs:
        shown = mac.type(one_line)
        assert "GitHub name" in prose(shown) and mac.sees("opened").startswith(form)
        addresses += [line.strip() for line in screen(shown) if line.startswith(f"  {fork.site}/")]
    pastes = [mac.sees("clipboard") for mac in macs]
    assert len(addresses) == 3

    # A second sweep overtakes the first. One volunteer's paste has lost a line.
    numbers = [fork.submit(pastes[0].replace("\n", "\r\n"))]
    lines = pastes[2].splitlines(keepends=True)
    damaged = fork.submit("".join(lines[:20] + lines[21:]))

    def overtake():
        numbers.append(fork.submit(pastes[1]))
        fork.sweep()
    fork.sweep_interrupted_by(overtake)
    state, (reply,) = fork.outcome(damaged)
    assert state == "not_planned" and "Not taken" in reply and "block 1" in reply
    assert chips(fork) == {"M4 Pro": 1, "M5": 1}

    # The reply's advice works.
    (advice,) = re.findall(r"```sh\n(.*)\n```", reply)
    (macs[2].home / "Library" / "VirtualDesktop" / "clipboard").unlink()
    macs[2].type(f"{RUN_MACHO} {advice}")
    numbers.append(fork.submit(macs[2].sees("clipboard")))
    fork.sweep()
    assert chips(fork) == {"M4 Pro": 1, "M5": 1, "M3 Ultra": 1}
    assert sorted(map(bundles.armor, fork.bundles())) == sorted(pastes)

    asked = f"{one_line} -s -- --preset sweep"
    assert asked in words_of(fork, "") and request["reason"] in words_of(fork, "")
    for number, address, chip in zip(numbers, addresses, ["M4 Pro", "M5", "M3 Ultra"]):
        state, (reply,) = fork.outcome(number)
        assert state == "completed" and f"]({address})" in reply
        assert (asked in reply) == (chip == "M5")
        (whole,) = {link for link in Page(fork.page(address)).values("href")
                    if Path(address).stem in link and link != address}
        page = words_of(fork, f"runs/{Path(whole).name}")
        assert chip in page and "simulated" in page.lower()

    # An agent looks for its run where the sweep put it. It follows no redirect to plain HTTP, so
    # here curl finishes the journey.
    (path,) = {request.path for request in fork.github.requests if "/raw/HEAD/" in request.path}
    run("curl", "-q", "-fsSL", "-o", tmp_path / "held", fork.github.urls["web"] + path)
    assert bundles.armor((tmp_path / "held").read_bytes()) == pastes[2]

    # The first volunteer withdraws, and the same paste is refused from then on.
    macs[0].agent("withdraw --all")
    withdrawal, again = fork.submit(macs[0].sees("clipboard")), fork.submit(pastes[0])
    fork.sweep()
    assert [fork.outcome(number)[0] for number in (withdrawal, again)] == [
        "completed", "not_planned"]
    assert chips(fork) == {"M5": 1, "M3 Ultra": 1} and len(fork.bundles()) == 2
    assert not fork.page(addresses[0]) and fork.page("install.sh")
