"""Issues, pull requests and comments: what people do, and the API."""
import copy
import itertools
from datetime import datetime

from support.github import forms
from support.github.wire import Refused, check_types, invalid, json_reply, paged

BODY_MAX, TITLE_MAX = 65536, 256
BOT = "github-actions[bot]"
REASONS = (None, "completed", "not_planned", "duplicate", "reopened")
SORT_KEYS = {"created": "created_at", "updated": "updated_at", "comments": "comments"}


def account(login):
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def checked_body(resource, body):
    if body and len(body) > BODY_MAX:
        raise invalid(resource, "body", "too_long")
    return body or None


def since(request, items):
    if "since" not in request.query:
        return items
    try:
        start = datetime.strptime(request.query["since"], "%Y-%m-%dT%H:%M:%S%z").timestamp()
    except ValueError:
        raise invalid("Issue", "since") from None
    return [item for item in items
            if datetime.strptime(item["updated_at"], "%Y-%m-%dT%H:%M:%S%z").timestamp() >= start]


class Issues:
    def __init__(self, github):
        self.github = github
        self.are_on = False
        self.labels = set()
        self.issues, self.comments, self.deleted = {}, {}, set()
        self.ids = itertools.count(5_000_000_001)
        self.routes = [
            ("api", "GET", "/issues", self.list),
            ("api", "GET", r"/issues/(\d+)", self.get),
            ("api", "PATCH", r"/issues/(\d+)", self.patch),
            ("api", "GET", r"/issues/(\d+)/comments", self.list_comments),
            ("api", "POST", r"/issues/(\d+)/comments", self.post_comment)]

    def find(self, number):
        issue = self.issues.get(int(number))
        if not issue:
            raise Refused(404, "Not Found")
        if issue["number"] in self.deleted:
            raise Refused(410, "This issue was deleted")
        if "pull_request" not in issue:
            self.require_on()
        return issue

    def require_on(self):
        if not self.are_on:
            raise Refused(410, "Issues are disabled for this repo")

    def add(self, body, title, user, labels, kind):
        if not title.strip() or len(title) > TITLE_MAX:
            raise invalid("Issue", "title")
        number, now = len(self.issues) + 1, self.github.timestamp()
        url = self.github.address("api", f"/issues/{number}")
        page = self.github.address("web", f"/{kind}/{number}")
        self.issues[number] = {
            "id": next(self.ids), "number": number, "url": url, "comments_url": f"{url}/comments",
            "html_url": page, "title": title, "body": checked_body("Issue", body),
            "user": account(user), "author_association": "NONE", "locked": False,
            "labels": [{"name": label} for label in labels if label in self.labels],
            "state": "open", "state_reason": None, "comments": 0,
            "created_at": now, "updated_at": now, "closed_at": None,
            **({"pull_request": {"html_url": page}} if kind == "pull" else {})}
        self.comments[number] = []
        return number

    def set_state(self, issue, state, reason=None):
        if state == issue["state"]:
            return
        now = self.github.timestamp()
        issue.update(state=state, updated_at=now, closed_at=now if state == "closed" else None)
        if "pull_request" not in issue:
            issue["state_reason"] = (reason or "completed") if state == "closed" else "reopened"

    # What people do.

    def turn_issues_on(self, on=True):
        self.are_on = on

    def create_label(self, name):
        self.labels.add(name)

    def open_issue(self, body, title="An issue", user="volunteer", labels=()):
        self.require_on()
        return self.add(body, title, user, labels, "issues")

    def submit_form(self, form, values, title=None, user="volunteer"):
        return self.open_issue(forms.body_of(form, values),
                               form.get("title", "") if title is None else title,
                               user, forms.labels_of(form))

    def open_pull_request(self, body=None, title="A change", user="volunteer"):
        return self.add(body, title, user, (), "pull")

    def edit_issue(self, number, body):
        self.find(number).update(body=checked_body("Issue", body),
                                 updated_at=self.github.timestamp())

    def close_issue(self, number, reason="completed"):
        self.set_state(self.find(number), "closed", reason)

    def reopen_issue(self, number):
        self.set_state(self.find(number), "open")

    def delete_issue(self, number):
        if "pull_request" in self.find(number):
            raise Refused(422, "A pull request cannot be deleted")
        self.deleted.add(number)

    def comment(self, number, body, user="volunteer"):
        issue, now, identifier = self.find(number), self.github.timestamp(), next(self.ids)
        if not body.strip():
            raise invalid("IssueComment", "body", "missing_field")
        comment = {"id": identifier, "body": checked_body("IssueComment", body),
                   "user": account(user), "author_association": "NONE", "issue_url": issue["url"],
                   "html_url": f"{issue['html_url']}#issuecomment-{identifier}",
                   "created_at": now, "updated_at": now}
        self.comments[issue["number"]].append(comment)
        issue.update(comments=issue["comments"] + 1, updated_at=now)
        return copy.deepcopy(comment)

    def issue(self, number):
        return copy.deepcopy(self.issues[number])

    def comments_on(self, number):
        return copy.deepcopy(self.comments[number])

    # The API.

    def reach(self, request, number, level):
        is_pull = "pull_request" in self.issues.get(int(number), ())
        request.require("pull-requests" if is_pull and level == "write" else "issues", level)
        return self.find(number)

    def list(self, request):
        request.require("issues", "read")
        query = {"state": "open", "sort": "created", "direction": "desc"} | request.query
        for name, allowed in [("state", ("open", "closed", "all")), ("sort", SORT_KEYS),
                              ("direction", ("asc", "desc"))]:
            if query[name] not in allowed:
                raise invalid("Issue", name)
        labels = set(filter(None, query.get("labels", "").split(",")))
        found = [issue for number, issue in self.issues.items()
                 if number not in self.deleted and (self.are_on or "pull_request" in issue)
                 and query["state"] in ("all", issue["state"])
                 and query.get("creator") in (None, issue["user"]["login"])
                 and labels <= {label["name"] for label in issue["labels"]}]
        found.sort(key=lambda issue: (issue[SORT_KEYS[query["sort"]]], issue["number"]),
                   reverse=query["direction"] == "desc")
        return paged(request, self.github.link_address("/issues"), since(request, found), dict)

    def get(self, request, number):
        return json_reply(self.reach(request, number, "read"))

    def patch(self, request, number):
        issue, given = self.reach(request, number, "write"), request.json()
        if given.keys() - {"state", "state_reason"}:
            raise NotImplementedError(f"the stand-in changes only an issue's state: {given}")
        state, reason = given.get("state", issue["state"]), given.get("state_reason")
        if state not in ("open", "closed"):
            raise invalid("Issue", "state")
        if reason not in REASONS or (state, reason) == ("closed", "reopened"):
            raise invalid("Issue", "state_reason")
        self.set_state(issue, state, reason)
        return json_reply(issue)

    def list_comments(self, request, number):
        comments = self.comments[self.reach(request, number, "read")["number"]]
        return paged(request, self.github.link_address(f"/issues/{number}/comments"),
                     since(request, comments), dict)

    def post_comment(self, request, number):
        self.reach(request, number, "write")
        given = request.json()
        check_types(given, body=str)
        return json_reply(self.comment(number, given.get("body", ""), BOT), 201)
