"""The repository's workflows, against the stand-in GitHub. tests/release has the whole story."""
import math
import re

import pytest

from support import bundles
from support.fork import Fork, StepFailed, git, read_yaml
from support.programs import ROOT, needs_linux

pytestmark = [needs_linux, pytest.mark.unsanitized]


@pytest.fixture
def fork(tmp_path):
    with Fork(tmp_path) as made:
        made.turn_on()
        yield made


@pytest.fixture
def bundle(pile):
    return pile.key().seal(bundles.result())


def test_fifty_at_once_lose_none(fork, pile):
    for _ in range(70):  # so that the submissions lie on both sides of a page's end
        question = fork.github.open_issue("How do I read the table?")
    sent = [pile.key().seal(bundles.result()) for _ in range(50)]
    numbers = [fork.submit(bundles.armor(bundle)) for bundle in sent]
    fork.github.fail("POST", "/comments", "rate-limit", nth=20, retry_after=0)
    fork.sweep()

    assert fork.bundles() == sorted(sent) and fork.outcome(question) == ("open", [])
    for number, bundle in zip(numbers, sent):
        state, (reply,) = fork.outcome(number)
        assert state == "completed" and bundles.bundle_id(bundle)[:12] in reply
    assert re.search(r"M4 Pro .*\b50\b", (fork.pull() / "TABLE.md").read_text())
    assert "no release yet" in fork.log and "install.sh" not in fork.page("")


def test_an_issues_text_is_data(fork, bundle, tmp_path):
    touch = f"touch {tmp_path}/ran"
    shell = f"$({touch}) `{touch}` \"; {touch}; '\n::error::x"
    number = fork.github.open_issue(f"{shell}\n{bundles.armor(bundle)}", title=shell[:200])
    bad = fork.submit(f"-----BEGIN ANEFLEET BUNDLE-----\n@someone {shell}")
    fork.sweep()

    assert [fork.outcome(n)[0] for n in (number, bad)] == ["completed", "not_planned"]
    assert not (tmp_path / "ran").exists()
    assert "touch" not in fork.log + fork.outcome(bad)[1][0]
    for workflow in (ROOT / ".github" / "workflows").iterdir():
        assert "github.event." not in workflow.read_text(), workflow


def test_what_is_for_a_person_is_left_alone(fork, bundle):
    text = bundles.armor(bundle)
    numbers = [fork.github.open_issue(None), fork.github.open_pull_request(body=text),
               fork.github.submit_form(read_yaml("ISSUE_TEMPLATE/mac-report.yml"), {
                   "doctor": "{}", "what-happened": text, "origin": "install.sh"}, title="No")]
    fork.sweep()
    assert [fork.outcome(number) for number in numbers] == [("open", [])] * 3


def test_a_form_without_a_result_is_told_so(fork):
    number = fork.submit("M4 Pro: affected, 3.2x")
    fork.sweep()
    state, (reply,) = fork.outcome(number)
    assert state == "not_planned" and "BEGIN ANEFLEET BUNDLE" in reply and "agent upload" in reply


def test_an_issue_is_answered_once_for_each_text(fork, bundle):
    text = bundles.armor(bundle)
    number = fork.submit(text[:300])
    fork.github.before("GET", f"/issues/{number}$",
                       lambda request: fork.github.edit_issue(number, text))
    fork.sweep()
    assert fork.outcome(number) == ("open", [])

    fork.github.fail("POST", "/comments", "502-after")
    with pytest.raises(StepFailed, match="stay open for the next sweep"):
        fork.sweep()
    fork.sweep()
    state, (reply,) = fork.outcome(number)
    assert state == "completed" and fork.bundles() == [bundle]

    fork.github.reopen_issue(number)
    fork.sweep()
    assert fork.outcome(number) == ("open", [reply])


def test_a_deleted_issue_holds_up_no_other(fork, bundle):
    gone, kept = fork.submit("nothing"), fork.submit(bundles.armor(bundle))
    fork.github.before("GET", f"/issues/{gone}$", lambda request: fork.github.delete_issue(gone))
    fork.sweep()
    assert fork.outcome(kept)[0] == "completed"


def test_a_push_meanwhile_is_kept_and_counted(fork, pile, bundle):
    merged = pile.key().seal(bundles.result(chip="M5"))
    (fork.work / "results" / "mine.anefleet.zst").write_bytes(merged)
    fork.submit(bundles.armor(bundle))
    fork.sweep_interrupted_by(fork.push)

    assert fork.bundles() == sorted([bundle, merged])
    for each in bundle, merged:
        assert fork.page(f"runs/{bundles.bundle_id(each)}.html")


def test_a_refused_push_is_explained_and_closes_nothing(fork, bundle):
    hook = fork.bare / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    number = fork.submit(bundles.armor(bundle))
    with pytest.raises(StepFailed, match="The push to main was refused"):
        fork.sweep()
    assert fork.outcome(number) == ("open", [])


def test_a_mistyped_request_is_a_warning(fork):
    (fork.work / "results" / "requests").mkdir()
    (fork.work / "results" / "requests" / "mine.json").write_text("{")
    fork.push()
    fork.sweep()
    assert "\n::warning::results/requests/mine.json: refused" in fork.log


def test_with_nothing_new_it_commits_nothing(fork):
    fork.sweep()
    tip = git(fork.bare, "rev-parse", "main")
    fork.sweep()
    assert git(fork.bare, "rev-parse", "main") == tip


def test_a_pull_request_needs_only_its_bundle(fork, bundle):
    path = fork.work / "results" / "my-mac.anefleet.zst"
    path.write_bytes(bundle)
    fork.push("refs/pull/1/merge")
    fork.play("results.yml", "refs/pull/1/merge")

    path.write_bytes(bundle[:-9])
    fork.push("refs/pull/1/merge")
    with pytest.raises(StepFailed, match="my-mac.anefleet.zst"):
        fork.play("results.yml", "refs/pull/1/merge")


@pytest.mark.parametrize("tag, spoil, cause", [
    ("v9", lambda github: None, "Push the tag v0"),
    (None, lambda github: github.turn_issues_on(False), "Issues are off"),
    (None, lambda github: github.turn_pages_on("legacy"), "Pages is not set up"),
    (None, lambda github: github.fail("GET", "/pages", "rate-limit", times=math.inf,
                                      retry_after=0), "rate limit"),
])
def test_a_release_stops_at_once_for_what_is_not_set_up(fork, tag, spoil, cause):
    header = (ROOT / "common" / "base" / "version.h").read_text()
    ref = "refs/tags/" + (tag or "v" + re.search(r'ANEFLEET_VERSION "(.*)"', header)[1])
    fork.push(ref)
    spoil(fork.github)
    with pytest.raises(StepFailed, match=cause):
        fork.play("release.yml", ref)
    assert fork.github.all_releases() == []
