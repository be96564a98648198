"""The stand-in for GitHub refuses what GitHub would."""
import http.client
import json
import re
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from support.github import GitHub, Refused
from support.programs import run

pytestmark = pytest.mark.unsanitized

WRITER = {"issues": "write", "contents": "write", "pages": "read", "actions": "write"}
FILES = {"a folder/data": "text\n",
         ".github/workflows/manual.yml": "on:\n  push:\n\n  workflow_dispatch:\njobs:\n",
         ".github/workflows/pushed.yml": "on: push # no workflow_dispatch\nname: workflow_dispatch"}
FORM = {"name": "Result", "description": "Send one.", "title": "A result", "labels": ["result"],
        "body": [
            {"type": "markdown", "attributes": {"value": "Thank you."}},
            {"type": "textarea", "id": "text", "attributes": {"label": "Text", "render": "text"},
             "validations": {"required": True}},
            {"type": "input", "id": "note", "attributes": {"label": "Note"}},
            {"type": "checkboxes", "id": "terms", "attributes": {
                "label": "Terms", "options": [{"label": "Yes", "required": True}]}}]}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("work"), FILES)
    run("sh", "-ec", "git init -qb trunk; git add .; git -c user.name=a -c user.email=a@b.invalid "
        "commit -qm first; git clone -q --bare . bare.git", cwd=folder, env={"HOME": folder})
    return folder / "bare.git"


@pytest.fixture
def github(bare):
    with GitHub(bare, "someone/fleet") as github:
        yield github


def fetch(address, method="GET", body=None, headers=()):
    """One request, which follows no redirect."""
    host = urlsplit(address).netloc
    connection = http.client.HTTPConnection(host, timeout=10)
    connection.request(method, address.partition(host)[2], body,
                       {"User-Agent": "test", **dict(headers)})
    with connection.getresponse() as reply:
        content = reply.read()
    is_json = "json" in reply.headers.get("Content-Type", "")
    return SimpleNamespace(status=reply.status, headers=reply.headers,
                           body=json.loads(content) if is_json else content)


@pytest.fixture
def api(github):
    def call(method, path, body=None, may=WRITER):
        return fetch(path if "://" in path else github.address("api", path), method,
                     json.dumps(body) if isinstance(body, dict) else body,
                     {"Authorization": f"Bearer {github.token(may)}", "Content-Type": "text/plain"})
    return call


def test_a_fork_starts_shut_and_a_token_has_its_limits(github, api):
    assert fetch(github.address("api")).status == 401
    assert api("GET", "").body.items() >= {"default_branch": "trunk", "has_issues": False}.items()
    assert [api("GET", "/pages", may=may).status for may in ({}, WRITER)] == [403, 404]
    with pytest.raises(Refused, match="disabled"):
        github.open_issue("text")
    pull = github.open_pull_request()
    assert api("POST", f"/issues/{pull}/comments", {"body": "text"}).status == 403
    github.turn_issues_on()
    issue = github.open_issue("")
    assert api("PATCH", f"/issues/{issue}", {"state": "closed"}, {"issues": "read"}).status == 403
    github.turn_issues_on(False)
    assert [item["number"] for item in api("GET", "/issues").body] == [pull]
    assert api("GET", f"/issues/{issue}").status == 410


def test_issues_come_in_pages_and_change(github, api):
    github.turn_issues_on()
    for _ in range(101):
        github.open_issue("")
    assert [len(api("GET", f"/issues{query}").body) for query in ("", "?per_page=500")] == [30, 100]
    link = api("GET", "/issues?per_page=100&direction=asc").headers["Link"]
    [last] = api("GET", re.fullmatch('<(.+)>; rel="next"', link)[1]).body
    assert (last["number"], last["body"]) == (101, None)
    assert [api("POST", "/issues/1/comments", {"body": "é" * size}).status
            for size in (0, 65536, 65537)] == [422, 201, 422]
    assert api("GET", "/issues/1/comments").body[0]["user"]["type"] == "Bot"
    assert api("PATCH", "/issues/1", {"state": "closed", "state_reason": "done"}).status == 422
    assert api("PATCH", "/issues/1", {"state": "closed"}).body["state_reason"] == "completed"
    github.reopen_issue(1)
    assert (github.issue(1)["state_reason"], github.issue(1)["comments"]) == ("reopened", 1)
    github.delete_issue(1)
    assert [api("GET", f"/issues/{number}").status for number in (1, 102)] == [410, 404]


def test_a_form_makes_the_body(github):
    github.turn_issues_on()
    issue = github.issue(github.submit_form(FORM, {"text": "a\nb\n", "terms": ["Yes"]}))
    assert issue["labels"] == [] and issue["body"] == (
        "### Text\n\n```text\na\nb\n```\n\n### Note\n\n_No response_\n\n### Terms\n\n- [x] Yes")
    for values in ({"text": "a"}, {"terms": ["Yes"]}, {"text": "a" * 65536, "terms": ["Yes"]}):
        with pytest.raises(Refused):
            github.submit_form(FORM, values)


def test_a_release_is_hidden_until_it_is_published(github, api):
    draft = api("POST", "/releases", {"tag_name": "v1", "draft": True}).body
    upload = draft["upload_url"].removesuffix("{?name,label}")
    asset = api("POST", f"{upload}?name=a/b", b"bytes").body
    assert asset["name"] == "a.b" and fetch(asset["browser_download_url"]).status == 404
    assert [api("POST", address, b"bytes").status for address in (
        f"{upload}?name=a.b", draft["upload_url"], f"{draft['assets_url']}?name=c")
    ] == [422, 404, 404]
    assert api("GET", "/releases", may={"contents": "read"}).body == []
    assert api("GET", "/releases/latest").status == 404
    assert api("PATCH", draft["url"], {"draft": False}).status == 200
    [asset] = api("GET", "/releases/latest").body["assets"]
    assert fetch(fetch(asset["browser_download_url"]).headers["Location"]).body == b"bytes"
    assert api("POST", "/releases", {"tag_name": "v1"}).status == 422
    assert api("DELETE", draft["url"]).status == 204
    assert github.all_releases() == [] and github.repository.commit("refs/tags/v1")


def test_dispatches_and_raw_files_come_from_the_repository(github, api):
    assert [api("POST", f"/actions/workflows/{name}.yml/dispatches", body).status
            for name, body in [("absent", {"ref": "trunk"}), ("pushed", {"ref": "trunk"}),
                               ("manual", {"ref": "main"}),
                               ("manual", {"ref": "trunk", "inputs": {"a": "b"}}),
                               ("manual", {"ref": "trunk"})]] == [404, 422, 422, 422, 204]
    assert github.dispatches == [{"workflow": "manual.yml", "ref": "trunk", "inputs": {}}]
    raw = github.address("web", "/raw/HEAD/a%20folder/")
    assert fetch(fetch(raw + "data").headers["Location"]).body == b"text\n"
    assert fetch(raw + "absent").status == 404


def test_failures_and_hooks_strike_the_chosen_request(github, api):
    github.turn_issues_on()
    github.open_issue("text")
    github.fail("POST", "/comments$", "rate-limit", nth=2, retry_after=7)
    github.fail("POST", "/comments$", "502", nth=3)
    github.fail("POST", "/comments$", "502-after", nth=4)
    github.before("POST", "/comments$", lambda request: github.delete_issue(1), nth=5)
    replies = [api("POST", "/issues/1/comments", {"body": text}) for text in "abcde"]
    assert [request.status for request in github.requests] == [201, 403, 502, 502, 410]
    assert replies[1].headers["Retry-After"] == "7"
    assert [comment["body"] for comment in github.comments_on(1)] == ["a", "d"]


def test_pages_serves_the_last_deployment_under_its_prefix(github, api, tmp_path):
    site = write(tmp_path / "site", {"index.html": "top", "a/index.html": "a", "b.html": "b"})
    with pytest.raises(Refused, match="not set"):
        github.deploy(site, "refs/heads/trunk")
    github.turn_pages_on()
    with pytest.raises(Refused, match="not allowed"):
        github.deploy(site, "refs/tags/trunk")
    github.deploy(site, "refs/heads/trunk")
    top = api("GET", "/pages").body["html_url"]
    assert [fetch(top + path).body for path in ("", "a/", "b")] == [b"top", b"a", b"b"]
    assert [fetch(path).headers["Location"] for path in (top[:-1], top + "a")] == [top, top + "a/"]
    assert [fetch(path).status for path in (top + "b/", github.urls["pages"] + "/b")] == [404, 404]
    github.deploy(write(tmp_path / "next", {"404.html": "lost"}), "trunk")
    assert (fetch(top + "b").status, fetch(top + "b").body) == (404, b"lost")
    (site / "link").symlink_to("b.html")
    with pytest.raises(Refused, match="symbolic link"):
        github.deploy(site, "trunk")
