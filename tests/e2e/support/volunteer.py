"""Playing the volunteer: handing over a made-up run, and answering on a terminal."""
import fcntl
import json
import os
import pty
import re
import select
import subprocess
import tempfile
import termios
from pathlib import Path

from support import bundles
from support.programs import BIN, run

DRIVER = BIN / "finish-driver"
QUESTION = "[y/N] "


def payload_file(folder, document=None):
    with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".json", delete=False) as file:
        json.dump(document or bundles.result(), file)
    return Path(file.name)


def hand_over(home, document=None, *words, **options):
    """What `run` does once it has measured `document`."""
    return run(DRIVER, "--payload", payload_file(home.parent, document), *words, **options)


def shelved(home, shelf="*"):
    """The ids on a shelf of the home folder."""
    return sorted(path.name.split(".")[0] for path in home.glob(f"{shelf}/*.anefleet.zst"))


def save(home, document=None):
    """Saves a run without sending it, and returns its bundle's id."""
    return json.loads(hand_over(home, document, "--json").stdout)["bundle"]["id"]


def on_terminal(*command, answer, typed_ahead=b"", when_asked=lambda: None):
    """Runs a command whose input is not its terminal, as under `curl | sh`, and answers its
    question. Returns the exit status and all that the terminal showed."""
    master, slave = pty.openpty()
    os.write(master, typed_ahead)
    process = subprocess.Popen(
        [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=slave, stderr=slave,
        start_new_session=True, preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0))
    os.close(slave)
    shown = b""
    try:
        while select.select([master], [], [], 60)[0] and (chunk := _read(master)):
            shown += chunk
            if shown.endswith(QUESTION.encode()):
                when_asked()
                os.write(master, answer)
        return process.wait(10), shown.decode().replace("\r\n", "\n")
    finally:
        process.kill()
        os.close(master)


def screen(shown):
    """The lines that stay on a terminal, without colour."""
    return [re.sub(r"\x1b\[[\d;]*m", "", line.split("\r\x1b[K")[-1]) for line in shown.split("\n")]


def prose(shown):
    """The same in one line, so that a test need not know where it wraps."""
    return " ".join(" ".join(screen(shown)).split())


def commands(shown):
    """The lines that are offered for pasting."""
    return [line.strip() for line in screen(shown) if re.match(r"  .*anefleet-agent'? \w", line)]


def desktop(name):
    """What the virtual Mac's clipboard, browser or notifications were given."""
    path = Path.home() / "Library" / "VirtualDesktop" / name
    return path.read_text() if path.exists() else ""


def _read(master):
    try:
        return os.read(master, 65536)
    except OSError:  # how Linux says that the other end has closed
        return b""
