"""The bare repository: its settings, raw files and workflows."""
import os
import re
import subprocess
from urllib.parse import quote

from support.github.wire import Refused, Reply, check_types, json_reply, redirect


class Repository:
    def __init__(self, github, path):
        self.github, self.path = github, path
        self.dispatches = []
        self.routes = [
            ("api", "GET", "", self.get),
            ("api", "POST", "/actions/workflows/([^/]+)/dispatches", self.dispatch),
            ("web", "GET", "/raw/HEAD/(.+)", self.find_raw),
            ("storage", "GET", "/raw/([0-9a-f]+)/(.+)", self.get_raw)]

    def git(self, *words):
        """What git printed, or None if it failed."""
        done = subprocess.run(["git", f"--git-dir={self.path}", *words], capture_output=True,
                              env={"PATH": os.environ["PATH"]}, stdin=subprocess.DEVNULL)
        return done.stdout if done.returncode == 0 else None

    def default_branch(self):
        return self.git("symbolic-ref", "HEAD").decode().strip().removeprefix("refs/heads/")

    def commit(self, *names):
        """The commit of the first of these that exists, or None."""
        for name in names:
            if re.search(r"[~^:\0]|@\{", name):
                continue
            if found := self.git("rev-parse", "--verify", "--end-of-options", name + "^{commit}"):
                return found.decode().strip()
        return None

    def file(self, commit, path):
        return None if "\0" in path else self.git("cat-file", "blob", f"{commit}:{path}")

    def get(self, request):
        github = self.github
        return json_reply({
            "id": github.ID, "name": github.name, "full_name": github.full_name, "private": False,
            "owner": {"login": github.owner}, "html_url": github.address("web"),
            "url": github.address("api"), "default_branch": self.default_branch(),
            "has_issues": github.issues.are_on, "has_pages": github.pages.build_type is not None})

    def find_raw(self, request, path):
        commit = self.commit("HEAD")
        if not commit or self.file(commit, path) is None:
            raise Refused(404, "Not Found")
        return redirect(self.github.address("storage", f"/raw/{commit}/{quote(path)}"))

    def get_raw(self, request, commit, path):
        content = self.file(commit, path)
        if content is None:
            raise Refused(404, "Not Found")
        kind = "application/octet-stream" if b"\0" in content else "text/plain; charset=utf-8"
        return Reply(200, content, {"Content-Type": kind, "Cache-Control": "max-age=300"})

    def dispatch(self, request, workflow):
        request.require("actions", "write")
        path = f".github/workflows/{workflow}"
        if not workflow.endswith((".yml", ".yaml")) or self.file("HEAD", path) is None:
            raise Refused(404, "Not Found")
        given = request.json()
        check_types(given, ref=str, inputs=dict)
        ref, inputs = given.get("ref", ""), given.get("inputs", {})
        commit = self.commit(*([ref] if ref.startswith("refs/") else
                               [f"refs/heads/{ref}", f"refs/tags/{ref}"]))
        if not commit:
            raise Refused(422, f"No ref found for: {ref}")
        triggers = triggers_of(self.file(commit, path) or b"")
        if not re.search(r"\bworkflow_dispatch\b", triggers):
            raise Refused(422, "Workflow does not have 'workflow_dispatch' trigger")
        declared = re.findall(r"([\w-]+) *:", triggers.partition("inputs")[2])
        if unexpected := [name for name in inputs if name not in declared]:
            raise Refused(422, f"Unexpected inputs provided: {unexpected}")
        self.dispatches.append({"workflow": workflow, "ref": ref, "inputs": inputs})
        return Reply(204)


def triggers_of(workflow):
    """The text under a workflow's `on`, without comments."""
    text = re.sub(r"(?m)(^|[ \t])#.*", "", workflow.decode())
    found = re.search(r"""(?m)^["']?on["']? *:(.*(?:\n(?:[ -].*)?)*)""", text)
    return found[1] if found else ""
