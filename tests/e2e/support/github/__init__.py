"""A stand-in for GitHub, for one repository, on loopback. It follows GitHub's public documents.

    with GitHub(bare_repository, "someone/fleet") as github:
        github.turn_issues_on()
        number = github.submit_form(form, {"result": text})
        run(step, env=github.environment({"issues": "write", "contents": "read"}))
        assert github.issue(number)["state"] == "closed"

The default branch is the bare repository's HEAD. As in a fresh fork, Issues and Pages are off, and
the project's labels do not exist. `urls` has a port for each of five hosts: `api`, `uploads`,
`web`, `storage` (where redirects lead) and `pages`. `pages_url` is the site, with its last slash.

What people do. Each raises `Refused` where GitHub would refuse.

    turn_issues_on(on=True)
    turn_pages_on(build_type="workflow", cname=None)   a cname changes only what the API reports
    create_label(name)                  a form's labels are dropped unless they exist
    open_issue(body, title=, user=, labels=)           gives the number, as the next two do
    open_pull_request(body=, title=, user=)
    submit_form(form, values, title=, user=)           the title defaults to the form's
    edit_issue(number, body), comment(number, body, user=)
    close_issue(number, reason=), reopen_issue(number), delete_issue(number)
    deploy(folder, ref)                 `refs/heads/main` or `main`; Pages must be on

`form` is parsed YAML, and is checked first. `values` has, by field id, text, an option or a list of
options, or the labels of the ticked boxes. An empty field gives `_No response_`, but one with
`render` gives an empty fence.

What a test sees and arranges:

    environment(permissions), token(permissions)       a scope that is left out is denied
    issue(number), comments_on(number), all_releases() as the API gives them
    asset_content(asset)
    dispatches                          a list of {"workflow", "ref", "inputs"}; nothing is run
    requests                            the log: host, method, path, query, headers, body, status
    clock                               a function that gives the time; a test may replace it
    fail(method, pattern, how, nth=1, times=1, retry_after=1)
    before(method, pattern, function, nth=1, times=1)  calls function(request), then serves it

`pattern` is a regular expression that is searched for in the path, on any host. The rule holds for
`times` matching requests from the `nth` on, counted from now; `math.inf` is for ever. `how` is
"rate-limit" (403 with Retry-After), "502" (in HTML, with nothing done) or "502-after" (the same
reply, but the request took effect). An exception in a hook or in the stand-in gives a 500, and is
raised again at the end of the `with`.

The API, under /repos/OWNER/NAME, needs a token and a User-Agent. Any other path is a 404.

    GET    (the repository), /pages
    GET    /issues (state, sort, direction, labels, creator, since), /issues/N, /issues/N/comments
    PATCH  /issues/N (state, state_reason)
    POST   /issues/N/comments, /releases, /actions/workflows/FILE/dispatches, and to `upload_url`
    GET    /releases, /releases/{ID,latest,tags/TAG,ID/assets,assets/ID}
    PATCH  /releases/ID
    DELETE /releases/ID, /releases/assets/ID

The web, under /OWNER/NAME, redirects /raw/HEAD/PATH, /releases/download/TAG/NAME and
/releases/latest/download/NAME.

Rules that are easy to miss:

- Reading needs the scope's permission, although GitHub may waive that for a public repository.
  Writing to a pull request through /issues needs `pull-requests`.
- Lists have 30 items a page, or up to 100. Links lead to /repositories/ID, and none is `last`.
- A deleted issue is a 410. So is any issue while Issues are off, but the list still answers, with
  the pull requests alone. `state_reason` is ignored unless the state changes.
- Only a token that may write contents sees drafts, and several may share a tag. A draft that is
  edited without `tag_name`, and stays a draft, loses its tag. Its download addresses never work.
- Publishing makes the tag in the bare repository, and deleting the release leaves it there.
  `created_at` then becomes the date of the commit, and orders the list.
- Odd characters in an asset's name, such as `/`, become dots. An empty asset is refused.
- A workflow must be on the default branch, and have the trigger and the inputs at the given ref.
"""
import functools
import re
import secrets
import threading
import time
from dataclasses import dataclass

from support.github.issues import Issues
from support.github.pages import Pages
from support.github.releases import Releases
from support.github.repository import Repository
from support.github.wire import Refused, Reply, Servers, json_reply

__all__ = ["GitHub", "Refused"]

HOSTS = ("api", "uploads", "web", "storage", "pages")
SCOPES = {"actions", "attestations", "checks", "contents", "deployments", "discussions", "id-token",
          "issues", "models", "packages", "pages", "pull-requests", "security-events", "statuses"}
METHODS = {
    "issues": ["turn_issues_on", "create_label", "open_issue", "open_pull_request", "submit_form",
               "edit_issue", "comment", "close_issue", "reopen_issue", "delete_issue", "issue",
               "comments_on"],
    "pages": ["turn_pages_on", "deploy"],
    "releases": ["all_releases", "asset_content"],
}
BAD_GATEWAY = Reply(502, b"<html><h1>502 Bad Gateway</h1></html>\n", {"Content-Type": "text/html"})


@dataclass
class Rule:
    method: str
    pattern: str
    nth: int
    times: float
    hook: object = None
    reply: Reply = None
    takes_effect: bool = False
    seen: int = 0

    def strikes(self, request):
        if request.method != self.method or not re.search(self.pattern, request.path):
            return False
        self.seen += 1
        return self.nth <= self.seen < self.nth + self.times


class GitHub:
    ID = 4242

    def __init__(self, bare_repository, full_name="someone/anefleet"):
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self.clock = time.time
        self.requests, self.rules, self.errors, self.tokens = [], [], [], {}
        self.lock = threading.RLock()
        self.repository = Repository(self, bare_repository)
        self.issues, self.releases, self.pages = Issues(self), Releases(self), Pages(self)
        self.dispatches = self.repository.dispatches
        for part, names in METHODS.items():
            for name in names:
                method = getattr(getattr(self, part), name)
                setattr(self, name, functools.partial(self.locked, method))

    def __enter__(self):
        self.servers = Servers(HOSTS, self.answer)
        self.urls = self.servers.urls
        self.pages_url = f"{self.urls['pages']}/{self.name}/"
        return self

    def __exit__(self, *exception):
        self.servers.stop()
        if self.errors:
            raise self.errors[0]

    def token(self, permissions):
        assert permissions.keys() <= SCOPES, permissions
        assert set(permissions.values()) <= {"read", "write", "none"}, permissions
        token = f"ghs_{secrets.token_hex(18)}"
        self.tokens[token] = dict(permissions)
        return token

    def environment(self, permissions):
        return {"GITHUB_API_URL": self.urls["api"], "GITHUB_SERVER_URL": self.urls["web"],
                "GITHUB_REPOSITORY": self.full_name, "GITHUB_TOKEN": self.token(permissions)}

    def fail(self, method, pattern, how, nth=1, times=1, retry_after=1):
        limited = json_reply({"message": "You have exceeded a secondary rate limit."}, 403,
                             {"Retry-After": retry_after, "X-RateLimit-Remaining": 900})
        reply = {"rate-limit": limited, "502": BAD_GATEWAY, "502-after": BAD_GATEWAY}[how]
        self.rules.append(
            Rule(method, pattern, nth, times, reply=reply, takes_effect=how == "502-after"))

    def before(self, method, pattern, function, nth=1, times=1):
        self.rules.append(Rule(method, pattern, nth, times, hook=function))

    def locked(self, function, *arguments, **options):
        with self.lock:
            return function(*arguments, **options)

    def timestamp(self, seconds=None):
        moment = time.gmtime(self.clock() if seconds is None else seconds)
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)

    def address(self, host, path=""):
        prefix = "/repos" if host in ("api", "uploads") else ""
        return f"{self.urls[host]}{prefix}/{self.full_name}{path}"

    def link_address(self, path):
        return f"{self.urls['api']}/repositories/{self.ID}{path}"

    def answer(self, request):
        with self.lock:
            self.requests.append(request)
            rules = [rule for rule in self.rules if rule.strikes(request)]
        failure = next((rule for rule in rules if rule.reply), None)
        try:
            for rule in rules:
                if rule.hook:
                    rule.hook(request)  # without the lock, so that it may send requests too
            if not failure or failure.takes_effect:
                reply = self.locked(self.serve, request)
            if failure:
                reply = failure.reply
        except BaseException as error:  # pytest's failures are not Exceptions
            self.errors.append(error)
            reply = Reply(500)
        request.status = reply.status
        return reply

    def authenticate(self, request):
        if not request.headers.get("User-Agent"):
            raise Refused(403, "A request needs a User-Agent header")
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token") or token not in self.tokens:
            raise Refused(401, "Bad credentials" if scheme else "Requires authentication")
        request.permissions = self.tokens[token]

    def route(self, request):
        prefix = f"/(?i:{re.escape(self.full_name)})"
        if request.host in ("api", "uploads"):
            self.authenticate(request)
            prefix = f"(?:/repos{prefix}|/repositories/{self.ID})"
        wanted = (request.host, "GET" if request.method == "HEAD" else request.method)
        for part in (self.repository, self.issues, self.releases, self.pages):
            for host, method, pattern, handler in part.routes:
                found = (host, method) == wanted and re.fullmatch(prefix + pattern, request.path)
                if found:
                    return handler(request, *found.groups())
        raise Refused(404, "Not Found")

    def serve(self, request):
        try:
            return self.pages.serve(request) if request.host == "pages" else self.route(request)
        except Refused as refusal:
            if request.host in ("api", "uploads"):
                return refusal.reply
            return Reply(refusal.reply.status, str(refusal).encode(),
                         {"Content-Type": "text/plain; charset=utf-8"})
