"""The commands, flags, exit codes and piped lines of release 0.1.0 are still there."""
import re
import shlex
import shutil
import subprocess
from functools import cache

import pytest

from support import outputs
from support.checking import DECODER, published_table
from support.programs import AGENT, AGGREGATOR, VIRTUAL_MAC, agent, aggregator, needs_linux, run
from support.surface import FROZEN, assert_lines, sections

PROGRAMS = {"agent": AGENT, "aggregator": AGGREGATOR}
COMMANDS = {name: dict(line[2:].partition(" ")[::2] for line in lines)
            for name, lines in sections("commands.txt").items()}
RESULTS = FROZEN / "results-1"

# With these words and a right choice, a command gets past its usage and then fails at once.
DOOMED = {"serve": ["--db", "missing/fleet.db", "--listen", "127.0.0.1:0"],
          "energy": ["--no-upload"]}


@cache
def completions(program):
    return run(PROGRAMS[program], "--completions", "fish").stdout


def current_flags(program, command):
    """{flag: whether it takes a value}, from the completions, whose form is not ours to change."""
    assert re.search(rf" -a {command}\b", completions(program)), "the command is gone"
    found = re.findall(rf"subcommand_from {command}' -l (\S+)( -r)?", completions(program))
    return {flag: bool(value) for flag, value in found}


def named_by(prefix, flags):
    matches = [flag for flag in flags if flag.startswith(prefix)]
    return prefix if prefix in flags else matches[0] if len(matches) == 1 else None


def doubtful_prefixes(old, new):
    """(prefix, flag) where the prefix named that flag among the old ones, and is now shared."""
    return [(flag[:end], flag) for flag in old for end in range(1, len(flag))
            if named_by(flag[:end], old) == flag != named_by(flag[:end], new)]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_flag_is_still_taken_and_so_is_each_prefix(name):
    (program, command), frozen = name.split(), COMMANDS[name]
    current = current_flags(program, command)
    assert {flag: current.get(flag) for flag in frozen} == {
        flag: bool(value) for flag, value in frozen.items()}

    def complaint(word, flag):
        """A value too few or too many, so that the parser says which flag it understood."""
        misused = f"--{word}=" if frozen[flag] else f"--{word}=x"
        return run(PROGRAMS[program], command, misused, status=2).stderr

    for prefix, flag in doubtful_prefixes(frozen, current):
        assert complaint(prefix, flag) == complaint(flag, flag), f"--{prefix} meant --{flag}"


def test_a_new_flag_that_shares_or_is_a_prefix_is_noticed():
    old = ["out", "os", "db"]
    assert doubtful_prefixes(old, [*old, "only", "verbose"]) == []
    assert doubtful_prefixes(old, [*old, "dry-run", "ou"]) == [("ou", "out"), ("d", "db")]


@pytest.mark.parametrize("name, flag", [
    pytest.param(name, flag, marks=[needs_linux] * name.startswith("agent"))  # a Mac would measure
    for name, flags in COMMANDS.items() for flag in flags if "|" in flags[flag]])
def test_each_choice_is_still_taken(name, flag, tmp_path):
    program, command = name.split()
    words = DOOMED.get(command, ["missing"])
    for choice in *COMMANDS[name][flag].split("|"), "nonsense":
        run(PROGRAMS[program], command, *words, f"--{flag}", choice, cwd=tmp_path,
            status=2 if choice == "nonsense" else 1)


@pytest.mark.parametrize("section", ["aggregator", "agent",
                                     pytest.param("virtual Mac", marks=needs_linux)])
def test_each_exit_code(section, tmp_path, serve):
    shutil.copytree(RESULTS, tmp_path / "results")
    outputs.fleet(tmp_path).rename(tmp_path / "fleet")
    shutil.copy(RESULTS / "used.anefleet.zst", tmp_path / "good.anefleet.zst")
    (tmp_path / "bad.anefleet.zst").write_text("no bundle")
    shutil.copy(DECODER, tmp_path / "config.json")
    server, wrong = serve("--allow-simulated"), []
    for line in sections("exits.txt")[section]:
        status, program, *words = shlex.split(line.replace("$SERVER", server.url))
        if program == "on":
            words.insert(words.index("--") + 1, AGENT)
        if "missing-framework" in words:  # it stands for a Mac on which no route works
            words[1:1] = "--fault", "missing-core-ml"
        if "--fail-on-hit" in words:
            words += published_table(tmp_path)
        done = run({**PROGRAMS, "on": VIRTUAL_MAC}[program], *words, cwd=tmp_path, status=None)
        if done.returncode != int(status):
            wrong.append((line, done.returncode, done.stderr))
    assert wrong == []


def test_the_version_line():
    for program in agent, aggregator:
        assert_lines("--version", program("--version").stdout)


def test_the_count_line_of_ingest(tmp_path):
    db, results = tmp_path / "fleet.db", shutil.copytree(RESULTS, tmp_path / "results")
    assert_lines("ingest", aggregator("ingest", "--db", db, results / "published.json").stdout)
    for name in [f"{n}.anefleet.zst" for n in range(4)] + [f"{n}.png" for n in range(5)]:
        (results / name).write_text(name)
    aggregator("ingest", "--db", db, results / "withdrawal.anefleet.zst")
    done = aggregator("ingest", "--db", db, "--allow-simulated", results,
                      FROZEN / "withdrawn-1.anefleet.zst", status=1)
    assert_lines("ingest --allow-simulated", done.stdout)


def test_the_ok_lines_of_verify():
    done = aggregator("verify", "--allow-simulated", RESULTS / "used.anefleet.zst",
                      RESULTS / "withdrawal.anefleet.zst")
    assert_lines("verify", done.stdout)


def test_the_first_line_of_serve(tmp_path):
    command = AGGREGATOR, "serve", "--db", tmp_path / "fleet.db", "--listen", "127.0.0.1:0"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        line = process.stdout.readline()
        process.terminate()
    assert_lines("serve", line)


def test_completions_offer_choices_that_hold_an_underscore():
    assert "-l fix -r -a ' pad split_cin split_cout'" in completions("agent")
