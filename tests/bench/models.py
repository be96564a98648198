"""`check` and `fix` on large generated models: feed-forward blocks of a Llama 3.2 1B, in two
functions that share their weights."""
import os
import shutil
import sys

from measuring import AGENT, ROOT, Series, at_least, at_most, in_turn, require, result, run

sys.path.insert(0, str(ROOT / "tests" / "e2e"))

from support.mil import large  # noqa: E402 (it is found only now)

BLOCK_BYTES = 3 * 2048 * 8192 * 2


def checking(fleet, runs, form, *words):
    model = large.feed_forward(fleet.scratch / f"large.{form}", 10**10 // BLOCK_BYTES + 1,
                               holes=True)
    done = [run(AGENT, "check", model, "--fail-on-hit", *words, status=3) for _ in range(runs)]
    shutil.rmtree(model)
    seconds = Series((each.seconds for each in done), "s", 3)
    return result(" ".join(["check", *words, f"of an .{form} of 10 GB"]), seconds, "none",
                  at_most(seconds.median, 0.5, " s"),
                  at_most(max(each.peak_mb for each in done), 64, " MB"))


def fixing(fleet, runs):
    """Neither waits for the disk, and each starts with nothing left to write back."""
    model = large.feed_forward(fleet.scratch / "in.mlmodelc", 2 * 10**9 // BLOCK_BYTES + 1)
    out = fleet.scratch / "out.mlmodelc"

    def timed(*command):
        os.sync()
        done = run(*command)
        shutil.rmtree(out)
        return done

    fixes, copies = in_turn(runs, lambda: timed(AGENT, "fix", model, "--out", out),
                            lambda: timed("cp", "-R", model, out))
    shutil.rmtree(model)
    require(fixes[0].output.startswith("Split 120 layers"), "fix did not split every layer")
    ours, theirs = (Series((each.seconds for each in done), "s", 2) for done in (fixes, copies))
    return result("fix of a model of 2 GB, every layer split", ours, f"{theirs}: cp -R",
                  at_least(theirs.median / ours.median, 0.5, " times its speed"),
                  at_most(max(each.peak_mb for each in fixes), 64, " MB"))


def costs(fleet, runs):
    yield checking(fleet, runs, "mlmodelc")
    yield checking(fleet, runs, "mlmodelc", "--json")
    yield checking(fleet, runs, "mlpackage")
    yield fixing(fleet, runs)
