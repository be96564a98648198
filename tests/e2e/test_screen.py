"""What a volunteer sees on a terminal of 32 rows and 80 columns."""
import math
import re
import shutil

import pytest

from support import bundles
from support.measuring import faults
from support.programs import AGENT, ROOT, VIRTUAL_MAC, agent, calm_for, needs_linux, run
from support.server import free_port
from support.volunteer import QUESTION, commands, on_terminal, prose, save, screen, shelved

pytestmark = needs_linux

PROFILES = sorted(path.stem for path in (ROOT / "tests/virtual-mac/data/profiles").iterdir())
REPOSITORY = "https://github.com/a-rather-long-organisation/anefleet"
FEW = ("--rounds", 6)
OLDER = "26.6.2/25G83"


@pytest.fixture(autouse=True)
def as_installed(tmp_path, monkeypatch):
    """The worst case: in a Mac's own folder, not on PATH, and with a long address."""
    program = tmp_path / "user/Library/Application Support/anefleet/bin/anefleet-agent"
    program.parent.mkdir(parents=True)
    shutil.copy(AGENT, program)
    monkeypatch.setenv("ANEFLEET_HOME", str(program.parent.parent))
    monkeypatch.setenv("ANEFLEET_REPOSITORY", REPOSITORY)
    monkeypatch.setenv("TERM", "xterm-256color")
    return program


@pytest.fixture
def home(home, tmp_path):
    return tmp_path / "user/Library/Application Support/anefleet"


@pytest.fixture
def see(as_installed):
    def watch_the_screen(profile, *words, mac=(), answer=b"n\n", status=0):
        ended, shown = on_terminal(VIRTUAL_MAC, profile, *calm_for(words), *mac, "--", as_installed,
                                   *words, answer=answer)
        assert ended == status, shown
        return shown
    return watch_the_screen


def check_size(shown):
    """Only a line to paste may pass the edge. The installer's line and the prompt take two rows."""
    lines = screen(shown.split(QUESTION)[0] + QUESTION)
    assert [line for line in lines if len(line) > 80 and not line.startswith("  ")] == []
    assert sum(max(1, math.ceil(len(line) / 80)) for line in lines) + 2 <= 32, "\n".join(lines)
    assert all(len(bar) < 80 for bar in re.findall(r"[█░]+ +\d+%[^\r]*", shown))


def save_earlier(home, *scans, **more):
    return save(home, bundles.result(*scans, os=OLDER, simulated=True,
                                     started="2026-09-01T10:00:00Z", **more))


@pytest.mark.unsanitized
@pytest.mark.parametrize("profile", PROFILES)
def test_a_default_run_fits_the_screen(see, profile):
    unfit = profile in ("intel", "vm")
    shown = see(profile, status=int(unfit))
    check_size(shown)
    assert "DMA_NOTCH" not in shown and "{" not in shown
    if not unfit:
        words = prose(shown)
        assert re.match(r"Timing the Neural Engine of this simulated M\d.* about \d+ sec", words)
        for part in ["SIMULATED", "This Mac is", "Beside the notch █", "On the notch █",
                     "Llama 3.2 1B", "The built-in table", "your GitHub name", "git history"]:
            assert part in words
        assert "░" in shown and "░" not in words


def test_the_readme_shows_this_screen(monkeypatch, as_installed):
    """Figures and ids vary, and so does the table as results arrive."""
    def shapes(lines):
        text = re.sub(r"The built-in table.*?\n\n", "", "\n".join(lines), flags=re.S)
        return re.sub(r"[0-9a-f]{12}|[\d.]+|█+ +", "#", text).rstrip().splitlines()

    monkeypatch.delenv("ANEFLEET_HOME")
    monkeypatch.setenv("PATH", str(as_installed.parent), prepend=":")
    _, shown = on_terminal(VIRTUAL_MAC, "m4-pro", "--", "anefleet-agent", "--repository",
                           "https://github.com/OWNER/REPO", answer=b"n\n")
    (printed,) = re.findall(r"```text\n(.*?)\n```", (ROOT / "README.md").read_text(), re.S)
    assert shapes(printed.split("\n")) == shapes(screen(shown.split(QUESTION)[0] + QUESTION))


def test_every_caveat_at_once_still_fits(see, home):
    save_earlier(home, bundles.scan(on_us=202))
    shown = see("m4-pro", "--route", "coreml", *FEW, mac=faults("thermal", "low-power"))
    check_size(shown)
    for part in ["through Core ML", "thermal", "Low Power Mode", "That is a change"]:
        assert part in prose(shown)


def test_the_verdict_in_plain_words(see):
    ratio, estimate = re.search(
        r"This Mac is affected: its Neural Engine is (\S+) times slower .* has 65% of its FP16 "
        r"weights on the notch, so by estimate it runs up to (\S+) times",
        prose(see("m4-pro", *FEW))).groups()
    assert float(estimate) == pytest.approx(0.35 + 0.65 * float(ratio), abs=0.1)
    assert re.search("This Mac is not affected.* should lose no speed", prose(see("m1", *FEW)))


def test_the_bars_are_as_long_as_the_speeds(see):
    (beside, fast), (on, slow) = re.findall(r"notch +(█+) +([\d.]+) GB/s", "\n".join(
        screen(see("m4-pro", *FEW))))
    assert len(on) / len(beside) == pytest.approx(float(slow) / float(fast), abs=0.02)


def test_a_chip_that_the_table_lacks_is_told_that_it_is_the_first(see):
    new = ["--set", "sysctl.machdep.cpu.brand_string=Apple M9", "--set", "sysctl.hw.model=Mac99,1"]
    assert "no verdict on the M9: yours would be the first" in prose(see("m5", *FEW, mac=new))


@pytest.mark.parametrize("earlier, words", [
    ({"on_us": 202}, "That is a change: on macOS 26.6.2 this Mac was not affected (1.0x)."),
    ({"on_us": 500}, "The verdict is as on macOS 26.6.2, where this Mac gave 2.5x."),
])
def test_what_changed_since_the_last_macos(see, home, earlier, words):
    save_earlier(home, bundles.scan(**earlier))
    assert words in prose(see("m4-pro", *FEW))


def test_a_run_of_another_mac_is_no_earlier_macos(see, home):
    save_earlier(home, bundles.scan(on_us=202), chip="M1")
    assert "26.6.2" not in see("m4-pro", *FEW)


@pytest.mark.parametrize("setting, coloured", [
    ({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour(see, monkeypatch, setting, coloured):
    for name, value in setting.items():
        monkeypatch.setenv(name, value)
    shown = see("m4-pro", "--rounds", 1)
    assert bool(re.search(r"\x1b\[[\d;]*m", shown)) == coloured
    assert ("\x1b" in shown) == ("TERM" not in setting)


@pytest.mark.parametrize("words", [["--verbose"], ["--out", "out"], ["--preset", "stock"],
                                   ["--label", "x"], ["--timed", 2]])
def test_the_detail_and_the_profilers_lines_come_on_request(see, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    shown = see("m4-pro", "--rounds", 1, *words)
    assert "DMA_NOTCH_" in shown and "Verdict (simulated): affected" in shown
    after = screen(shown[shown.index("SIMULATED: these"):])
    assert [line for line in after if len(line) > 80 and not line.startswith("  ")] == []


@pytest.mark.parametrize("profile", ["m4-pro", "m3-ultra"])
def test_a_failure_is_explained_once(see, profile):
    shown = see(profile, *FEW, mac=faults("missing-framework", "missing-core-ml"), status=1)
    check_size(shown)
    words = prose(shown)
    assert words.count("failed:") == 1 and "No verdict: " in words and "worth sending" in words
    assert f"{REPOSITORY}/issues/new?template=mac-report.yml" in words
    assert commands(shown)[0].endswith("doctor --json")


@pytest.mark.parametrize("mac, step", [
    (faults("sleep"), "keep it awake"),
    (faults("missing-framework", "plan-on-cpu"), "doctor --json")])
def test_a_run_that_could_not_tell_has_a_next_step(see, mac, step):
    assert re.search(f"Could not tell: .*{step}", prose(see("m4-pro", *FEW, mac=mac)))


def test_after_a_yes(see, home, serve, monkeypatch):
    port = free_port()
    server = serve("--allow-simulated", "--public-url", f"http://127.0.0.1:{port}", port=port)
    earlier = save_earlier(home)
    shown = see("m4-pro", "--server", server.url, *FEW, answer=b"y\n")
    (sent,) = shelved(home, "sent")
    address = f"{server.url}/runs/{sent[:12]}.html"
    assert f"  {address}" in screen(shown) and sent not in shown
    assert server.get(f"/runs/{sent[:12]}.html").status < 400
    assert re.search(rf"^  SIMULATED M4 Pro, macOS 27.2.1: affected, 3\.\d\dx .*\. {address}$",
                     "\n".join(screen(shown)), re.M)

    monkeypatch.delenv("ANEFLEET_HOME")
    monkeypatch.delenv("ANEFLEET_REPOSITORY")
    read, upload, watch = (run(VIRTUAL_MAC, "m4-pro", "--fault", "battery", "--", "sh", "-c", line,
                               cwd="/") for line in commands(shown))
    assert '"scans"' in read.stdout and earlier in upload.stdout and "watch is on" in watch.stdout


def test_with_nowhere_to_send_it_offers_the_text(see, home, monkeypatch):
    monkeypatch.delenv("ANEFLEET_REPOSITORY")
    (line,) = commands(see("m4-pro", "--rounds", 1))
    (path,) = home.glob("kept/*")
    assert run("sh", "-c", line).stdout == bundles.armor(path.read_bytes())


def test_the_history_is_in_order_with_ratios(as_installed, home):
    runs = [("2026-12-01", "27.2.1/26B131", 202), ("2026-09-01", OLDER, 640),
            ("2026-10-20", "27.0.1/26A370", 300)]
    for day, os, on_us in runs:
        save(home, bundles.result(bundles.scan(on_us=on_us), os=os, started=f"{day}T10:00:00Z"))
    wanted = [r"2026-09-01 +26.6.2 +stock +affected +3.20x +kept",
              r"27.0.1 +stock +mildly affected +1.50x", r"27.2.1 +stock +not affected +1.01x"]
    for words in ["show", "--list"], ["watch", "status"]:
        _, shown = on_terminal(as_installed, *words, answer=b"")
        assert re.search(".*".join(wanted), shown, re.S), shown
    assert [line.split()[-2:] for line in agent("show", "--list").stdout.splitlines()] == [
        ["notch", "3.20x"], ["milder", "1.50x"], ["flat", "1.01x"]]
