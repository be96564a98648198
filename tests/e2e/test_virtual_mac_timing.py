"""The virtual Mac's clock, and its models of time and power."""

import json

import pytest
from pytest import approx

from support.programs import needs_linux
from support.stand_ins import drive

pytestmark = needs_linux

QUIET = [f"--set=timing.{name}=0" for name in ("run_noise", "load_noise", "drift")]


def medians_us(shapes, *options, profile="m4-pro"):
    """The time depends on the shape alone, so nothing need be computed."""
    return drive(f"for cout, cin in {shapes}: say(median_us(plain(cout, cin), cin, cout))",
                 "--seed=1", "--fault=output-untouched", *QUIET, *options, profile=profile)


@pytest.mark.parametrize("profile, off_us, on_us", [
    ("m1", 520, 493), ("m1-max", 458, 1381), ("m3", 382, 903), ("m4-pro", 201, 649),
    ("m5", 356, 746), ("m5-max", 189, 190)])
def test_the_stock_pair_is_near_its_published_times(profile, off_us, on_us):
    assert medians_us([(4096, 2016), (4096, 2048)], profile=profile) == approx(
        [off_us, on_us], rel=0.04)


def test_the_ultra_has_its_published_hits_and_misses():
    lattice = [(4096, 2016, 2048), (8192, 2016, 2048), (4096, 4032, 4096), (4096, 8128, 8192)]
    times = medians_us([(cout, cin) for cout, *cins in lattice for cin in cins], profile="m3-ultra")
    ratios = [on / off for off, on in zip(times[::2], times[1::2])]
    assert ratios == approx([1.0, 1.61, 1.05, 1.77], abs=0.06)
    assert times[::2] == approx([516, 500, 500, 748], rel=0.02)


def test_the_notch_has_the_width_and_depth_that_are_set():
    times = medians_us([(256, cin) for cin in (1984, 2016, 2048, 2080, 2112)],
                       *(f"--set=timing.{setting}" for setting in (
                           "notch_cores=1", "notch_width_lines=512", "notch_depth=3", "floor_us=0",
                           "gbps=1", "wakeup_step_us=0")))
    factors = [us * 1000 / (512 * cin) for us, cin in zip(times, range(1984, 2113, 32))]
    assert factors == approx([1, 2, 3, 2, 1], rel=0.02)


def test_each_convolution_meets_the_notch_by_its_own_streamed_bytes():
    whole, split, int8 = drive("""
        say(median_us(plain(256, 2048), 2048, 256))
        mil = Mil()
        x, y = (mil.conv("x", mil.weight(128, 2048), 128) for _ in range(2))
        mil.function({"x": 2048}, [mil.add([1, 128, 1, 1], "add", x=x, y=y)])
        say(median_us(mil.files(), 2048, 128))

        def int8_factor(cout):
            mil, shape = Mil(), [cout, 2048, 1, 1]
            weight = mil.add(shape, "constexpr_blockwise_shift_scale",
                             data=mil.stored("int8", shape, 4, bytes(cout * 2048)),
                             scale=mil.stored("fp16", [1, 1, 1, 1], 1, halves([1])))
            mil.function({"x": 2048}, [mil.conv("x", weight, cout)])
            return median_us(mil.files(), 2048, cout) * 1000 / (cout * 2048)
        say([int8_factor(512 + rows) for rows in (-6, -2, -1, 0, 3, 6)])
    """, *QUIET, *(f"--set=timing.{setting}" for setting in (
        "notch_cores=1", "notch_depth=3", "floor_us=0", "gbps=1", "wakeup_step_us=0")))
    assert [whole, split] == approx([3146, 1049], rel=0.02)
    assert int8 == approx([1, 2.78, 2.87, 2.6, 1.8, 1], rel=0.02)


def test_the_m6_has_the_notch_of_one_engine():
    off, on = medians_us([(4096, 2016), (4096, 2048)], profile="m6")
    assert on / off > 2


@pytest.mark.parametrize("options, cold", [([], 2.8), (["--set=timing.ramp_slowdown=0"], 1)])
def test_the_clock_rises_with_use_and_falls_in_a_rest(options, cold):
    [factors] = drive("""
        with Model(plain()) as model:
            bound = request([Surface(3, [0] * 3)], [Surface(2)])

            def last_of(calls):
                for _ in range(calls):
                    started = clock()
                    model.evaluate(bound)
                return (clock() - started) / 500_000
            say([last_of(2), last_of(98), last_of(190), pause(0.09) or last_of(2),
                 pause(0.11) or last_of(2)])
    """, *QUIET, *options, *(f"--set=timing.{setting}" for setting in (
        "floor_us=500", "sample_noise=0", "outlier_rate=0")))
    assert factors == approx([cold, cold, 1, 1, cold], rel=0.01)


def test_the_caller_wakes_later_after_a_long_task():
    tasks_us = [300, 350, 505, 660, 900]
    times = medians_us([(500, us) for us in tasks_us], "--set=timing.floor_us=130",
                       "--set=timing.gbps=1", "--set=timing.sample_noise=0")
    assert [us - task for us, task in zip(times, tasks_us)] == approx(
        [130, 130, 227.5, 325, 325], abs=0.1)


def test_noise_repeats_only_under_a_seed():
    code = "say([median_us(plain(), 3, 2) for _ in range(3)])"
    assert drive(code, "--seed=7") == drive(code, "--seed=7") != drive(code)


def test_the_clocks_are_shared_and_only_two_run_in_sleep():
    date, waited, slept, invalid = drive("""
        say(clock(0) / 1e9)
        started = clock()
        finish(spawn("pause(3600)"))
        say((clock() - started) / 1e9)
        before = clock(4) - clock()
        once(plain())
        say((clock(4) - clock() - before) / 1e9)
        say(clock(1))
    """, "--date=2026-12-25T10:00:00Z", "--fault=sleep:after=0")
    assert [date, waited, slept, invalid] == approx([1798192800, 3600, 600, 0], abs=1e-3)


def test_the_real_clock_takes_real_time():
    [elapsed] = drive("""
        import time
        started = time.monotonic()
        with Model(plain()) as model:
            model.run([1, 1, 1], 2)
        say(time.monotonic() - started)
    """, "--real-clock", "--set=timing.floor_us=200000")
    assert elapsed > 0.2


def test_evaluate_can_be_made_to_do_nothing():
    assert drive("say(once(plain()))", "--no-evaluate") == [[None, None]]


WORK = """
with Model(plain()) as model:
    bound = request([Surface(3, [1, 1, 1])], [Surface(2)])
    end = clock() + 10 * 10**9
    while clock() < end:
        model.evaluate(bound)
pause(5)
"""


def test_a_parent_samples_its_workers_energy_through_the_lagging_sensor(tmp_path):
    [samples] = drive(f"""
        worker, samples = spawn({WORK!r}), []
        while os.waitpid(worker, os.WNOHANG)[0] == 0:
            samples.append([clock() / 1e9, smc()[1]])
            pause(0.5)
        say(samples)
    """, "--set=timing.floor_us=2000", "--set=power.noise_w=0", "--account", tmp_path / "a.json")
    times, watts = zip(*samples)
    assert [b - a for a, b in zip(times, times[1:])] == approx([0.5] * (len(times) - 1), abs=1e-3)
    [program] = json.loads((tmp_path / "a.json").read_text())["programs"]
    assert sum(w - 6 for w in watts) * 0.5 == approx(program["joules"], rel=0.001)
    assert program["joules"] == approx(25, rel=0.01)


def test_the_sensor_changes_once_a_second_and_two_seconds_late():
    [watts] = drive("""
        with Model(plain()) as model:
            pause(1 - clock() % 10**9 / 1e9)
            model.run([1, 1, 1], 2)
        say([smc()[1] for _ in range(8) if not pause(0.45)])
    """, *(f"--set=power.{s}" for s in ("noise_w=0", "active_w=0", "joules_per_evaluation=4")),
        "--set=timing.wake_ms=0")
    assert watts == approx([6, 6, 6, 6, 10, 10, 6, 6])


@pytest.mark.parametrize("fault, second_reading, seconds", [
    ("smc-spike", [0, 40089], 0), ("smc-gap", [0, 6], 5), ("smc-zero", [0, 0], 0),
    ("smc-no-key", [132, 0], 0)])
def test_sensor_faults(fault, second_reading, seconds):
    assert drive("started = clock(); smc(); say(smc()); say(round((clock() - started) / 1e9))",
                 "--fault", fault, "--set=power.fault_at_reading=2",
                 "--set=power.noise_w=0") == [second_reading, seconds]
