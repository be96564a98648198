"""The seeded simulations of docs/error-rates.md, on fewer trials."""

import pytest

from support.programs import BIN, OUTSIDE_DATA, needs_outside_data, run

SIMULATION = BIN / "simulation"
HEADER = "chip\tmodel\trun\tus_in_call_order\n"


def figures(trials, part, calls=None):
    """One part's lines by name: shares in percent, and ratios."""
    done = run(SIMULATION, *(["-c", calls] if calls else []), trials, part)
    title, *lines = done.stdout.splitlines()
    assert title.startswith(f"SIMULATED with {'recorded' if calls else 'invented'} noise")
    return {name: float(figure.rstrip("%")) for name, figure, *_ in map(str.split, lines)}


def spread(got):
    return got["flat.p99"] - got["flat.p1"]


@pytest.mark.unsanitized
def test_the_statistics_meet_their_targets_under_invented_noise():
    percent = figures(300, "targets")
    assert percent["coverage_mirrored_rounds"] >= 95
    assert percent["coverage_one_after_the_other"] < 90
    assert percent["false_alarms_3_machines"] < 1
    assert percent["false_alarms_5_machines"] < 1
    assert percent["confirmed_20_percent_3_machines"] >= 95
    assert 0 < percent["one_liar_median_move"] <= percent["one_liar_p95_move"] < 3


@pytest.fixture(scope="module", name="fleets")
def fleets_fixture():
    return figures(300, "fleets")


@pytest.mark.unsanitized
def test_the_fleets_are_as_described(fleets):
    assert fleets["machines.ran_once"] > 70 and fleets["machines.ran_a_beta"] > 5
    assert 1.9 < fleets["votes.wrong"] < 2.3


@pytest.mark.unsanitized
def test_the_timeline_meets_its_targets_at_the_end_of_a_history(fleets):
    assert fleets["headline_right.all"] >= 99
    assert fleets["false_era.all"] < 1 and fleets["false_era_with_quorum.all"] == 0
    assert fleets["false_era.all"] == fleets["false_oldest_era.all"]
    assert fleets["fix_confirmed.all"] >= 90 and fleets["regression_confirmed.all"] >= 90
    assert fleets["false_change.all"] < 1


@pytest.mark.unsanitized
def test_one_wrong_vote_among_the_first_three_delays_the_headline_by_one_machine(fleets):
    """This holds a miss that docs/error-rates.md reports. Change both if the rules mend it."""
    assert 94 < fleets["right_at_third.all"] < 99
    assert fleets["right_or_warned_at_third.all"] >= 99
    assert fleets["right_at_fourth.all"] >= 99


def test_fake_keys_cannot_move_a_reviewed_release_and_one_rerun_settles_a_newer_one():
    got = figures(300, "fake_keys")

    def outcome(group):
        return [got[f"{group}.{name}"]
                for name in ("release_moved", "headline_moved", "pending", "settled")]

    assert outcome("reviewed.same_build") == outcome("reviewed.newer_build") == [0, 0, 0, 100]
    assert outcome("reviewed.newer_known") == [0, 100, 0, 100]
    assert outcome("reviewed.newer_unknown") == [0, 0, 100, 100]
    # With nobody reviewed the same keys win, so the checks above can fail.
    assert outcome("open.same_build") == outcome("open.newer_build") == [100, 100, 0, 0]
    assert outcome("open.newer_known") == outcome("open.newer_unknown") == [0, 100, 0, 0]


def test_noisy_calls_widen_what_a_flat_chip_reads_and_raise_no_alarm():
    got = figures(60, "battery")
    assert got["notch.coverage"] >= 93
    assert 0.05 < spread(got) < 0.1 and 1.016 < got["flat.largest"] < 1.15
    assert got["flat.affected"] == got["flat.noisy"] == 0
    assert got["false_alarms_3_machines.any"] == got["false_alarms_5_machines.any"] == 0
    assert got["confirmed_20_percent.3_machines"] >= 85


def test_mild_slow_states_are_not_confirmed_as_shifts():
    got = figures(60, "slow_30_mild")
    assert got["false_alarms_3_machines.any"] == got["false_alarms_5_machines.any"] == 0


def test_the_slowest_state_leaves_ratios_alone_but_can_be_confirmed_as_a_shift():
    """This holds a miss that docs/error-rates.md reports. Change both if the rules mend it."""
    got = figures(100, "slow_30")
    assert got["notch.coverage"] >= 93 and spread(got) < 0.05 and got["flat.affected"] == 0
    assert got["false_alarms_3_machines.any"] == got["false_alarms_3_machines.shifted"] < 10
    assert 1 < got["false_alarms_5_machines.any"] == got["false_alarms_5_machines.shifted"] < 40


def test_a_recording_is_replayed_in_its_order(tmp_path):
    """The same two levels: medians hide them call by call, and not when they last a burst."""
    calls = tmp_path / "calls.tsv"
    streams = {"brief": [100, 100, 100, 200] * 10, "lasting": [100] * 30 + [200] * 10}
    calls.write_text(HEADER + "".join(f"X1\t{name}\t1\t{','.join(map(str, times))}\n"
                                      for name, times in streams.items()))
    brief, lasting = (figures(12, f"X1/{name}", calls) for name in streams)
    assert brief["flat.noisy"] == 0 and lasting["flat.noisy"] > 10
    assert figures(12, "X1/lasting", calls) == lasting


def test_a_bad_recording_or_part_is_refused(tmp_path):
    calls = tmp_path / "calls.tsv"
    calls.write_text(HEADER + "X1\tsmall\t1\t100,fast\n")
    assert "calls.tsv, line 2: call 2" in run(SIMULATION, "-c", calls, 1, status=1).stderr
    assert "'calm' is not" in run(SIMULATION, 1, "calm", status=2).stderr


@needs_outside_data
def test_a_flat_chip_stays_flat_under_the_recorded_stream_with_two_levels():
    got = figures(40, "M6/chain_gap200", OUTSIDE_DATA / "timings/calls.tsv")
    assert got["notch.coverage"] >= 90
    assert got["flat.affected"] == 0 and spread(got) > 0.03
