"""Recorded noise and slow states on the virtual Mac."""

import json
import statistics

import pytest
from pytest import approx

from support.measuring import measure, saved_bundles
from support.programs import (OUTSIDE_DATA, agent, aggregator, needs_linux, needs_outside_data,
                              report)
from support.stand_ins import drive, launch

pytestmark = needs_linux

HEADER = "chip\tmodel\trun\tus_in_call_order\n"
INVENTED = HEADER + ("X1 Max\tsmall\t1\t180,190,200.0\n"
                     "X1\tsmall\t1\t7,7\n"
                     "X1 Max\tsmall\t2\t260,240,170,500\n")
FACTORS = [0.9, 0.95, 1, 1.3, 1.2, 0.85, 2.5]
STREAM = "--stream=X1 Max/small"
FLOOR_US = 1000


@pytest.fixture
def calls(tmp_path):
    path = tmp_path / "calls.tsv"
    path.write_text(INVENTED)
    return path


def factors(count, *options):
    """Of consecutive calls, with nothing between runs or loads to hide them."""
    [times] = drive(f"say(calls_us(plain(), 3, 2, {count}))", f"--set=timing.floor_us={FLOOR_US}",
                    "--set=timing.run_noise=0", "--set=timing.load_noise=0", *options)
    return [time / FLOOR_US for time in times]


def is_replay(got, recorded):
    """Whether `got` goes round `recorded` in order, from any start, to a tick of the clock."""
    return any(all(abs(factor - recorded[(start + i) % len(recorded)]) < 1e-4
                   for i, factor in enumerate(got)) for start in range(len(recorded)))


def refusal(*options):
    done = launch(["echo", "started"], *options)
    assert (done.returncode, done.stdout) == (125, "")
    return done.stderr


def test_a_stream_is_replayed_in_order_as_factors_of_its_median(calls):
    assert is_replay(factors(20, "--noise", calls, STREAM), FACTORS)


def test_the_seed_picks_the_start(calls):
    calls.write_text(HEADER + "X1\tramp\t1\t" + ",".join(map(str, range(1000, 2000))))
    first, again, other = (factors(3, "--noise", calls, f"--seed={seed}") for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("saved", [
    ("\ufeff" + INVENTED + "\n\t\t\t\n\n").replace("\n", "\r\n").encode(),
    INVENTED.replace("\n", "\r").rstrip().encode(),
    INVENTED.encode("utf-16"),
    "\n".join("\t".join(f'"{cell}"' for cell in reversed(line.replace(",", ", ").split("\t")))
              for line in INVENTED.replace("chip", "Chip").splitlines()).encode(),
], ids=["windows", "cr", "utf-16", "spreadsheet"])
def test_a_file_reads_the_same_however_it_was_saved(calls, saved):
    calls.write_bytes(saved)
    assert is_replay(factors(7, "--noise", calls, STREAM), FACTORS)


@pytest.mark.parametrize("text, problem", [
    ("", "line 1: the file ends before any calls"),
    (HEADER, "line 1: the file ends before any calls"),
    (INVENTED.replace("\t", ";"), "line 1: the header has no column chip"),
    (INVENTED.replace("run", "model"), "line 1: the header has the column model twice"),
    (INVENTED.replace("\t7,7", ""), "line 3: us_in_call_order is missing"),
    (INVENTED.replace("7,7", "7\t7"), "line 3: there are more cells than in the header"),
    (INVENTED.replace("X1\t", "X" * 200 + "\t"), "line 3: the chip and model take over"),
    (INVENTED.replace("\n", "\r\n\r\n").replace("240", "24o"), "line 7: call 2 is '24o'"),
    *((INVENTED.replace("170", bad), f"line 4: call 3 is '{bad}'")
      for bad in ("", "0", "-5", "nan", "1e99")),
    (HEADER + "".join(f"X\t{n}\t1\t5\n" for n in range(257)), "line 258: there are over 256"),
    (INVENTED.replace("7,7", "7\0"), "is not text"),
], ids=lambda value: value[:24])
def test_a_bad_file_is_refused_with_its_line(calls, text, problem):
    calls.write_bytes(text.encode())
    error = refusal("--noise", calls, STREAM)
    assert str(calls) in error and problem in error


def test_bad_options_are_refused(calls):
    assert "\n  X1 Max/small\n  X1/small\n" in refusal("--noise", calls)
    assert "one of them, not 'X2/small'" in refusal("--noise", calls, "--stream=X2/small")
    assert "--stream needs --noise" in refusal(STREAM)
    assert "cannot read" in refusal("--noise", calls.with_name("absent"))
    for factor in ("0.5", "1,5", "nan", "101", ""):
        assert "--slow needs a factor from 1 to 100" in refusal("--slow", factor)


def test_a_run_under_recorded_noise_is_marked_simulated_everywhere(calls):
    payload, done = measure("m4-pro", mac=["--noise", calls, STREAM, "--slow=1.1"])
    [bundle] = saved_bundles()
    first_round = payload["scans"][0]["arms"][0]["ns"][0]
    assert max(first_round) / min(first_round) > 1.3
    assert payload["simulated"] is True and "calls.tsv" not in json.dumps(payload)
    assert "Verdict (simulated)" in done.stdout
    assert agent("show", bundle).stdout.startswith("SIMULATED")
    assert "refused (simulated)" in aggregator("table", bundle, status=None).stderr
    assert "SIMULATED" in aggregator("table", "--allow-simulated", bundle).stdout
    assert report("table", "--allow-simulated", bundle)["simulated"] is True


def test_a_slow_state_slows_every_arm_alike():
    def medians(*options):
        payload, _ = measure("m4-pro", "--rounds", 6,
                             mac=["--seed=1", "--set=timing.ramp_slowdown=0", *options])
        return [statistics.median(sum(arm["ns"], [])) for scan in payload["scans"]
                for arm in scan["arms"]]

    assert medians("--slow=1.66") == approx([1.66 * ns for ns in medians()], rel=0.02)


@needs_outside_data
@pytest.mark.parametrize("chip, model", [("M6", "chain_gap200"), ("M4", "original_w32")])
def test_a_real_recording_is_replayed_and_the_notch_is_found_through_it(chip, model):
    path = OUTSIDE_DATA / "timings/calls.tsv"
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    times = [float(us) for row in rows if row[:2] == [chip, model] for us in row[3].split(",")]
    median = statistics.median(times)
    options = "--noise", path, f"--stream={chip}/{model}", "--seed=1"
    assert is_replay(factors(len(times), *options), [us / median for us in times])
    payload, done = measure("m4-pro", mac=options)
    assert payload["simulated"] and "Verdict (simulated): affected" in done.stdout
