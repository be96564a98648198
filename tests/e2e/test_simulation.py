from support.programs import BIN, run


def test_the_statistics_meet_their_targets_under_invented_noise():
    lines = run(BIN / "simulation", 300).stdout.splitlines()[1:]
    percent = {name: float(figure.rstrip("%")) for name, figure in map(str.split, lines)}
    assert percent["coverage_mirrored_rounds"] >= 95
    assert percent["coverage_one_after_the_other"] < 90
    assert percent["false_alarms_3_machines"] < 1
    assert percent["false_alarms_5_machines"] < 1
    assert percent["confirmed_20_percent_3_machines"] >= 95
    assert 0 < percent["one_liar_median_move"] <= percent["one_liar_p95_move"] < 3
    assert percent["fake_keys_largest_move"] == 0
