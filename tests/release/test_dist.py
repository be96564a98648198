"""The files of a release, how they are built, and `make install`."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from rig import DIST, LINUX_AGENT, MACOS_AGENT, RIG, URL
from support.programs import ROOT, run, validate

PROGRAMS = ["anefleet-agent", "anefleet-aggregator"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
MANIFEST = json.loads((DIST / "dl" / "manifest.json").read_text())


def make(*words, cwd=ROOT, **options):
    return run("make", "-j2", *words, cwd=cwd, timeout=1200, **options)


def other_source_tree(folder):
    """The source archive, unpacked; or a copy of this tree, if it has changes that that lacks."""
    tree = folder / f"anefleet-{MANIFEST['version']}"
    if MANIFEST["commit"] and not MANIFEST["modified"]:
        run("tar", "-xzf", DIST / "dl" / f"{tree.name}.tar.gz", "-C", folder)
    else:
        shutil.copytree(ROOT, tree, ignore=shutil.ignore_patterns(".git", "build", "dist"))
    return tree


def test_the_manifest_describes_the_agents():
    validate(MANIFEST, "release")
    assert (MANIFEST["url"], MANIFEST["server"]) == (URL, URL)
    assert [entry["target"] for entry in MANIFEST["agents"]] == ["macos-arm64", "linux-x86_64"]
    for entry, agent in zip(MANIFEST["agents"], [MACOS_AGENT, LINUX_AGENT]):
        assert entry["bytes"] == agent.stat().st_size <= 1_000_000
        assert entry["sha256"] == run("sha256sum", agent).stdout.split()[0]
        assert f"='{entry['sha256']}'\n" in (DIST / "install.sh").read_text()
        assert URL.encode() + b"\0" in agent.read_bytes()


def test_each_dependency_has_its_version_and_licence():
    licences = (DIST / "dl" / "THIRD-PARTY-LICENSES.txt").read_text()
    pins = (ROOT / "tools" / "release" / "dependencies.tsv").read_text()
    assert len(MANIFEST["dependencies"]) == 4
    for entry in MANIFEST["dependencies"]:
        assert f"{entry['name']}\t{entry['debian_version']}\t" in pins
        assert entry["debian_version"].startswith(entry["version"])
        assert "Copyright" in licences.split(f"==== {entry['name']} ====")[1].split("====")[0]


def test_the_signed_checksums_cover_every_file(tmp_path):
    checked = run("sha256sum", "--check", "SHA256SUMS", cwd=DIST / "dl").stdout
    files = {path.name for path in DIST.rglob("*") if path.is_file()}
    assert {Path(line.split(":")[0]).name for line in checked.splitlines()} == (
        files - {"SHA256SUMS", "SHA256SUMS.sig"})

    signers = tmp_path / "signers"
    signers.write_text("maintainer " + (RIG / "key.pub").read_text())
    verify = ["ssh-keygen", "-Y", "verify", "-f", signers, "-I", "maintainer",
              "-n", "anefleet-release-v1", "-s", DIST / "dl" / "SHA256SUMS.sig"]
    sums = (DIST / "dl" / "SHA256SUMS").read_text()
    run(*verify, input=sums)
    run(*verify, input=sums + "\n", status=255)


def test_the_linux_agent_needs_only_an_old_glibc():
    headers = run("objdump", "--private-headers", LINUX_AGENT).stdout
    glibc = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "ld-linux-x86-64.so.2"}
    assert {"libc.so.6"} <= set(re.findall(r"NEEDED\s+(\S+)", headers)) <= glibc
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers)) <= 28
    assert MANIFEST["version"] in run(LINUX_AGENT, "--version").stdout


def test_no_agent_holds_a_path_of_this_machine():
    for agent in [MACOS_AGENT, LINUX_AGENT]:
        for path in [ROOT, CACHE]:
            assert bytes(path) not in agent.read_bytes()


def test_another_source_tree_gives_the_same_macos_agent(tmp_path):
    """Every source is compiled again, the dependencies' too. Only zig's own runtime is shared."""
    zig = run("tools/release/zig.sh", cwd=ROOT).stdout.strip()
    caches = {"XDG_CACHE_HOME": tmp_path / "cache", "ZIG_LOCAL_CACHE_DIR": tmp_path / "objects",
              "ZIG_GLOBAL_CACHE_DIR": CACHE / "zig"}
    shutil.copytree(run("tools/release/sources.sh", cwd=ROOT).stdout.strip(), tmp_path / "deps")
    tree = other_source_tree(tmp_path)
    make("release", f"URL={URL}/", "TARGETS=macos-arm64", f"ZIG={zig}", f"DEPS={tmp_path}/deps",
         cwd=tree, env=caches)
    assert list((tmp_path / "objects").rglob("zstd_compress.o")), "zig took it from a cache"
    assert (tree / "dist" / "dl" / MACOS_AGENT.name).read_bytes() == MACOS_AGENT.read_bytes()
    assert not (tree / "dist" / "dl" / "SHA256SUMS.sig").exists()
    validate(json.loads((tree / "dist" / "dl" / "manifest.json").read_text()), "release")


@pytest.mark.parametrize("setting, complaint", [
    ("URL=http://example.org", "must start with https://"),
    ("URL=example.org", "must start with https://"),
    ("SERVER=http://127.0.0.1.example.org", "must start with https://"),
    ("URL=https://example.org/it's", "may hold only"),
    ("URL=https://user@example.org", "may hold only"),
    ("KEY=no-such-key", "cannot read KEY"),
    ("DEPS=docs", "lacks cjson/cJSON.c"),
    ("ZIG=no-such-zig", "is not a program"),
    ("TARGETS=windows", "unknown target windows"),
])
def test_a_wrong_setting_is_named_and_the_last_release_stays(tmp_path, setting, complaint):
    last = tmp_path / "dist" / "dl" / "SHA256SUMS"
    last.parent.mkdir(parents=True)
    last.write_text("kept")
    done = make("release", f"DIST={tmp_path}/dist", f"WORK={tmp_path}/work", setting, status=2)
    assert complaint in done.stderr
    assert last.read_text() == "kept"


def test_a_source_with_the_wrong_hash_is_refused(tmp_path):
    shutil.copytree(ROOT / "tools" / "release", tmp_path / "tools" / "release")
    pins = tmp_path / "tools" / "release" / "dependencies.tsv"
    first = next(line for line in pins.read_text().splitlines() if not line.startswith("#"))
    pins.write_text(first[:-64] + "0" * 64 + "\n")
    done = run("tools/release/sources.sh", cwd=tmp_path, status=1,
               env={"XDG_CACHE_HOME": tmp_path / "cache"})
    assert f"has the SHA-256 {first[-64:]}, not 000" in done.stderr
    assert not list((tmp_path / "cache" / "anefleet").iterdir())


def completions(shell, prefix, program):
    """What the shell offers for an empty first argument, from the installed file."""
    share = prefix / "share"
    if shell == "fish":
        script = f"set fish_complete_path $argv[1]; complete --do-complete '{program} '"
        return run("fish", "--no-config", "-c", script, share / "fish" / "vendor_completions.d",
                   env={"PATH": f"{prefix}/bin:{os.environ['PATH']}", "HOME": prefix.parent})
    script = f"""set -e; source "$1"; COMP_WORDS=({program} ''); COMP_CWORD=1
                 $(complete -p {program} | sed 's/.*-F \\([^ ]*\\).*/\\1/') {program} '' {program}
                 printf '%s\\n' "${{COMPREPLY[@]}}" """
    return run("bash", "-c", script, "bash", share / "bash-completion" / "completions" / program)


def check_installed(prefix, program, command):
    assert MANIFEST["version"] in run(prefix / "bin" / program, "--version", cwd="/").stdout
    page = run("man", "--warnings", "-M", prefix / "share" / "man", program)
    assert (command in page.stdout, page.stderr) == (True, "")
    for shell in ["bash", "fish"]:
        assert command in completions(shell, prefix, program).stdout.split()
    script = (f"fpath=($1 $fpath); autoload -U compinit; compinit -u -D; "
              f"autoload +X _{program} && print $_comps[{program}]")
    loaded = run("zsh", "-f", "-c", script, "zsh", prefix / "share" / "zsh" / "site-functions")
    assert (loaded.stdout, loaded.stderr) == (f"_{program}\n", "")


def test_another_source_tree_installs_and_uninstalls(tmp_path):
    tree = other_source_tree(tmp_path)
    prefix = tmp_path / "a prefix"
    make("install", f"PREFIX={prefix}", "CFLAGS=-O0", cwd=tree)
    shutil.rmtree(tree / "build")
    for program, command in zip(PROGRAMS, ["withdraw", "table"]):
        check_installed(prefix, program, command)
    make("uninstall", f"PREFIX={prefix}", cwd=tree)
    assert not [path for path in prefix.rglob("*") if path.is_file()]
