"""GitHub's REST API for one repository, as a workflow's environment names it."""
import json
import os
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator
from typing import Any

PAGE_LENGTH = 100
ATTEMPTS = 4
LONGEST_WAIT_S = 300
TIMEOUT_S = 120


class Failure(Exception):
    """Its message is for the maintainer."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def setting(name: str) -> str:
    if not os.environ.get(name):
        raise Failure(f"{name} is not set. A workflow sets it.")
    return os.environ[name]


def repository_url() -> str:
    return f"{setting('GITHUB_SERVER_URL')}/{setting('GITHUB_REPOSITORY')}"


def wait_before_retry(method: str, error: urllib.error.HTTPError) -> int | None:
    """A POST that met a server's error may have been carried out, so it is not repeated."""
    asked = error.headers.get("Retry-After", "")
    if error.code in (403, 429) and asked.isdigit():
        return int(asked) if int(asked) <= LONGEST_WAIT_S else None
    return 2 if error.code >= 500 and method != "POST" else None


def send(request: urllib.request.Request) -> bytes:
    method, attempts_left = request.get_method(), ATTEMPTS
    while True:
        attempts_left -= 1
        try:
            with urllib.request.urlopen(request, timeout=TIMEOUT_S) as reply:
                return bytes(reply.read())
        except urllib.error.HTTPError as error:
            wait_s = wait_before_retry(method, error)
            if wait_s is None or not attempts_left:
                raise Failure(f"{method} {request.full_url} gave {error.code}: "
                              f"{error.read()[:300]!r}", error.code) from error
            time.sleep(wait_s)
        except OSError as error:
            raise Failure(f"{method} {request.full_url} had no answer: {error}") from error


def download(url: str) -> bytes:
    """A public file. It is sent no token."""
    return send(urllib.request.Request(url))


def call(method: str, path: str, body: dict[str, Any] | bytes | None = None) -> Any:
    """`path` follows /repos/OWNER/NAME, or is an address that the API gave."""
    base = f"{setting('GITHUB_API_URL')}/repos/{setting('GITHUB_REPOSITORY')}"
    request = urllib.request.Request(
        path if "://" in path else base + path, method=method,
        data=json.dumps(body).encode() if isinstance(body, dict) else body,
        headers={"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"})
    request.add_unredirected_header("Authorization", f"Bearer {setting('GITHUB_TOKEN')}")
    if body is not None:
        kind = "octet-stream" if isinstance(body, bytes) else "json"
        request.add_header("Content-Type", f"application/{kind}")
    return json.loads(send(request) or "null")


def find(path: str) -> Any:
    """A GET that gives None if there is no such thing."""
    try:
        return call("GET", path)
    except Failure as failure:
        if failure.status not in (404, 410):
            raise
        return None


def each(path: str, **query: str) -> Iterator[Any]:
    page = 1
    while True:
        words = urllib.parse.urlencode({**query, "per_page": PAGE_LENGTH, "page": page})
        items = call("GET", f"{path}?{words}")
        yield from items
        if len(items) < PAGE_LENGTH:
            return
        page += 1


def default_branch() -> str:
    return str(call("GET", "")["default_branch"])


def pages_url() -> str:
    """With no slash at its end. A custom domain is given as http:// until HTTPS is enforced."""
    pages = find("/pages")
    if not pages or pages["build_type"] != "workflow":
        raise Failure("Pages is not set up. Under Settings > Pages, choose the source "
                      "\"GitHub Actions\", and then run this workflow again.")
    url = str(pages["html_url"]).rstrip("/")
    return url.replace("http://", "https://", 1) if pages.get("cname") else url


def run_main(main: Callable[[], None]) -> None:
    try:
        main()
    except Failure as failure:
        sys.exit(f"::error::{failure}")
