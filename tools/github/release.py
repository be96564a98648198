#!/usr/bin/env python3
"""The release workflow's steps. docs/first-hour.md tells the whole story.

    release.py addresses      checks the tag and the settings; prints NAME=VALUE for the build
    release.py publish FILE.. publishes the tag's release with those files, and starts the sweep
"""
import argparse
import os
import re
import urllib.parse
from pathlib import Path

import api

VERSION_FILE = Path(__file__).resolve().parents[2] / "common" / "base" / "version.h"


def own_server() -> str:
    """Whoever runs a server names it in this variable, and needs neither Pages nor the sweep."""
    return os.environ.get("RELEASE_URL", "").rstrip("/")


def print_addresses() -> None:
    tag = api.setting("GITHUB_REF_NAME")
    (version,) = re.findall(r'ANEFLEET_VERSION "(.*)"', VERSION_FILE.read_text())
    if tag != f"v{version}":
        raise api.Failure(f"The tag is {tag}, but this commit is version {version}. Push the tag "
                          f"v{version}, or change common/base/version.h first.")
    if not own_server() and not api.call("GET", "")["has_issues"]:
        raise api.Failure("Issues are off, so no result could arrive. Turn them on under "
                          "Settings > General > Features, and then run this workflow again.")
    print(f"url={own_server() or api.pages_url()}")
    print(f"server={own_server()}")
    print(f"repository={api.repository_url()}")


def create_release(tag: str, files: list[Path]) -> None:
    """It is a draft until it is whole, so the sweep never deploys half of one."""
    notes = (f"On an Apple Silicon Mac:\n\n```sh\n"
             f"curl -fsSL {own_server() or api.pages_url()}/install.sh | sh\n```\n\n"
             f"To check files that you download here: "
             f"`shasum -a 256 --check --ignore-missing SHA256SUMS`\n")
    draft = api.call("POST", "/releases",
                     {"tag_name": tag, "name": f"anefleet {tag[1:]}", "body": notes, "draft": True})
    address = draft["upload_url"].split("{")[0]
    for file in files:
        api.call("POST", f"{address}?name={urllib.parse.quote(file.name)}", file.read_bytes())
    api.call("PATCH", f"/releases/{draft['id']}", {"tag_name": tag, "draft": False})


def publish(files: list[Path]) -> None:
    """It may be run again after a failure at any point."""
    tag = api.setting("GITHUB_REF_NAME")
    earlier = [release for release in api.each("/releases") if release["tag_name"] == tag]
    for release in earlier:
        if release["draft"]:
            api.call("DELETE", f"/releases/{release['id']}")
    published = [release for release in earlier if not release["draft"]]
    if not published:
        create_release(tag, files)
    elif {file.name for file in files} - {asset["name"] for asset in published[0]["assets"]}:
        raise api.Failure(f"{tag} has a release that lacks the agent's files. Delete that release, "
                          f"keep its tag, and run this workflow again.")
    print(f"{tag} is published.")

    # Pages takes no deployment from a tag, and of the events that a workflow's own token causes,
    # only a dispatch starts another workflow.
    if not own_server():
        api.call("POST", "/actions/workflows/sweep.yml/dispatches", {"ref": api.default_branch()})
        print(f"The sweep is started. It puts the installer at {api.pages_url()}/install.sh")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["addresses", "publish"])
    parser.add_argument("files", nargs="*", type=Path)
    arguments = parser.parse_args()
    if arguments.step == "addresses":
        print_addresses()
    else:
        publish(arguments.files)


if __name__ == "__main__":
    api.run_main(main)
