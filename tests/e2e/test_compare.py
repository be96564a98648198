"""What `compare` and `wanted` print, from invented bundles. tests/unit/ has the rules."""
import pytest
from pytest import approx

from support.bundles import floor, result, scan
from support.programs import ROOT, aggregator, report

OLD, NEW = "27.0.1/26A434", "27.2.1/26B131"


def update(pile, before, after, machines=1):
    for _ in range(machines):
        key = pile.key()
        pile.add(result(scan(*before), floor(90), os=OLD), key)
        pile.add(result(scan(*after), floor(120), os=NEW), key)


def verdict(pile):
    cell, = report("compare", pile.path)["cells"]
    return cell["change"], cell["evidence"], cell["more_machines_needed"]


@pytest.mark.parametrize("change, before, after", [
    ("fixed", (200, 640), (200, 204)),
    ("regressed", (200, 204), (200, 640)),
])
def test_a_cell_has_both_times_and_only_a_regression_fails(change, before, after, pile):
    update(pile, before, after, machines=3)
    cell, = report("compare", pile.path)["cells"]
    assert (cell["from"], cell["to"], cell["paired_machines"]) == ("27.0.1", "27.2.1", 3)
    assert (cell["change"], cell["evidence"]) == (change, "confirmed")
    times = [cell[f"{end}_{arm}_us"] for end in ("from", "to") for arm in ("off", "on", "floor")]
    assert times == approx([*before, 90, *after, 120], rel=0.01)
    aggregator("compare", pile.path, "--fail-on-regression", status=3 * (change == "regressed"))


def test_evidence_grows_with_paired_machines(pile):
    pile.add(result(scan(200, 204), os=OLD))
    pile.add(result(os=NEW))
    assert verdict(pile) == ("regressed", "unpaired", 3)
    update(pile, (200, 204), (200, 640))
    assert verdict(pile) == ("regressed", "unconfirmed", 2)
    update(pile, (200, 204), (200, 640))
    assert verdict(pile) == ("regressed", "unpaired", 1)  # three on each side outweigh two pairs
    aggregator("compare", pile.path, "--fail-on-regression", status=0)
    update(pile, (200, 204), (200, 204))
    assert verdict(pile) == ("regressed", "unconfirmed", 1)
    update(pile, (200, 204), (200, 640))
    assert verdict(pile) == ("regressed", "confirmed", 0)


def test_builds_are_taken_in_order_or_by_name(pile):
    key = pile.key()
    for os in ("26.6/25G72", "26.6/25G5065a", "26.6/25G70", OLD):
        pile.add(result(os=os), key)

    def steps(*words):
        return [(c["from"], c["to"]) for c in report("compare", pile.path, *words)["cells"]]

    assert steps() == [("26.6", "27.0.1")]
    assert [start for start, _ in steps("--by-build")] == [
        "26.6/25G5065a", "26.6/25G70", "26.6/25G72"]
    assert steps("--from", "25G70", "--to", "27.0.1") == [("25G70", "27.0.1")]


def test_the_rerun_spread_is_measured(pile):
    key = pile.key()
    for hour, on_us in enumerate((600, 612, 673.2)):
        pile.add(result(scan(200, on_us), started=f"2026-12-25T0{hour}:00:00Z"), key)
    spread = report("compare", pile.path)["rerun_spread"]
    moves = {"median": 0.06, "p95": 0.096, "over_margin": 0.5}
    assert spread.pop("times") == approx(moves, abs=0.003)
    assert spread == approx({"reruns": 2, **moves}, abs=0.003)


def test_a_flat_stock_pair_on_32_cores_asks_for_the_dual_lattice(pile):
    for key in [pile.key() for _ in range(3)]:
        pile.add(result(scan(200, 640), chip="M3 Ultra", os=OLD), key)
        pile.add(result(scan(200, 204), chip="M3 Ultra", os=NEW), key)
    wanted = report("wanted", pile.path)["wanted"]
    assert [(w["reason"], w["os_version"], w["preset"]) for w in wanted
            if w["chip"] == "M3 Ultra"] == [("no_verdict", "27.2.1", "dual")]


def test_wanted_names_what_would_settle_something(pile):
    update(pile, (200, 640), (200, 400), machines=2)
    pile.add(result(scan(450, 455), chip="M1 Max"))
    wanted = report("wanted", pile.path, ROOT / "results" / "published.json")["wanted"]
    found = {(w["chip"], w["reason"], w["os_version"]): (w["machines"], w["preset"])
             for w in wanted}
    assert found["M4 Pro", "confirm_change", "27.2.1"] == (1, "stock")
    assert found["M1 Max", "disputed", None] == (2, "stock")
    assert found["M1 Max", "few_machines", "27.2.1"] == (2, "stock")
    assert found["M6", "never_measured", None] == (3, "dual")
    assert found["M3 Ultra", "no_signed_run", None] == (3, "dual")
    assert ("M4 Pro", "never_measured", None) not in found
