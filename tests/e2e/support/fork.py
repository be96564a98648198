"""A maintainer's fork, whose workflows are played from their own files against the stand-in GitHub.

Each job gets an empty folder and a token with the permissions that it declares. Its `run` lines go
to the shell as written, except those in SET_UP. Its actions are played by the methods of Job.
"""
import os
import re
import shutil
import tempfile
from pathlib import Path

import yaml

from support.github import GitHub
from support.programs import AGGREGATOR, ROOT, run

# Lines that prepare a runner, or that need a Mac, and what takes their place here.
SET_UP = {
    r"apt-get update .*|git config --global .*|tools/setup.sh build release": "true",
    r"make test-release|tools/release/check-doctor.sh .*": "true",
    r"tools/setup.sh build && make -j4 build/bin/anefleet-aggregator":
        f"mkdir -p build/bin && ln -s '{AGGREGATOR}' build/bin",
}
SWEEP_FILES = [".github", ".gitignore", "common/base/version.h", "tools/github",
               "results/published.json"]


class StepFailed(Exception):
    """Its text is what the step printed."""


def git(folder, *words):
    return run("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org",
               "-c", "commit.gpgsign=false", *words).stdout.strip()


def read_yaml(name):
    return yaml.safe_load((ROOT / ".github" / name).read_text())


def expand(value, context):
    return re.sub(r"\$\{\{ (\S+) }}", lambda found: context.get(found[1], ""), str(value))


def holds(condition, context):
    name, is_empty = re.fullmatch(r"(\S+)( == '')?", condition).groups()
    return bool(context.get(name)) != bool(is_empty)


class Job:
    def __init__(self, fork, context, permissions, artifacts):
        self.fork, self.artifacts, self.permissions = fork, artifacts, permissions
        self.folder = Path(tempfile.mkdtemp(dir=fork.folder, prefix="job-"))
        self.environment = fork.github.environment(permissions)
        self.context = {**context, "github.token": self.environment.pop("GITHUB_TOKEN")}

    def play(self, step):
        if "if" in step and not holds(step["if"], self.context):
            return
        if "run" in step:
            return self.shell(step)
        action = re.fullmatch(r"[\w-]+/([\w-]+)@v\d+", step["uses"])[1].replace("-", "_")
        getattr(self, action)(**{name.replace("-", "_"): expand(value, self.context)
                                 for name, value in step.get("with", {}).items()})

    def shell(self, step):
        script = next((ours for theirs, ours in SET_UP.items()
                       if re.fullmatch(theirs, step["run"])), step["run"])
        outputs = self.folder.with_suffix(".outputs")
        outputs.write_text("")
        done = run("sh", "-e", "-c", script, cwd=self.folder, status=None, timeout=1200, env={
            **self.environment, **self.fork.environment, "GITHUB_OUTPUT": outputs,
            "GITHUB_REF_NAME": self.context["github.ref"].split("/")[-1],
            **{name: expand(value, self.context) for name, value in step.get("env", {}).items()}})
        self.fork.log += done.stdout + done.stderr
        if done.returncode != 0:
            raise StepFailed(done.stdout + done.stderr)
        for name, value in re.findall(r"(.*?)=(.*)", outputs.read_text()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value

    def checkout(self, ref=None, persist_credentials="True"):
        git(self.folder, "init", "--quiet")
        git(self.folder, "remote", "add", "origin", self.fork.bare.as_uri())
        git(self.folder, "fetch", "--quiet", "--depth=1", "origin",
            ref or self.context["github.ref"])
        git(self.folder, "checkout", "--quiet", "FETCH_HEAD")
        if persist_credentials != "True" or self.permissions.get("contents") != "write":
            git(self.folder, "remote", "set-url", "--push", "origin", "no-permission")
        self.fork.after_checkout(self.folder)

    def setup_micromamba(self, init_shell):
        pass

    def upload_artifact(self, name, path):
        assert name not in self.artifacts
        self.artifacts[name] = [self.folder / line for line in path.split()]

    upload_pages_artifact = upload_artifact

    def download_artifact(self, name):
        for file in self.artifacts[name]:
            shutil.copyfile(file, self.folder / file.name)

    def deploy_pages(self, artifact_name):
        assert self.permissions["pages"] == self.permissions["id-token"] == "write"
        self.fork.github.deploy(*self.artifacts[artifact_name], self.context["github.ref"])


class Fork:
    """`work` is the maintainer's clone, with `paths` of this tree. Its results/ starts empty but
    for the published figures."""

    def __init__(self, folder, paths=SWEEP_FILES):
        self.folder, self.bare, self.work = folder, folder / "fork.git", folder / "work"
        self.environment = {"SWEEP_PAUSE_S": "0"}
        self.after_checkout = lambda folder: None
        self.log = ""
        git(folder, "init", "--quiet", "--bare", "--initial-branch=main", self.bare)
        git(folder, "clone", "--quiet", self.bare, self.work)
        for path in paths:
            (self.work / path).parent.mkdir(parents=True, exist_ok=True)
            if (ROOT / path).is_dir():
                shutil.copytree(ROOT / path, self.work / path, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / path, self.work / path)
        self.push()
        self.github = GitHub(self.bare)

    def __enter__(self):
        self.github.__enter__()
        self.site = self.github.pages_url.rstrip("/")
        return self

    def __exit__(self, *exception):
        self.github.__exit__(*exception)

    def turn_on(self):
        self.github.turn_issues_on()
        self.github.turn_pages_on()

    def push(self, ref="refs/heads/main"):
        git(self.work, "add", "--all")
        if git(self.work, "status", "--porcelain"):
            git(self.work, "commit", "--quiet", "--message", "A change")
        git(self.work, "push", "--quiet", "origin", f"HEAD:{ref}")

    def pull(self):
        git(self.work, "pull", "--quiet", "--ff-only", "origin", "main")
        return self.work / "results"

    def bundles(self):
        return sorted(path.read_bytes() for path in self.pull().glob("bundles/*/*"))

    def submit(self, text):
        return self.github.submit_form(read_yaml("ISSUE_TEMPLATE/result.yml"), {"result": text})

    def outcome(self, number):
        """How the issue was closed, or "open", and its comments."""
        issue = self.github.issue(number)
        return ("open" if issue["state"] == "open" else issue["state_reason"],
                [comment["body"] for comment in self.github.comments_on(number)])

    def play(self, workflow, ref="refs/heads/main", inputs=None, artifacts=None):
        """Runs the jobs in the file's order. Raises StepFailed."""
        definition = read_yaml(f"workflows/{workflow}")
        artifacts = {} if artifacts is None else artifacts
        context = {"github.ref": ref, "github.run_attempt": "1", **(inputs or {})}
        for name, described in definition["jobs"].items():
            if "if" in described and not holds(described["if"], context):
                continue
            if "uses" in described:
                self.play(os.path.basename(described["uses"]), ref, artifacts=artifacts, inputs={
                    f"inputs.{key}": expand(value, context)
                    for key, value in described["with"].items()})
                continue
            job = Job(self, context, described.get("permissions", definition["permissions"]),
                      artifacts)
            for step in described["steps"]:
                job.play(step)
            for key, value in described.get("outputs", {}).items():
                context[f"needs.{name}.outputs.{key}"] = expand(value, job.context)

    def sweep(self):
        self.play("sweep.yml")

    def sweep_interrupted_by(self, meanwhile):
        """Plays a sweep, and calls `meanwhile` when that is just about to push for the first
        time. Git asks the stand-in for a page then, so that the call is made in this process."""
        def add_hook(folder):
            self.after_checkout = before
            hook = folder / ".git" / "hooks" / "pre-push"
            hook.parent.mkdir(exist_ok=True)
            hook.write_text(f"#!/bin/sh\ncurl -q -s -o /dev/null {self.site}/about-to-push\n")
            hook.chmod(0o755)

        before, self.after_checkout = self.after_checkout, add_hook
        self.github.before("GET", "/about-to-push", lambda request: meanwhile())
        self.sweep()

    def page(self, address):
        """The text at an address, which may be relative to the site; "" if there is none."""
        return run("curl", "-q", "-fsL", address if "://" in address else f"{self.site}/{address}",
                   status=None).stdout
