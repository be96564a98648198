#!/usr/bin/env python3
"""The sweep workflow's steps. docs/first-hour.md tells the whole story.

    sweep.py collect WORK   takes every open submission into results/, pushes, and writes WORK/site
    sweep.py answer WORK    once that is deployed, answers and closes those issues

An issue stays open until its run is pushed and deployed, and each sweep takes all that are open. So
a sweep that fails, or that GitHub drops from its queue, loses nothing.
"""
import argparse
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import api
import issues

AGGREGATOR = "build/bin/anefleet-aggregator"
BOT = ["-c", "user.name=github-actions[bot]",
       "-c", "user.email=41898282+github-actions[bot]@users.noreply.github.com"]
PUSH_ATTEMPTS = 10


def run(*command: str | Path) -> str:
    """No issue is answered about a bad file in results/, such as a mistyped request. So that line
    becomes a warning on the workflow's page."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    for line in done.stderr.splitlines():
        print(f"::warning::{line}" if line.startswith("results/") else line, flush=True)
    if done.returncode != 0:
        raise api.Failure(f"`{' '.join(map(str, command))}` failed, as the lines above say.")
    return done.stdout.strip()


def aggregator(command: str, *words: str | Path) -> None:
    """Only the project's own test sets the variable."""
    simulated = ["--allow-simulated"] if os.environ.get("SWEEP_ALLOW_SIMULATED") else []
    print(run(AGGREGATOR, command, *simulated, *words), flush=True)


def fetch_release(site: Path) -> str | None:
    """Lays the newest release out as `make release` did, and returns its version."""
    release = api.find("/releases/latest")
    if not release:
        print("::warning::There is no release yet, so the site has no installer. Push a tag.")
        return None
    addresses = {asset["name"]: asset["browser_download_url"] for asset in release["assets"]}
    folder = site / "dl"
    folder.mkdir(parents=True)

    def fetch(name: str) -> bytes:
        if name not in addresses:
            raise api.Failure(f"The release {release['tag_name']} lacks {name}. Delete it, or let "
                              f"the release workflow make a newer one.")
        content = api.download(addresses[name])
        (folder / name).write_bytes(content)
        return content

    for line in fetch("SHA256SUMS").decode().splitlines():
        expected, name = line.split(maxsplit=1)
        if hashlib.sha256(fetch(name)).hexdigest() != expected:
            raise api.Failure(f"{name} of the release {release['tag_name']} has the wrong SHA-256.")
    if "SHA256SUMS.sig" in addresses:
        fetch("SHA256SUMS.sig")
    shutil.copy(folder / "install.sh", site)
    return str(json.loads((folder / "manifest.json").read_text())["version"])


def fetch_tip(branch: str) -> str:
    run("git", "fetch", "--quiet", "origin", f"refs/heads/{branch}")
    return run("git", "rev-parse", "FETCH_HEAD")


def refresh_and_push(branch: str, *words: str | Path) -> None:
    """If the branch moves meanwhile, it starts again from there: the table is never merged."""
    if run("git", "status", "--porcelain", "--", "results"):
        raise api.Failure("results/ has changes that are not committed.")
    tip = fetch_tip(branch)
    for _ in range(PUSH_ATTEMPTS):
        run("git", "checkout", "--quiet", "--detach", tip)
        aggregator("refresh", "results", *words)
        run("git", "add", "--all", "--", "results")
        if not run("git", "status", "--porcelain", "--", "results"):
            return
        run("git", *BOT, "commit", "--quiet", "--message", "Take in submitted results")
        push = ["git", "push", "--quiet", "origin", f"HEAD:refs/heads/{branch}"]
        if subprocess.run(push).returncode == 0:
            return
        before, tip = tip, fetch_tip(branch)
        if tip == before:
            raise api.Failure(f"The push to {branch} was refused. No rule may keep GitHub Actions "
                              f"from pushing to it. The issues stay open for the next sweep.")
    raise api.Failure(f"{branch} keeps moving. The issues stay open for the next sweep.")


def collect(work: Path) -> None:
    inbox, site = work / "inbox", work / "site"
    for folder in inbox, site:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    url, version = api.pages_url(), fetch_release(site)

    swept = {}
    for issue in issues.open_submissions():
        number = int(issue["number"])
        (inbox / f"{number}.txt").write_bytes(issues.text_of(issue))
        swept[number] = issues.fingerprint(issue)
    (work / "swept.json").write_text(json.dumps(swept))

    refresh_and_push(api.default_branch(), inbox, "--replies", work / "replies.json",
                     "--public-url", url, *(["--newest-agent", version] if version else []))
    aggregator("site", "results", "--out", site, "--repository", api.repository_url(),
               *(["--public-url", url] if version else []))


def answer(work: Path) -> None:
    """One issue that cannot be answered holds up no other."""
    swept = json.loads((work / "swept.json").read_text())
    failed = 0
    for reply in json.loads((work / "replies.json").read_text())["replies"]:
        number = Path(reply["path"]).stem
        try:
            outcome = issues.answer(int(number), swept[number], reply["markdown"],
                                    reply["taken"] > 0)
        except api.Failure as failure:
            outcome, failed = str(failure), failed + 1
        print(f"Issue {number}: {outcome}", flush=True)
    if failed:
        raise api.Failure(f"Not answered: {failed}. They stay open for the next sweep.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["collect", "answer"])
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    (collect if arguments.step == "collect" else answer)(arguments.work)


if __name__ == "__main__":
    api.run_main(main)
