"""Inputs wider than one column: their layout, limits, arithmetic and time on the virtual Mac."""

from pytest import approx

from support.programs import needs_linux
from support.stand_ins import drive

pytestmark = needs_linux


def test_a_row_is_padded_to_a_multiple_of_64_bytes():
    strides = {1: 64, 32: 64, 33: 128, 64: 128, 1000: 2048, 16384: 32768}
    statuses = drive(f"""
        for width in {list(strides)}:
            with Model(plain(2, 3, width=width)) as model:
                say(model.attributes()["NetworkStatusList"][0])
    """)
    for (width, stride), status in zip(strides.items(), statuses, strict=True):
        for side, channels in (("LiveInputList", 3), ("LiveOutputList", 2)):
            [port] = status[side]
            assert [port[key] for key in ("Width", "RowStride", "PlaneStride", "BatchStride")] == [
                width, stride, stride, channels * stride]


def test_the_widest_input_works_and_what_does_not_fit_is_refused():
    widest, wider, undeclared, small_input, small_output = drive("""
        say(columns(plain(width=16384), [[1] * 16383 + [2]] * 3, 2, [0, 16383]))
        say(once(plain(width=16385)))
        text, weights = plain(width=33)
        say(once((text.replace("[1, 2, 1, 33]", "[1, 2, 1, 1]"), weights)))
        with Model((text, weights)) as model:
            for strides in ((66, 128), (128, 66)):
                say(attempt(model.evaluate, request([Surface(3, stride=strides[0])],
                                                    [Surface(2, stride=strides[1])])))
    """)
    assert widest == [[3, 3], [6, 6]]
    assert "too large for the engine" in wider
    assert "not declared with the type" in undeclared
    assert "status=0x1d" in small_input and "status=0x1d" in small_output


def test_a_column_gives_the_same_bits_among_others_as_alone():
    """Each case sits at an edge of the quicker arithmetic that wide inputs get."""
    cases = [([1, -1, 0.125], [1, -1]), ([2**-8, 3 * 2**-8], [2**-8, -2**-8]),
             ([2**-8, 3 * 2**-8], [2**-9, -2**-9]), ([0.001, 0.3], [0.01, 7]),
             ([128, -128], [128, 127]), ([256, -256], [128, -128]), ([0], [1, 2]),
             ([2**-8, 127], [2**-8, 127]), ([2**-8, 128], [1, -1]), ([1, 0], [1, 1e999])]
    for wide, alone in drive(f"""
        from math import inf
        from random import Random
        pick = Random(1).choice
        for weights, inputs in {cases}:
            weights = [pick(weights) for _ in range(11 * 16)]
            rows = [[pick(inputs) for _ in range(5)] for _ in range(16)]
            with Model(plain(11, 16, weights)) as model:
                alone = [model.run(column, 11) for column in zip(*rows)]
            say([str(columns(plain(11, 16, weights, width=5), rows, 11, range(5))), str(alone)])
    """):
        assert wide == alone


def test_the_stock_probe_is_computed_at_width_1024():
    """Weight row r is r % 7 ones, then minus ones; the input varies with channel and column."""
    got = drive("""
        mil = Mil(width=1024)
        data = b"".join(halves([1]) * (r % 7) + halves([-1]) * (2048 - r % 7) for r in range(4096))
        weight = mil.const(mil.stored("fp16", [4096, 2048, 1, 1], 1, data))
        files = mil.function({"x": 2048}, [mil.conv("x", weight, 4096)]).files()
        rows = [[1] * (c % 1024) + [-1] * (1024 - c % 1024) for c in range(2048)]
        say(columns(files, rows, 4096, [0, 5, 1023]))
    """)
    for column, outputs in zip([0, 5, 1023], got[0], strict=True):
        x = [1 if column < channel % 1024 else -1 for channel in range(2048)]
        sums = [sum(x[:ones]) - sum(x[ones:]) for ones in range(7)]
        assert outputs == [sums[row % 7] for row in range(4096)]


def test_the_notch_is_there_up_to_width_64_and_arithmetic_hides_it_at_1024():
    quiet = [f"--set=timing.{name}=0" for name in ("run_noise", "load_noise", "drift")]
    times = drive("""
        for width in (32, 64, 1024):
            say([median_us(plain(4096, cin, width=width), cin, 4096, width=width)
                 for cin in (2016, 2048)])
    """, "--seed=1", "--fault=output-untouched", *quiet)
    assert [on / off for off, on in times] == approx([3.2, 3.2, 1.01], rel=0.03)
    assert times[-1][1] == approx(1948, rel=0.02)
