"""linear, matmul, silu and compressed weights on the virtual Mac: values, refusals and time."""

import itertools
import math
import random
import struct
import textwrap

import pytest
from pytest import approx

from support import stand_ins
from support.programs import needs_linux
from support.stand_ins import core_ml, driver

pytestmark = needs_linux

COUT, CIN, WIDTH = 10, 9, 5
ANYTHING_MOVES = ["--set=core_ml.leaves_cpu_from_bytes=0", "--set=core_ml.leaves_cpu_from_width=1"]
QUIET = [f"--set=timing.{name}=0" for name in (
    "run_noise", "load_noise", "drift", "sample_noise", "outlier_rate", "ramp_slowdown")]
FORMS = ["linear", *itertools.product("xy", [False, True], [False, True])]


def drive(code, *options):
    return stand_ins.drive("from core_ml import *\n" + textwrap.dedent(code), *options)


def numbers(count, least=-4, most=4):
    draw = random.Random(count)
    return [draw.randint(least, most) for _ in range(count)]


def in_rows(values, width):
    return [values[start:start + width] for start in range(0, len(values), width)]


def turned(matrix, is_turned=True):
    return [list(column) for column in zip(*matrix)] if is_turned else matrix


def product(left, right):
    return [[sum(a * b for a, b in zip(row, column)) for column in zip(*right)] for row in left]


def rounded(number):
    return struct.unpack("<e", driver.halves([number]))[0]


def constant(mil, dims, values=None):
    return mil.const(mil.tensor("fp16", dims, values or numbers(math.prod(dims))))


def shapes(form, cout=COUT, cin=CIN, width=WIDTH):
    """Of the weights, the input and the output. A form is `linear`, or a matmul's constant side
    and its two transposes."""
    side, turn_x, turn_y = ("y", False, True) if form == "linear" else form
    x, y = ([cout, cin], [cin, width]) if side == "x" else ([width, cin], [cin, cout])
    output = [x[0], y[1]]
    x, y = x[::-1] if turn_x else x, y[::-1] if turn_y else y
    return (x, y, output) if side == "x" else (y, x, output)


def layer(mil, form, weight, output, x="x", **more):
    if form == "linear":
        return mil.add(output, "linear", x=x, weight=weight, **more)
    side, *turns = form
    return mil.add(output, "matmul", **{"x": x, "y": x, side: weight},
                   **{f"transpose_{key}": mil.const(mil.literal("bool", turn))
                      for key, turn in zip("xy", turns)})


def expected(form, weights, matrix):
    side, turn_x, turn_y = ("y", False, True) if form == "linear" else form
    x, y = (weights, matrix) if side == "x" else (matrix, weights)
    return product(turned(x, turn_x), turned(y, turn_y))


def concat(mil, parts, output, axis):
    return mil.add(output, "concat", values=f"({', '.join(parts)})",
                   axis=mil.const(mil.literal("int32", axis)),
                   interleave=mil.const(mil.literal("bool", False)))


def finish(mil, shape, result):
    return mil.function({"x": mil.type("fp16", *shape)}, [result]).files()


def input_rows(shape):
    return in_rows(numbers(math.prod(shape)), shape[-1])


def check_on_all_routes(cases):
    """A case is the files, the shapes of the input and the output, and the output's rows."""
    jobs = {name: (files, shape, input_rows(shape), output)
            for name, (files, shape, output, _) in cases.items()}
    got = drive(f"""
        for name, (files, shape, rows, output) in {jobs}.items():
            results = []
            for route in (Model, MemoryModel, PackageModel):
                with route(files) as model:
                    results.append(run_rows(model, rows, output))
            with compiled(files) as folder:
                for units in (CPU, ALL):
                    inputs = {{"x": array(shape, sum(rows, []))}}
                    results.append(rows_of(*predict(load(folder, units), inputs).values()))
            say([name, results])
    """, *ANYTHING_MOVES)
    assert dict(got) == {name: [case[-1]] * 5 for name, case in cases.items()}


def layer_case(mil, form, weight, values, batch=()):
    dims, shape, output = shapes(form)
    rows = [row for matrix in in_rows(input_rows([*batch, *shape]), shape[0])
            for row in expected(form, in_rows(values, dims[1]), matrix)]
    shape, output = [*batch, *shape], [*batch, *output]
    return finish(mil, shape, layer(mil, form, weight, output)), shape, output, rows


@pytest.mark.parametrize("dialect, batch", [("ios18", []), ("ios16", [2]), ("ios18", [2, 3])])
def test_linear_and_every_matmul_compute_at_each_rank(dialect, batch):
    cases = {}
    for form in FORMS:
        mil = driver.Mil(dialect)
        cases[str(form)] = layer_case(mil, form, constant(mil, shapes(form)[0]),
                                      numbers(COUT * CIN), batch)
    check_on_all_routes(cases)


def block_of(index, dims, blocks):
    row, column = divmod(index, dims[1])
    return row * blocks[0] // dims[0] * blocks[1] + column * blocks[1] // dims[1]


def palettised(mil, dims, bits, blocks=(1, 1), operand=str):
    """The name of some weights, and their numbers. So for the next two."""
    codes = numbers(math.prod(dims), 0, 2**bits - 1)
    table = numbers(math.prod(blocks) << bits, -30, 30)
    if mil.dialect == "ios18":
        name = mil.add(dims, "constexpr_lut_to_dense",
                       indices=operand(mil.tensor(f"uint{bits}", dims, codes)),
                       lut=operand(mil.tensor("fp16", [*blocks, 2**bits, 1], table)))
    else:
        packed = driver.pack(codes, bits)
        name = mil.add(dims, "constexpr_lut_to_dense", {
            "indices": mil.tensor("uint8", [len(packed)], packed),
            "lut": mil.tensor("fp16", [2**bits], table), "shape": mil.literal("uint32", dims)})
    return name, [table[(block_of(i, [*dims, 1], [*blocks, 1]) << bits) + code]
                  for i, code in enumerate(codes)]


def quantised(element, dims, blocks):
    """The codes, scales and zeros, and the numbers that they stand for."""
    half = 2**int(element[-1]) // 2
    limits = (0, 2 * half - 1) if element[0] == "u" else (-half, half - 1)
    codes, zeros = numbers(math.prod(dims), *limits), numbers(math.prod(blocks), *limits)
    scales = [(1 + block % 3) / 4 for block in range(len(zeros))]
    places = [block_of(i, dims, blocks) for i in range(len(codes))]
    return codes, scales, zeros, [scales[at] * (c - zeros[at]) for c, at in zip(codes, places)]


def blockwise(mil, dims, element, blocks, offset="stored", operand=str):
    codes, scales, zeros, values = quantised(element, dims, blocks)
    inputs = {"data": mil.tensor(element, dims, codes), "scale": mil.tensor("fp16", blocks, scales)}
    if offset == "immediate":
        inputs["offset"] = mil.literal(element, in_rows(zeros, blocks[1]))
    elif offset:
        inputs["offset"] = mil.tensor("fp16" if offset == "fp16" else element, blocks, zeros)
    else:
        values = [code * scales[block_of(i, dims, blocks)] for i, code in enumerate(codes)]
    return mil.add(dims, "constexpr_blockwise_shift_scale",
                   **{key: operand(value) for key, value in inputs.items()}), values


def affine(mil, dims, element, axis):
    blocks = [1, dims[1]] if axis % 2 else [dims[0], 1]
    codes, scales, zeros, values = quantised(element, dims, blocks)
    return mil.add(dims, "constexpr_affine_dequantize", {
        "axis": mil.literal("int32", axis), "quantized_data": mil.tensor(element, dims, codes),
        "scale": mil.tensor("fp16", [len(scales)], scales),
        "zero_point": mil.tensor(element, [len(zeros)], zeros)}), values


def by_name(make):
    return lambda mil, *arguments: make(mil, *arguments, operand=mil.const)


@pytest.mark.parametrize("form", ["linear", ("x", False, False), ("x", True, False)], ids=str)
def test_compressed_weights_compute_whichever_way_they_lie(form):
    dims = shapes(form)[0]
    rows, columns = (5, 3) if dims[0] == COUT else (3, 5)
    kinds = [
        *(("ios16", palettised, bits) for bits in (1, 2, 4, 6, 8)),
        *(("ios18", palettised, bits, [rows, 1]) for bits in (1, 2, 3, 4, 6, 8)),
        ("ios18", by_name(palettised), 3, [rows, columns]),
        *(("ios18", blockwise, element, [dims[0], columns])
          for element in ("int4", "uint4", "int8", "uint8")),
        *(("ios18", by_name(blockwise), "int4", [rows, columns], offset)
          for offset in ("immediate", "fp16", None)),
        ("ios16", affine, "int8", 0), ("ios16", affine, "uint8", 1), ("ios18", affine, "int8", -1)]
    cases = {}
    for index, (dialect, make, *arguments) in enumerate(kinds):
        mil = driver.Mil(dialect)
        *case, output = layer_case(mil, form, *make(mil, dims, *arguments))
        cases[f"{index}: {arguments}"] = *case, [list(map(rounded, row)) for row in output]
    check_on_all_routes(cases)


def test_a_convolution_takes_tables_for_groups_of_channels():
    mil = driver.Mil(width=WIDTH)
    weight, values = palettised(mil, [COUT, CIN, 1, 1], 6, [5, 1, 1, 1])
    shape = [1, CIN, 1, WIDTH]
    check_on_all_routes({"conv": (
        finish(mil, shape, mil.conv("x", weight, COUT)), shape, [1, COUT, 1, WIDTH],
        product(in_rows(values, CIN), input_rows(shape)))})


def test_a_bias_may_be_immediate_stored_or_compressed():
    bias, shape, output = numbers(COUT), [WIDTH, CIN], [WIDTH, COUT]
    sums = expected("linear", in_rows(numbers(COUT * CIN), CIN), input_rows(shape))
    cases = {}
    for name, make in {"immediate": lambda mil: (mil.literal("fp16", bias), bias),
                       "stored": lambda mil: (constant(mil, [COUT]), bias),
                       "compressed": lambda mil: palettised(mil, [COUT], 4, [2])}.items():
        mil = driver.Mil()
        given, values = make(mil)
        result = layer(mil, "linear", constant(mil, [COUT, CIN]), output, bias=given)
        cases[name] = (finish(mil, shape, result), shape, output,
                       [[a + b for a, b in zip(row, values)] for row in sums])
    check_on_all_routes(cases)


def test_concat_joins_on_any_axis_and_silu_is_rounded_once():
    shape, cases = [2, 2, 3, 4], {}
    x = numbers(math.prod(shape))
    silu = [rounded(number / (1 + math.exp(-number))) for number in x]
    for axis in range(-4, 4):
        mil, output, run = driver.Mil(), shape.copy(), math.prod(shape[axis:])
        output[axis] *= 2
        result = concat(mil, ["x", mil.add(shape, "silu", x="x")], output, axis)
        joined = sum((a + b for a, b in zip(in_rows(x, run), in_rows(silu, run))), [])
        cases[axis] = finish(mil, shape, result), shape, output, in_rows(joined, output[-1])
    check_on_all_routes(cases)


def test_a_block_and_its_split_form_agree_and_share_a_weight_file_of_any_name():
    mil, shape, hidden = driver.Mil(), [1, WIDTH, CIN], [1, WIDTH, COUT]
    gate = [number / 8 for number in numbers(COUT * CIN)]
    up, down = (mil.tensor("fp16", dims, gate[::-1]) for dims in ([COUT, CIN], [CIN, COUT]))
    for name, cuts in (("main", [0, COUT]), ("split", [0, 3, COUT])):
        parts = [layer(mil, "linear", constant(mil, [end - at, CIN], gate[at * CIN:end * CIN]),
                       [1, WIDTH, end - at]) for at, end in zip(cuts, cuts[1:])]
        gated = mil.add(hidden, "mul", x=mil.add(hidden, "silu", x=concat(mil, parts, hidden, -1)),
                        y=layer(mil, "linear", up, hidden))
        result = mil.add(shape, "add", x="x", y=layer(mil, "linear", mil.const(down), shape, gated))
        mil.function({"x": mil.type("fp16", *shape)}, [result], name)
    text, weights = mil.files()
    rows = input_rows(shape)
    first, *others = drive(f"""
        files = {text.replace("weight.bin", "part-1.data"), weights}

        def rename(folder):
            [path] = folder.rglob("weight.bin")
            path.rename(path.with_name("part-1.data"))

        for model in (Model(files), MemoryModel(files)):
            rename(model.folder)
            with model:
                for procedure in (0, 1):
                    say(run_rows(model, {rows}, {shape}, procedure))
        with compiled(files, rename, default="main") as folder:
            for name in ("main", "split"):
                inputs = {{"x": array({shape}, {sum(rows, [])})}}
                say(rows_of(*predict(load(folder, function=name), inputs).values()))
    """)
    gates, ups = (expected("linear", in_rows(values, CIN), rows) for values in (gate, gate[::-1]))
    gated = [[g / (1 + math.exp(-g)) * u for g, u in zip(*pair)] for pair in zip(gates, ups)]
    outputs = sum(expected("linear", in_rows(gate[::-1], COUT), gated), [])
    assert sum(first, []) == approx([a + b for a, b in zip(sum(rows, []), outputs)], abs=0.02)
    assert others == [first] * 5


def linear_of(make, *arguments, dialect="ios18"):
    mil = driver.Mil(dialect)
    weight = make(mil, [COUT, CIN], *arguments)
    weight = weight if isinstance(weight, str) else weight[0]
    return finish(mil, [WIDTH, CIN], layer(mil, "linear", weight, [WIDTH, COUT]))


def changed(files, old, new):
    assert old in files[0]
    return files[0].replace(old, new), files[1]


def with_byte(files, offset, value):
    return files[0], files[1][:offset] + bytes([value]) + files[1][offset + 1:]


def test_a_layer_or_weights_that_do_not_fit_are_refused_with_their_reason():
    def of(body, shape=(WIDTH, CIN)):
        mil = driver.Mil()
        return finish(mil, shape, body(mil))

    def biased(dims):
        return of(lambda mil: layer(mil, "linear", constant(mil, [COUT, CIN]), [WIDTH, COUT],
                                    bias=constant(mil, dims)))

    def table(element, *dims):
        return linear_of(lambda mil, shape: mil.add(
            shape, "constexpr_lut_to_dense", indices=mil.tensor(element, shape, [0] * COUT * CIN),
            lut=constant(mil, list(dims))))

    form = ("y", False, True)
    plain, three_bits = linear_of(constant), linear_of(palettised, 3)
    matmul = of(lambda mil: layer(mil, form, constant(mil, [COUT, CIN]), [WIDTH, COUT]))
    old_table, int8 = linear_of(palettised, 2, dialect="ios16"), linear_of(affine, "int8", 0)
    int4 = linear_of(blockwise, "int4", [5, 3], "immediate")
    cases = [
        ("weight of linear does not fit", changed(plain, "[10, 9]", "[9, 10]")),
        ("not declared with the type", changed(plain, "[5, 10]", "[10, 5]")),
        ("weights of rank 2", changed(plain, "[10, 9]", "[10, 9, 1]")),
        ("input of rank 2 to 4", changed(plain, "[5, 9]", "[9]")),
        ("only on FP16", changed(plain, "fp16, [5, 9]", "int8, [5, 9]")),
        ("weights from a file", of(lambda mil: layer(mil, "linear", "x", [WIDTH, WIDTH]))),
        ("too large for the engine", of(lambda mil: layer(
            mil, "linear", constant(mil, [16385, 1]), [1, 16385]), [1, 1])),
        ("constant vector of 10", biased([CIN])),
        ("constant vector of 10", biased([1, COUT])),
        ("weight of matmul does not fit", changed(matmul, "bool(true)", "bool(false)")),
        ("needs one transpose_y", changed(matmul, "transpose_y", "other")),
        ("exactly one constant", of(lambda mil: layer(mil, form, "x", [WIDTH, WIDTH]))),
        ("concat has no such axis", of(lambda mil: concat(mil, ["x", "x"], [WIDTH, CIN], -3))),
        ("lut must be of rank 4", table("uint2", 1, 1, 1, 1, 4, 1)),
        ("lut does not divide axis 0", table("uint2", 3, 1, 4, 1)),
        ("an entry for each", table("uint2", 1, 1, 8, 1)),
        ("must be unsigned", table("int4", 1, 1, 16, 1)),
        ("lut of vectors", table("uint2", 1, 1, 4, 2)),
        ("type code 12 is not that of uint4", changed(three_bits, "uint3", "uint4")),
        ("holds 34 bytes, not 30", changed(three_bits, "uint3, [10, 9]", "uint3, [10, 8]")),
        ("count of padding bits", with_byte(three_bits, 88, 0)),
        ("record has padding bits set", with_byte(three_bits, 128 + 33, 0x40)),
        ("indices has padding bits set", with_byte(old_table, 128 + 22, 0x10)),
        ("vector of 2, 4, 16, 64 or 256", linear_of(palettised, 3, dialect="ios16")),
        ("vector of 20 uint8", changed(old_table, "([10, 9])", "([10, 8])")),
        ("scale does not divide axis 1", linear_of(blockwise, "int4", [1, 2])),
        ("4-bit or 8-bit", linear_of(blockwise, "uint6", [1, 1])),
        ("shape of scale", changed(linear_of(blockwise, "int4", [5, 3]), "int4, [5, 3]",
                                   "int4, [3, 5]")),
        ("constant of 15 int4", changed(int4, "int4, [5, 3]", "int8, [5, 3]")),
        ("has no such axis", changed(int8, "int32(0)", "int32(-3)")),
        ("constant of 9 fp16", changed(int8, "int32(0)", "int32(1)")),
        ("must be 8-bit", linear_of(affine, "int4", 0)),
    ]
    errors = [pair for some in in_rows(cases, 12) for pair in drive(
        f"for _, files in {some}: say([once(files), predict_once(files)])")]
    for (reason, _), (of_text, of_package) in zip(cases, errors, strict=True):
        assert reason in of_text and reason in of_package


def test_an_immediate_value_with_padding_bits_set_is_refused():
    text, weights = linear_of(blockwise, "int4", [5, 3], "immediate")
    packed = driver.pack(numbers(15, -8, 7), 4)
    model = core_ml.specification(text).replace(packed, packed[:-1] + bytes([packed[-1] | 0x10]))
    [error] = drive(f"say(predict_once({model, weights}))")
    assert "a value has padding bits set" in error


def sized(form, cout, cin, width):
    """Code for the files of a layer of zeros, the shape of its input and that of its output."""
    mil = driver.Mil(width=width)
    if form == "conv":
        dims, shape, output = [cout, cin, 1, 1], [1, cin, 1, width], [1, cout, 1, width]
    else:
        dims, shape, output = shapes(form, cout, cin, width)
    weight = mil.const(mil.stored("fp16", dims, 1, b""))
    result = mil.conv("x", weight, cout) if form == "conv" else layer(mil, form, weight, output)
    text, _ = finish(mil, shape, result)
    return f"(({text!r}, blob((1, bytes({2 * cout * cin})))), {shape})"


def predictions(layers, *options):
    """The device and the time in µs of each layer."""
    return drive(f"""
        for files, shape in [{", ".join(layers)}]:
            with compiled(files) as folder:
                [device] = devices(plan(folder)).values()
                model, inputs = load(folder), {{"x": array(shape)}}
                predict(model, inputs)
                started = clock()
                predict(model, inputs)
                say([device, (clock() - started) / 1000])
    """, "--fault=output-untouched", *QUIET, *options)


def test_every_form_is_placed_and_timed_as_a_convolution_is():
    sizes = [(256, 2048, 32), (256, 1920, 32), (256, 2048, 1), (256, 2048, 2000), (100, 5120, 1)]
    got = predictions([sized(form, *size) for form in ["conv", *FORMS] for size in sizes],
                      "--set=timing.notch_cores=1", "--set=core_ml.leaves_cpu_from_bytes=900000")
    conv, *others = in_rows(got, len(sizes))
    assert [device for device, _ in conv] == [*["NeuralEngine"] * 2, "CPU", *["NeuralEngine"] * 2]
    assert conv[3][1] > conv[0][1] > conv[1][1] + 20
    assert others == [[[device, approx(us, abs=0.1)] for device, us in conv]] * len(FORMS)


BARE_NOTCH = [*ANYTHING_MOVES, *(f"--set=timing.{setting}" for setting in (
    "notch_depth=3", "floor_us=0", "core_ml_extra_us=0", "gbps=1", "wakeup_step_us=0"))]


def test_a_core_takes_whole_rows():
    couts = [1008, 1009, 1024, 1025]
    got = predictions([sized("linear", cout, 8192, 1) for cout in couts], *BARE_NOTCH)
    assert [us * 1000 / (cout * 16384) for cout, (_, us) in zip(couts, got)] == approx(
        [1, 3, 3, 1], rel=0.001)


@pytest.mark.parametrize("expands, int4_bytes", [("false", 2**20), ("true", 2**22)])
def test_compressed_weights_stream_their_codes_alone(expands, int4_bytes):
    def of(operation, key, element, other, dims):
        mil, (code, bits) = driver.Mil(), driver.BLOB_TYPES[element]
        small = constant(mil, dims)
        weight = mil.add([1024, 2048], operation, **{
            other: small, key: mil.stored(element, [1024, 2048], code, b"")})
        text, _ = finish(mil, [1, 2048], layer(mil, "linear", weight, [1, 1024]))
        return f"(({text!r}, blob({mil.records[0]}, ({code}, bytes({bits << 18})))), [1, 2048])"

    got = predictions([
        *(of("constexpr_lut_to_dense", "indices", f"uint{bits}", "lut", [8, 1, 2**bits, 1])
          for bits in (3, 4, 6)),
        of("constexpr_blockwise_shift_scale", "data", "int4", "scale", [8, 64]),
    ], *BARE_NOTCH, "--set=timing.notch_cores=1", f"--set=timing.expands_int8={expands}")
    assert [us * 1000 for _, us in got] == approx(
        [0.75 * 2**20, 3 * 2**20, 1.5 * 2**20, 3 * int4_bytes], rel=0.001)


def test_the_shape_filter_goes_by_cout_and_cin_however_the_weights_lie():
    layers = [sized(form, *size, 1) for form in FORMS for size in ((4, 6), (6, 4))]
    assert drive(f"""
        for files, _ in [{", ".join(layers)}]:
            say("refused by the profile" in str(once(files)))
    """, "--fault=compile-refused:shape=4x6") == [True, False] * len(FORMS)
